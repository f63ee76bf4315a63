import {
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The same for paths that exist, once symbolic links are followed. */
export function isReallyInside(folder: string, path: string): boolean {
  return isInside(realpathSync.native(folder), realpathSync.native(path));
}

/** A path as the user is shown it: from the working folder if it is inside, with forward slashes. */
export function nameFrom(cwd: string, path: string): string {
  return isInside(cwd, path) ? relative(cwd, path).split(sep).join('/') || '.' : path;
}

/** A folder and each one above it. */
export function* upFrom(folder: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}

export function repositoryOf(folder: string): string | undefined {
  return [...upFrom(folder)].find((candidate) => existsSync(join(candidate, '.git')));
}

/** How far the files of a folder may lead us: its repository, or else the working folder. */
export function boundaryOf(folder: string, cwd: string): string {
  return repositoryOf(folder) ?? (isInside(cwd, folder) ? cwd : folder);
}

/** Without git a project may reach farther than we can tell, and the user can say so. */
export function outside(boundary: string): string {
  return repositoryOf(boundary)
    ? 'outside the repository'
    : 'outside the repository, as far as can be told without git (`git init` marks its top)';
}

/** Why a file that the user did not name must not be opened. */
export function objectionToReading(path: string, boundary: string): string | undefined {
  const stats = statOf(path);
  if (!stats) return undefined;
  if (!isReallyInside(boundary, path)) return `it is ${outside(boundary)}`;
  // Opening a pipe waits for a writer, for ever.
  return stats.isFile() || stats.isDirectory() ? undefined : 'it is a pipe or a device';
}

/** Whether it can be read only once, or only by this process, as the shell's `<(…)` and /dev/stdin. */
export function isStream(path: string): boolean {
  const stats = statOf(path);
  if (!stats || stats.isDirectory()) return false;
  return !stats.isFile() || /^\/(dev|proc\/\w+)\/(fd\/|std(in|out|err)$)/.test(path);
}

/** Nothing for a path that cannot be reached, for whatever reason. */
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

/** Into a copy of ours, where the file may be as read-only as the user's, or its folder missing. */
export function writeDraft(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, text);
}

export async function withTemporaryFolder<Result>(
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'seatrial-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The path itself if it is a folder, and else the one that holds it. */
export function folderOf(path: string): string {
  return statOf(path)?.isDirectory() ? path : dirname(path);
}
