#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { cleanUpOnSignals } from '../base/leftovers.ts';
import { readStream } from '../base/read-pipe.ts';
import { main } from './main.ts';
import { guardedStreams } from './standard-streams.ts';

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

// A run lasts seconds and executes much code once, so optimising it sooner and with less
// inlining saves a tenth on large input. These flags are those of Node 20's V8. A later one complains of some.
if (process.versions.v8.startsWith('11.3.')) {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=120');
  setFlagsFromString('--interrupt-budget=30000');
  // The same lines make both lasting and short-lived fields, which misleads V8's guess of their age.
  setFlagsFromString('--no-allocation-site-pretenuring');
}

cleanUpOnSignals();
process.exitCode = await main(process.argv.slice(2), {
  cwd: process.cwd(),
  env: process.env,
  ...guardedStreams(),
  ask: process.stdin.isTTY ? ask : undefined,
  onInterrupt,
  readStdin: () => readStream(process.stdin, '<stdin>'),
});
