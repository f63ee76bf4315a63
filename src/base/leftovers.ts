import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const WHOLE = { recursive: true, force: true, maxRetries: 3 };

const paths = new Set<string>();
const programs = new Set<ChildProcess>();
let ownsProcess = false;
let isListening = false;

/**
 * Makes a signal that ends the process remove the temporary files first. Only the command calls
 * this, since the signals of a program that uses the library are its own.
 */
export function cleanUpOnSignals(): void {
  ownsProcess = true;
}

/**
 * Notes the temporary file or folder that `make` creates, until `removeLeftover` is given its path.
 * A signal's listener runs only between turns of the event loop, so it sees both steps or neither.
 */
export function makeLeftover(make: () => string): string {
  listen(true);
  try {
    const path = make();
    paths.add(path);
    return path;
  } finally {
    listen(paths.size > 0);
  }
}

/** Makes a new folder whose path starts with `prefix`, as a leftover. */
export function makeLeftoverFolder(prefix: string): string {
  return makeLeftover(() => mkdtempSync(prefix));
}

export async function removeLeftover(path: string): Promise<void> {
  try {
    await rm(path, WHOLE);
  } finally {
    paths.delete(path);
    listen(paths.size > 0);
  }
}

/** Registers a program that a signal must end before the leftovers are removed, since it may still be writing to them. */
export function endBeforeCleanUp(program: ChildProcess): void {
  programs.add(program);
  program.once('close', () => programs.delete(program));
}

/** With a listener, Ctrl-C has to wait for a long computation, so there is one only when needed. */
function listen(isNeeded: boolean): void {
  if (!ownsProcess || isNeeded === isListening) return;
  isListening = isNeeded;
  for (const signal of SIGNALS) {
    if (isNeeded) process.prependListener(signal, cleanUpAndEnd);
    else process.off(signal, cleanUpAndEnd);
  }
}

function cleanUpAndEnd(signal: NodeJS.Signals): void {
  // A drill or a migration that listens too winds down by itself, and still needs its files.
  if (process.listenerCount(signal) > 1) return;
  for (const program of programs) program.kill(signal);
  for (const path of paths) {
    try {
      rmSync(path, WHOLE);
    } catch {
      // The process must end all the same, and the other paths must still go.
    }
  }
  listen(false);
  process.kill(process.pid, signal);
}
