import { InputError } from '../base/problem.ts';
import { printable } from '../report/terminal.ts';
import type { Io } from './io.ts';

/** The exit code that a shell reports for a command that Ctrl-C ended. */
export const INTERRUPTED = 130;

/** @throws InputError If there is nobody to ask. */
export async function confirm(asked: string, isAgreed: boolean, io: Io): Promise<boolean> {
  const question = printable(asked);
  if (isAgreed) {
    io.stderr.write(`${question} Yes, by --yes.\n`);
    return true;
  }
  if (!io.ask) throw new InputError(`${question} There is no terminal to ask on, so say --yes.`);
  return /^y(es)?$/i.test((await io.ask(`${question} [y/N] `)).trim());
}
