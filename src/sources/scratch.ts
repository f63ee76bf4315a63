import { join } from 'node:path';
import { getOrCreate } from '../base/collections.ts';
import { removeLeftover } from '../base/leftovers.ts';
import { isOutOfSpace } from '../base/problem.ts';
import { makeTemporaryFolder, unwritableTemporaryFolder } from '../base/temporary-folder.ts';
import type { LoadOptions } from './context.ts';

/** A temporary folder that the jobs of one load share. It is only made if one of them needs it. */
export class Scratch {
  users = 0;
  #folder: string | undefined;
  #paths = 0;

  /**
   * Returns a path that nothing has used yet.
   * @throws InputError
   */
  newPath(name: string): string {
    this.#folder ??= makeTemporaryFolder();
    return join(this.#folder, `${this.#paths++}-${name}`);
  }

  async remove(): Promise<void> {
    if (this.#folder !== undefined) await removeLeftover(this.#folder);
  }
}

const inUse = new WeakMap<LoadOptions, Scratch>();

/**
 * Lends the scratch folder of a load, which is removed when its last user is done.
 * @throws InputError If the folder fills up.
 */
export async function withScratch<Result>(
  options: LoadOptions,
  use: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const scratch = getOrCreate(inUse, options, () => new Scratch());
  scratch.users++;
  try {
    return await use(scratch);
  } catch (error) {
    throw isOutOfSpace(error) ? unwritableTemporaryFolder(error) : error;
  } finally {
    if (--scratch.users === 0) {
      inUse.delete(options);
      await scratch.remove();
    }
  }
}
