import { writeSync } from 'node:fs';

export interface LogEntry {
  readonly level: 'info' | 'warn' | 'error';
  readonly message: string;
  readonly [detail: string]: unknown;
}

export type Log = (entry: LogEntry) => void;

/** Writes synchronously, since the process may be about to exit. */
export function logJson(entry: LogEntry): void {
  writeSync(
    2,
    `${JSON.stringify({ time: new Date().toISOString(), name: 'seatrial-runtime', ...entry })}\n`,
  );
}

/** A logger that throws, or a closed pipe, must not stop a shutdown. */
export function safely(log: Log | false): Log {
  return (entry) => {
    try {
      if (log) log(entry);
    } catch {
      // There is nowhere left to report it.
    }
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
