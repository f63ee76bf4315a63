import { firstOf } from '../../base/change.ts';
import { Field } from '../../base/field.ts';
import { addInstruction, addInstructionAfter } from '../../container/edits/dockerfile.ts';
import { resolvePath, restOf } from '../../container/files.ts';
import type { Link } from '../../container/launchers/chain.ts';
import { npmSetting } from '../../container/npm/npm-settings.ts';
import { mountsOf } from '../../container/overlay.ts';
import { isKnown, UNKNOWN, type Word } from '../../container/text.ts';
import { accountOf, isRoot } from '../../container/users.ts';
import type { InspectedContainer, InspectedContainers } from '../../inventory/containers.ts';
import { setVariable } from '../../kube/pods/container.ts';
import { isService } from '../containers.ts';
import { type Fix, mark, type Mark } from '../rule.ts';

const VARIABLE = 'NPM_CONFIG_UPDATE_NOTIFIER';
export const SWITCH_OFF = `set ${VARIABLE}=false, or start node without npm`;

export interface NotifyingNpm {
  readonly inside: InspectedContainer;
  readonly link: Link;
  /** NO_UPDATE_NOTIFIER, if it is set. */
  readonly retiredFlag: Word | undefined;
}

/** The containers that npm starts, and in which nothing that works switches its update check off. */
export function* notifyingNpms(images: InspectedContainers): Iterable<NotifyingNpm> {
  for (const inside of images.all) {
    const links = inside.programs
      .filter((program) => isService(inside, program))
      .flatMap(({ chain }) => chain?.links ?? []);
    const link = links.find(({ kind }) => kind === 'npm');
    if (!link) continue;
    const { environment } = link.launch;
    const setting = npmSetting('update-notifier', link.launch)?.value ?? 'true';
    const retiredFlag = environment.get('NO_UPDATE_NOTIFIER');
    const obeysFlag = inside.image.system.npm.current.every(
      ({ notifier }) => notifier === 'retired-flag',
    );
    // npm makes no check in what it takes for a CI job.
    const isInCi = !/^(false|)$/.test(environment.get('CI')?.value ?? '');
    if (setting === 'true' && !isInCi && !(retiredFlag && obeysFlag))
      yield { inside, link, retiredFlag };
  }
}

/** Beside the retired flag if there is one, else in the image if we build it, else in the manifest. */
export function switchOffFix({ inside: { image, container }, retiredFlag }: NotifyingNpm): Fix {
  const inManifest = container ? [setVariable(container, VARIABLE, 'false')] : [];
  const line = `ENV ${VARIABLE}=false`;
  const inImage = firstOf(
    retiredFlag ? addInstructionAfter(image, retiredFlag.at, line) : [],
    addInstruction(image, line),
  );
  // Other programs still read the retired one, so it stays.
  const ways = retiredFlag?.at instanceof Field ? [inManifest, inImage] : [inImage, inManifest];
  return { summary: `set ${VARIABLE}=false`, changes: firstOf(...ways) };
}

/** The end of a sentence about an image that may hold a setting which we cannot see. */
export function unlessImageSays({ hasDockerfile, image }: InspectedContainer): string {
  return hasDockerfile || image.system.isKnown ? '' : ', unless its image switches the check off';
}

/** The line that may keep npm from writing its cache, if any does. */
export function obstacleTo({ inside, link }: NotifyingNpm): Mark | undefined {
  const { container, workload, image } = inside;
  const { environment, folder } = link.launch;
  const written = npmSetting('cache', link.launch)?.value ?? '~/.npm';
  const cache = resolvePath(
    folder,
    written.replace(/^~/, () => environment.read('HOME') ?? UNKNOWN),
  );
  const mount =
    container &&
    workload &&
    mountsOf(container, workload.pod).findLast(({ path }) => restOf(cache, path) !== undefined);
  if (mount)
    return mount.field.get('readOnly').value === true
      ? mark(mount.field, `makes ${cache} read-only`)
      : undefined;

  const place = isKnown(cache) ? cache : "npm's cache";
  const readOnly = container?.field.get('securityContext', 'readOnlyRootFilesystem');
  if (readOnly?.value === true) return mark(readOnly, `makes ${place} read-only`);
  const { user, system } = image;
  if (!user || isRoot(user) || restOf(cache, '/tmp') !== undefined) return undefined;
  const writable = [system.homes.get(accountOf(user)) ?? [], system.handedOver].flat();
  return writable.some((path) => restOf(cache, path) !== undefined)
    ? undefined
    : mark(user.at, `this user may not be able to write ${place}`);
}
