import { type Dirent, readdirSync } from 'node:fs';
import { InputError } from '../base/problem.ts';

/** Runs a step whose bad input is not worth reporting, and returns `undefined` for such input. */
export function ignoringBadInput<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Lists a folder. A path that cannot be listed, for whatever reason, has no entries. */
export function entriesOrNone(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
