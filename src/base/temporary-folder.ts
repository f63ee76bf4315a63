import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { makeLeftoverFolder, removeLeftover } from './leftovers.ts';
import { InputError, isOutOfSpace, reasonOf } from './problem.ts';

/** Writes into our temporary copy, where the file may be read-only or its folder missing. */
export function writeDraft(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, text);
}

/** The error names no input, so that it is reported once however many renders it stops. */
export function unwritableTemporaryFolder(error: unknown): InputError {
  return new InputError(`Cannot write to the temporary folder ${tmpdir()}: ${reasonOf(error)}.`);
}

/**
 * Makes a private folder, which the caller hands to `removeLeftover` when it is done.
 * @throws InputError
 */
export function makeTemporaryFolder(): string {
  try {
    return makeLeftoverFolder(join(tmpdir(), 'seatrial-'));
  } catch (error) {
    throw unwritableTemporaryFolder(error);
  }
}

/** @throws InputError If the folder cannot be made, or fills up. */
export async function withTemporaryFolder<Result>(
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = makeTemporaryFolder();
  try {
    return await use(folder);
  } catch (error) {
    throw isOutOfSpace(error) ? unwritableTemporaryFolder(error) : error;
  } finally {
    await removeLeftover(folder);
  }
}
