import { existsSync, lstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';

export function isInside(folder: string, path: string): boolean {
  const relativePath = relative(folder, path);
  return relativePath !== '..' && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

/** Like `isInside`, but follows symbolic links. Both paths must exist. */
export function isReallyInside(folder: string, path: string): boolean {
  return isInside(realpathSync.native(folder), realpathSync.native(path));
}

/** Like `relative`, with forward slashes on every system, as patterns and stored files have them. */
export function portableRelative(folder: string, path: string): string {
  return relative(folder, path).split(sep).join('/');
}

/** Formats a path for the user: relative and with forward slashes if it is inside `cwd`. */
export function nameFrom(cwd: string, path: string): string {
  return isInside(cwd, path) ? portableRelative(cwd, path) || '.' : path;
}

/** Yields a folder and each one above it. */
export function* upFrom(folder: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}

/** Returns the top of the git repository that holds a folder, if one does. */
export function repositoryOf(folder: string): string | undefined {
  return [...upFrom(folder)].find((candidate) => existsSync(join(candidate, '.git')));
}

/** Names a folder from the top of its git repository, so that the name is the same in any checkout. */
export function placeInRepository(folder: string): string | undefined {
  const top = repositoryOf(folder);
  return top === undefined ? undefined : nameFrom(top, folder);
}

/** Returns the folder that references must stay in: the repository, or else the working folder. */
export function boundaryOf(folder: string, cwd: string): string {
  return repositoryOf(folder) ?? (isInside(cwd, folder) ? cwd : folder);
}

/** Says "outside the repository", with a hint if there is no git to show where the project ends. */
export function describeOutside(boundary: string): string {
  return repositoryOf(boundary)
    ? 'outside the repository'
    : 'outside the repository, as far as can be told without git (`git init` marks its top)';
}

/** Returns why a file that the user did not name must not be opened, or `undefined` if it may. */
export function objectionToReading(path: string, boundary: string): string | undefined {
  const stats = statOf(path);
  if (!stats) return undefined;
  if (!isReallyInside(boundary, path)) return `it is ${describeOutside(boundary)}`;
  // Opening a pipe waits for a writer, for ever.
  return stats.isFile() || stats.isDirectory() ? undefined : 'it is a pipe or a device';
}

/** Whether a path can be read only once or only by this process, like `<(…)` and /dev/stdin. */
export function isStream(path: string): boolean {
  const stats = statOf(path);
  if (!stats || stats.isDirectory()) return false;
  return !stats.isFile() || /^\/(dev|proc\/\w+)\/(fd\/|std(in|out|err)$)/.test(path);
}

/** Whether a values file is our copy of a pipe, whose path differs in each run. */
export function isPipedValues(file: string): boolean {
  return /piped-values-\d+\.yaml$/.test(file);
}

/** Returns `undefined` for a path that cannot be reached, for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Returns the path itself if it is a folder, and else its parent. */
export function folderOf(path: string): string {
  return statOf(path)?.isDirectory() ? path : dirname(path);
}
