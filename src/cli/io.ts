import { Terminal } from '../report/terminal.ts';

export interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

/** A command's whole view of its process, so that tests can substitute their own. */
export interface Io {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdout: Output;
  readonly stderr: Output;
  readonly readStdin: () => Promise<Uint8Array>;
  /** Puts a question to the person at the terminal, if there is one. */
  readonly ask?: ((question: string) => Promise<string>) | undefined;
  /** Makes Ctrl-C abort the signal instead of ending the process, until `release` is called. */
  readonly onInterrupt?: () => { readonly signal: AbortSignal; release(): void };
}

const MIN_WIDTH = 60;
const MAX_WIDTH = 100;

export function terminalOf(output: Output, { env }: Io): Terminal {
  const width =
    output.isTTY && output.columns
      ? Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, output.columns))
      : undefined;
  const forced = env['FORCE_COLOR'];
  const wantsColour =
    forced === undefined
      ? output.isTTY === true && env['TERM'] !== 'dumb'
      : !/^(0|false)$/.test(forced);
  return new Terminal(width, wantsColour && !env['NO_COLOR']);
}
