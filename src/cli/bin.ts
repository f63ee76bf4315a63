#!/usr/bin/env node
import { systemCodeOf } from '../source/problem.ts';
import { main } from './main.ts';

// `seatrial check | head` closes the pipe early. The exit code still tells the result.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (systemCodeOf(error) !== 'EPIPE') throw error;
  });
}

process.exitCode = await main(process.argv.slice(2), {
  cwd: process.cwd(),
  env: process.env,
  stdout: process.stdout,
  stderr: process.stderr,
  readStdin: async () => (await import('node:stream/consumers')).buffer(process.stdin),
});
