import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { createInterface } from 'node:readline';
import { endBeforeCleanUp } from './leftovers.ts';
import { LIMITS } from './limits.ts';
import { InputError, reasonOf, systemCodeOf } from './problem.ts';

export type ProgramOutcome =
  | { readonly type: 'done'; readonly output: string }
  /** `isPastLimit` means that we killed the program for running too long or printing too much. */
  | { readonly type: 'failed'; readonly reason: string; readonly isPastLimit?: boolean }
  | { readonly type: 'missing' };

/** Makes kubectl ignore the user's kuberc. Each variable is the switch of some of its versions. */
export const WITHOUT_KUBERC = { KUBERC: 'off', KUBECTL_KUBERC: 'false' };

/** The environment of programs that only render. */
export const RENDER_ENV = {
  ...WITHOUT_KUBERC,
  // Whatever they are asked to do, they must not reach a cluster.
  KUBECONFIG: devNull,
  // They are short-lived, and by default Go spends a fifth of that time collecting garbage.
  GOGC: process.env.GOGC ?? '400',
};

export interface ProgramOptions {
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  readonly input?: string | undefined;
  readonly seconds?: number;
  /** Kills the program, which then counts as failed. */
  readonly signal?: AbortSignal;
  /** Gets each line of the output as soon as it is printed. */
  readonly onLine?: (line: string) => void;
}

/** Runs one of the user's programs to its end, without a shell and with a time limit. */
export function runProgram(
  program: string,
  args: readonly string[],
  { cwd, env, input, seconds = LIMITS.programSeconds, signal, onLine }: ProgramOptions,
): Promise<ProgramOutcome> {
  if (args.some((argument) => argument.includes('\0'))) {
    return Promise.resolve({ type: 'failed', reason: 'an argument holds a null character' });
  }
  const options = {
    cwd,
    env: { ...process.env, ...env },
    // Buffers lie outside the heap, so endless output hits our limit before Node's.
    encoding: 'buffer' as const,
    maxBuffer: LIMITS.fileBytes,
    timeout: seconds * 1000,
    killSignal: 'SIGKILL' as const,
    signal,
  };
  return new Promise<ProgramOutcome>((resolve) => {
    const child = execFile(program, args, options, (error, output, stderr) => {
      if (!error) return resolve({ type: 'done', output: output.toString() });
      const code = systemCodeOf(error);
      if (code === 'ENOENT') return resolve({ type: 'missing' });
      const stopped = (reason: string) => resolve({ type: 'failed', reason, isPastLimit: true });
      if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
        return stopped(
          `${program} printed more than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`,
        );
      if (error.killed) return stopped(`${program} was stopped at the limit of ${seconds} s`);
      return resolve({ type: 'failed', reason: stderr.toString().trim() || error.message });
    });
    if (onLine && child.stdout) createInterface(child.stdout).on('line', onLine);
    endBeforeCleanUp(child);
    // A program may exit without reading its input. Its exit code tells whether that matters.
    child.stdin?.on('error', () => undefined).end(input);
  }).catch((error: unknown) => ({
    type: 'failed',
    reason: `${program} could not be started: ${reasonOf(error)}`,
  }));
}

/** Returns the part of a program's error output that is about the input, on one line. */
export function errorSummaryOf(reason: string): string {
  const errorAt = reason.search(/^error: /im);
  const complaint = reason
    .slice(Math.max(0, errorAt))
    .replace(/^error: /i, '')
    .replace(/Use --debug flag.*/, '')
    .replaceAll(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '');
  return complaint.length > 600
    ? `${complaint.slice(0, 200)} … ${complaint.slice(-400)}`
    : complaint;
}

/** Thrown when a program ran and reported a failure. */
export class CommandError extends InputError {
  /** @param stderr The program's whole error output, in which callers may look for known errors. */
  constructor(
    program: string,
    readonly stderr: string,
  ) {
    super(`${program} failed: ${errorSummaryOf(stderr)}.`);
  }
}

/** @throws InputError */
export function outputOf(program: string, outcome: ProgramOutcome): string {
  if (outcome.type === 'done') return outcome.output;
  if (outcome.type === 'missing')
    throw new InputError(`${program} is needed for this, and is not on PATH.`);
  throw new CommandError(program, outcome.reason);
}
