import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { makeLeftoverFolder, removeLeftover } from '../../base/leftovers.ts';
import { statOf } from '../../base/paths.ts';
import { InputError, reasonOf } from '../../base/problem.ts';
import { identityOf, serverOf } from './address.ts';
import { cacheEntry, cacheFolder } from './cache-folder.ts';

/** Returns a name for something of a repository. No user, password or query goes into it. */
export function keyOfRepository(url: string, ...parts: string[]): string {
  const text = JSON.stringify([serverOf(url), identityOf(url), ...parts]);
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

/** Returns the folder that a version, a range or a branch led to when it was last fetched. */
export function lastFetched(key: string): string | undefined {
  const note = cacheEntry('fetched', key);
  try {
    const folder = statOf(note) && cacheEntry(readFileSync(note, 'utf8'));
    return folder && folder !== cacheFolder() && statOf(folder) ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** @throws InputError */
export function rememberFetched(key: string, folder: string): Promise<void> {
  return withCacheWorkFolder(async (scratch) => {
    writing(() => writeFileSync(join(scratch, key), relative(cacheFolder(), folder)));
    moveIntoCache(join(scratch, key), cacheEntry('fetched', key));
  });
}

/** @throws InputError */
export async function withCacheWorkFolder<Result>(
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = makeCacheWorkFolder();
  try {
    return await use(folder);
  } finally {
    await removeLeftover(folder);
  }
}

/**
 * Makes a folder for work in progress, on the same disk as the entries.
 * @throws InputError
 */
function makeCacheWorkFolder(): string {
  return writing(() => {
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    // What is fetched with the user's credentials is for that user alone.
    chmodSync(cacheFolder(), 0o700);
    return makeLeftoverFolder(cacheEntry('partial-'));
  });
}

/**
 * Makes an entry unless it is there. It appears whole or not at all, and never changes, so parallel runs need no lock.
 * @throws InputError
 */
export function storeInCache(entry: string, fill: (folder: string) => void): void {
  if (statOf(entry)) return;
  const folder = makeCacheWorkFolder();
  try {
    writing(() => {
      fill(folder);
      // An empty .git folder marks the entry as a repository, which our loaders never leave.
      mkdirSync(join(folder, '.git'), { recursive: true });
    });
    moveIntoCache(folder, entry);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Replaces a file, and keeps a folder that another run has put there first.
 * @throws InputError
 */
export function moveIntoCache(from: string, entry: string): void {
  writing(() => {
    mkdirSync(dirname(entry), { recursive: true, mode: 0o700 });
    try {
      renameSync(from, entry);
    } catch (error) {
      if (!statOf(entry)) throw error;
    }
  });
}

function writing<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw new InputError(
      `Cannot write to the cache ${cacheFolder()}: ${reasonOf(error)}. Set XDG_CACHE_HOME to another folder.`,
    );
  }
}
