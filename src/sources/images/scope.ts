import { resolve } from 'node:path';
import { groupBy, unique } from '../../base/collections.ts';
import { folderOf, isInside, isStream, repositoryOf, statOf } from '../../base/paths.ts';
import { LoadContext, type LoadOptions } from '../context.ts';
import { walk } from '../walk.ts';

/** Where to look for the Dockerfiles of some manifests, which usually lie beside them, not below. */
export interface DockerfileScope {
  readonly root: string;
  /** The paths under `root` that the user gave. */
  readonly given: readonly string[];
  readonly files: readonly string[];
}

/** Outside a repository the working folder may be anything, such as a home folder. */
const DEEPEST_OUTSIDE_REPOSITORY = 3;

/** @param paths Absolute paths. If none is on disk, as for a pipe, the working folder is used. */
export function scopesOf(paths: readonly string[], options: LoadOptions): DockerfileScope[] {
  const { cwd } = options;
  // Problems are dropped: those in the given paths were reported, and the rest was not asked for.
  const quiet = new LoadContext(options);
  const rootOf = (path: string) =>
    repositoryOf(folderOf(path)) ?? (isInside(cwd, path) ? cwd : folderOf(path));
  const existing = paths.filter((path) => statOf(path) && !isStream(path));
  const groups =
    existing.length > 0 ? groupBy(existing, rootOf) : new Map([[rootOf(resolve(cwd)), []]]);
  return [...groups].map(([root, given]) => {
    const isWhole = given.includes(root) || repositoryOf(root) === root;
    const around = walk(root, quiet, isWhole ? Infinity : DEEPEST_OUTSIDE_REPOSITORY);
    const inGivenPaths = given
      .filter((path) => path !== root)
      .flatMap((path) => (folderOf(path) === path ? walk(path, quiet) : path));
    return { root, given, files: unique([...around, ...inGivenPaths]) };
  });
}
