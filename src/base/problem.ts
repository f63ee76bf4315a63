import type { Location } from './source-file.ts';

/** Input that could not be read. The message names the cause and, where it can, what to do. */
export interface Problem {
  readonly message: string;
  readonly location?: Location;
  /** Marks a problem that is treated apart when results are merged or compared. */
  readonly code?: (typeof PROBLEM_CODES)[number];
}

export const PROBLEM_CODES = ['nothing-checked', 'no-chart-for-values', 'program-missing'] as const;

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

/** Thrown when a program of the user's is not installed, which no input is to blame for. */
export class MissingProgramError extends InputError {}

/** Turns a caught InputError into a problem, and rethrows anything else. */
export function problemOf(error: unknown): Problem {
  if (!(error instanceof InputError)) throw error;
  const { message, location } = error;
  const code = error instanceof MissingProgramError ? 'program-missing' : undefined;
  return { message, ...(location && { location }), ...(code && { code }) };
}

/**
 * Rejects empty arguments, lest an unset shell variable come to mean "everything" or the default.
 * @param given The values, keyed by the option names that users know.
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
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the limit on the size of files is reached',
};

export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function isOutOfSpace(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(systemCodeOf(error) ?? '');
}

/** Returns why a file operation failed, as a phrase for the user. */
export function reasonOf(error: unknown): string {
  return (
    SYSTEM_REASONS[systemCodeOf(error) ?? ''] ??
    (error instanceof Error ? error.message : String(error))
  );
}

export function unwritable(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  // The file is not at fault, so the problem has no location and takes a single line.
  if (isOutOfSpace(error)) return new InputError(`Cannot write ${file}: ${reasonOf(error)}.`);
  const reason = systemCodeOf(error) === 'ENOENT' ? 'its folder does not exist' : reasonOf(error);
  return new InputError(`Cannot write this file: ${reason}.`, { file });
}
