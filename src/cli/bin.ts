#!/usr/bin/env node
import { cleanUpOnSignals } from '../base/leftovers.ts';
import { readStream } from '../base/read-pipe.ts';
import { main } from './main.ts';
import { guardedStreams } from './standard-streams.ts';
import { tuneEngine } from './tune-engine.ts';

async function ask(question: string): Promise<string> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.on('close', () => resolve('')));
  return Promise.race([terminal.question(question), closed])
    .catch(() => '')
    .finally(() => terminal.close());
}

function onInterrupt() {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  const controller = new AbortController();
  const release = () => signals.forEach((signal) => process.off(signal, abort));
  // A second Ctrl-C ends the process at once. Its children are then cleaned up from outside.
  const abort = () => {
    release();
    controller.abort();
  };
  for (const signal of signals) process.on(signal, abort);
  return { signal: controller.signal, release };
}

tuneEngine(process.argv[2]);
cleanUpOnSignals();
process.exitCode = await main(process.argv.slice(2), {
  cwd: process.cwd(),
  env: process.env,
  ...guardedStreams(),
  ask: process.stdin.isTTY ? ask : undefined,
  onInterrupt,
  readStdin: () => readStream(process.stdin, '<stdin>'),
});
