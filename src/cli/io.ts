import { Terminal } from '../report/terminal.ts';

export interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

/** All that a command knows of its process, so that tests can give it another. */
export interface Io {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdout: Output;
  readonly stderr: Output;
  readonly readStdin: () => Promise<Uint8Array>;
  /** Puts a question to the person at the terminal, if there is one. */
  readonly ask?: ((question: string) => Promise<string>) | undefined;
  /** Until it is released, Ctrl-C aborts the signal instead of ending the process. */
  readonly onInterrupt?: () => { readonly signal: AbortSignal; release(): void };
}

const NARROWEST = 60;
const WIDEST = 100;

export function terminalOf(output: Output, { env }: Io): Terminal {
  const width =
    output.isTTY && output.columns
      ? Math.max(NARROWEST, Math.min(WIDEST, output.columns))
      : undefined;
  const forced = env['FORCE_COLOR'];
  const isWanted =
    forced === undefined
      ? output.isTTY === true && env['TERM'] !== 'dumb'
      : !/^(0|false)$/.test(forced);
  return new Terminal(width, isWanted && !env['NO_COLOR']);
}
