import { basename, dirname, join } from 'node:path';
import { isInside, statOf, upFrom } from '../../base/paths.ts';
import { evaluateDockerfile } from '../../container/dockerfile/build.ts';
import {
  type Instruction,
  jsonListIn,
  parseDockerfile,
} from '../../container/dockerfile/instructions.ts';
import type { Image } from '../../container/image.ts';
import { textOfFile } from '../../container/text.ts';
import { SERVER_READERS } from '../../servers/registry.ts';
import type { LoadContext } from '../context.ts';
import type { Build } from './build.ts';
import { filesOfContext } from './repository.ts';
import { type Choice, likeliestTarget, outlineOf } from './stages.ts';

export interface Built extends Choice {
  readonly image: Image;
  /** The repositories of the images that its stages start from. */
  readonly bases: readonly string[];
}

/**
 * @param imageName Without its registry and tag, if a container runs it.
 * @throws InputError
 */
export function evaluateBuild(
  build: Build,
  boundary: string,
  context: LoadContext,
  imageName = '',
): Built {
  const dockerfile = context.read(build.dockerfile);
  const { instructions } = parseDockerfile(textOfFile(dockerfile));
  const stages = outlineOf(instructions);
  const hasTarget = stages.some(({ name }) => name === build.target?.toLowerCase());
  const choice =
    build.isTargetOpen && !hasTarget
      ? likeliestTarget(stages, imageName)
      : { target: build.target };
  const folder = build.context ?? likeliestContext(build.dockerfile, instructions, boundary);
  const image = evaluateDockerfile({
    dockerfile,
    context: { files: filesOfContext(folder, build.dockerfile, boundary, context), path: '/' },
    target: choice.target,
    arguments: build.arguments ?? new Map(),
    platforms: build.platforms,
    servers: SERVER_READERS,
  });
  return { ...choice, image, bases: stages.map(({ base }) => base) };
}

/** The nearest folder, from the Dockerfile's upward, that has the most of what it copies. */
function likeliestContext(
  path: string,
  instructions: readonly Instruction[],
  boundary: string,
): string {
  const copied = instructions
    .filter(({ keyword, flags }) => /^(COPY|ADD)$/.test(keyword) && !flags.has('from'))
    .flatMap(({ rest }) => (jsonListIn(rest) ?? rest.content.split(/\s+/)).slice(0, -1))
    .map((source) => source.replaceAll('*', ''));
  const own = dirname(path);
  const folders = [...upFrom(own)].filter((folder) => isInside(boundary, folder));
  // A folder that is only for Dockerfiles has nothing for `COPY . .` to take.
  const isOnlyForThem = /^\.?(docker|dockerfiles?|build|deploy(ment)?)$/i.test(basename(own));
  const ordered = isOnlyForThem ? [...folders.slice(1, 2), ...folders] : folders;
  const score = (folder: string) => copied.filter((source) => statOf(join(folder, source))).length;
  return ordered.reduce(
    (best, folder) => (score(folder) > score(best) ? folder : best),
    ordered[0] ?? own,
  );
}
