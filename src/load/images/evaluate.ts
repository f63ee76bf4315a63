import { basename, dirname, join } from 'node:path';
import { evaluateDockerfile } from '../../image/dockerfile/build.ts';
import {
  type Instruction,
  jsonListIn,
  parseDockerfile,
} from '../../image/dockerfile/instructions.ts';
import type { Image } from '../../image/image.ts';
import { textOfFile } from '../../image/text.ts';
import { parseImageReference } from '../../kube/image-reference.ts';
import type { LoadContext } from '../context.ts';
import { isInside, statOf, upFrom } from '../paths.ts';
import { type Build, isForDevelopment, isForProduction } from './build.ts';
import { filesOfContext } from './repository.ts';

export interface Built {
  readonly image: Image;
  /** The stage that was built, if it was chosen by name. */
  readonly target: string | undefined;
  /** The repositories of the images that its stages start from. */
  readonly bases: readonly string[];
}

/** @throws InputError */
export function evaluateBuild(build: Build, boundary: string, context: LoadContext): Built {
  const dockerfile = context.read(build.dockerfile);
  const { instructions } = parseDockerfile(textOfFile(dockerfile));
  const stages = instructions
    .filter(({ keyword }) => keyword === 'FROM')
    .map(({ rest }) => {
      const [base = '', , name = ''] = rest.content.trim().split(/\s+/);
      return { base: parseImageReference(base).repository, name };
    });
  const target = build.isTargetOpen
    ? likeliestTarget(stages.map(({ name }) => name))
    : build.target;
  const folder = build.context ?? likeliestContext(build.dockerfile, instructions, boundary);
  const image = evaluateDockerfile({
    dockerfile,
    context: { files: filesOfContext(folder, build.dockerfile, boundary, context), path: '/' },
    target,
    arguments: build.arguments ?? new Map(),
    platforms: build.platforms,
  });
  return { image, target, bases: stages.map(({ base }) => base) };
}

/** Nothing for the last stage, which is what gets built unless it is for a laptop or a test. */
function likeliestTarget(stages: readonly string[]): string | undefined {
  return isForDevelopment(stages.at(-1) ?? '')
    ? stages.findLast((name) => isForProduction(name) && !isForDevelopment(name))
    : undefined;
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
