import type { Location } from './source-file.ts';

/** Input that could not be read. The message names the cause and, where it can, what to do. */
export interface Problem {
  readonly message: string;
  readonly location?: Location;
  /** It is set on the problems that do not hold for a run over several repositories, if only some have them. */
  readonly code?: (typeof PROBLEM_CODES)[number];
}

export const PROBLEM_CODES = ['nothing-checked', 'no-chart-for-values'] as const;

/** Thrown for bad input or usage. Anything else that is thrown is a bug of ours. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    message: string,
    readonly location?: Location,
  ) {
    super(message);
  }
}

/** Turns a caught InputError into a problem, and lets anything else go on up. */
export function problemOf(error: unknown): Problem {
  if (!(error instanceof InputError)) throw error;
  const { message, location } = error;
  return location ? { message, location } : { message };
}

/**
 * An unset shell variable gives an empty argument, which must not come to mean everything, or the default.
 * @param given By the name that users know each by.
 * @throws InputError
 */
export function refuseEmpty(given: Readonly<Record<string, unknown>>): void {
  for (const [name, value] of Object.entries(given))
    if ([value].flat().includes('')) throw new InputError(`${name} is empty. Is a variable unset?`);
}

const SYSTEM_REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'it does not exist',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder',
  ELOOP: 'its symbolic links form a loop',
};

export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** Why a file operation failed, in words. */
export function reasonOf(error: unknown): string {
  return (
    SYSTEM_REASONS[systemCodeOf(error) ?? ''] ??
    (error instanceof Error ? error.message : String(error))
  );
}

export function unwritable(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const reason = systemCodeOf(error) === 'ENOENT' ? 'its folder does not exist' : reasonOf(error);
  return new InputError(`Cannot write this file: ${reason}.`, { file });
}
