import { type ChildProcess, spawn } from 'node:child_process';
import { REDACTED } from '../../base/placeholder.ts';
import { reasonOf } from '../../base/problem.ts';
import { within } from '../waiting.ts';

const KEPT_CHARACTERS = 4000;

export interface ChildOptions {
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  /** What to run if this process dies first. By default, the child's process group is killed. */
  readonly cleanUp?: readonly string[];
  /** Values that are taken out of its output. */
  readonly secrets?: readonly string[];
}

/** A program in a process group of its own, which cannot outlive this process however that ends. */
export class Child {
  readonly exited: Promise<string>;
  hasExited = false;
  #output = '';
  readonly #secrets: readonly string[];
  readonly #process: ChildProcess;

  constructor(
    [program = '', ...args]: readonly string[],
    { cwd, env, cleanUp = [], secrets = [] }: ChildOptions,
  ) {
    this.#secrets = secrets;
    const child = (this.#process = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    }));
    const keep = (text: string) => (this.#output = this.#endOf(`${this.#output}${text}`));
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', keep);
    const guard = child.pid === undefined ? undefined : guardOf(child.pid, cleanUp, env);
    const closed = new Promise((resolve) => child.on('close', resolve));
    this.exited = new Promise<string>((resolve) => {
      child.on('exit', (code, signal) => resolve(signal ?? `code ${code}`));
      child.on('error', (error) =>
        resolve(`an error, since ${program} cannot be run: ${reasonOf(error)}`),
      );
    }).then(async (ending) => {
      // As when PID 1 of a container exits, whatever it has left goes too.
      this.signalGroup('SIGKILL');
      this.hasExited = true;
      guard?.kill('SIGKILL');
      await within(0.2, closed);
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      return ending;
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get output(): string {
    return this.#withoutSecrets(this.#output).slice(-KEPT_CHARACTERS);
  }

  get hasSucceeded(): boolean {
    return this.#process.exitCode === 0;
  }

  onLine(listener: (line: string) => void): void {
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      let unfinished = '';
      stream?.on('data', (text: string) => {
        const lines = `${unfinished}${text}`.split('\n');
        unfinished = this.#endOf(lines.pop() ?? '');
        for (const line of lines) listener(this.#withoutSecrets(line));
      });
    }
  }

  signalGroup(signal: NodeJS.Signals): void {
    if (this.pid !== undefined && !this.hasExited) signalProcess(-this.pid, signal);
  }

  /** Secrets go before the text is cut, since a part of one would no longer be found. */
  #endOf(text: string): string {
    const kept = Math.max(KEPT_CHARACTERS, ...this.#secrets.map(({ length }) => length));
    return text.length > 2 * kept ? this.#withoutSecrets(text).slice(-kept) : text;
  }

  #withoutSecrets(text: string): string {
    return this.#secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  }
}

/** Starts a shell that kills the group once its pipe from this process closes, even on SIGKILL. */
function guardOf(
  group: number,
  cleanUp: readonly string[],
  env: NodeJS.ProcessEnv | undefined,
): ChildProcess {
  const script = 'read -r _; kill -s KILL -- "-$1"; shift; exec "$@"';
  return spawn('/bin/sh', ['-c', script, 'seatrial-guard', String(group), ...cleanUp], {
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', () => undefined);
}

/** Sends a signal, and returns whether the process was there to take it. */
export function signalProcess(pid: number, signal: string): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Runs a command until it ends or the signal is aborted, and returns whether it succeeded. */
export async function succeeds(
  command: readonly string[],
  options: ChildOptions,
  signal: AbortSignal,
): Promise<boolean> {
  if (signal.aborted) return false;
  const child = new Child(command, options);
  const kill = () => child.signalGroup('SIGKILL');
  signal.addEventListener('abort', kill);
  await child.exited;
  signal.removeEventListener('abort', kill);
  return child.hasSucceeded;
}
