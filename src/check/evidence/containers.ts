import { runsOnlyUtilities } from '../../container/shell/chores.ts';
import { mustReplaceImage } from '../../container/starter-image.ts';
import { formatCommand } from '../../container/text.ts';
import { type InspectedContainers, isImageKnown } from '../../inventory/containers.ts';
import { parseImageReference } from '../../kube/objects/image-reference.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { Lack } from './lack.ts';

/** Reports list an unseen entry and a note together only if their reasons are equal, so both use this one. */
export const NOT_FOLLOWED_REASON = 'Containers that could not be followed to their server';

const NO_IMAGE = {
  needs: ['image', 'source'],
  reason: 'The image was not read, so how it starts, stops and answers probes is not known',
  remedy:
    'Give --pull to read it from its registry, or name its Dockerfile or archive under images in seatrial.yaml',
} as const;

const STARTER_IMAGE = {
  needs: ['image', 'source'],
  reason:
    'The chart still names the image that `helm create` gave it, so the one that really runs is not known',
  remedy: 'Give the image that your pipeline sets, with --set or --values',
} as const;

const GUESSED_IMAGE = {
  needs: ['image', 'source'],
  reason: 'The Dockerfile of the image is only a guess',
  remedy: 'Confirm it under images in seatrial.yaml',
} as const;

const NOT_FOLLOWED = {
  needs: ['image', 'source'],
  reason: NOT_FOLLOWED_REASON,
  remedy: 'Start the server directly, or try the real process with `seatrial drill`',
} as const;

const SOURCE_NOT_READ = {
  needs: ['source'],
  reason: 'The source of the program was not read, so how it stops and answers probes is not known',
  remedy: '`seatrial drill` shows that on the real process',
} as const;

/** Returns why we do not know what a container does, or undefined if it was read in full. */
export function lackInContainer(
  container: Container,
  workload: Workload,
  images: InspectedContainers,
): Lack | undefined {
  const inspected = images.of(container);
  const ofImage = (lack: Lack) => withDetail(lack, parseImageReference(container.image).repository);
  if (!inspected || !isImageKnown(inspected))
    return ofImage(mustReplaceImage(container, workload) ? STARTER_IMAGE : NO_IMAGE);
  if (inspected.image.guess) return ofImage(GUESSED_IMAGE);
  if (inspected.unseen.length > 0)
    return withDetail(NOT_FOLLOWED, inspected.unseen.map(({ reason }) => reason).join('; '));
  // A utility such as `sleep` has no requests to finish.
  const unread = inspected.programs.find(
    ({ facts, chain }) => !facts && chain && !runsOnlyUtilities(chain.end),
  );
  return (
    unread?.chain && withDetail(SOURCE_NOT_READ, formatCommand(unread.chain.end.argv.slice(0, 1)))
  );
}

function withDetail({ needs, reason, remedy }: Lack, detail: string): Lack {
  return { needs, reason, detail, remedy };
}
