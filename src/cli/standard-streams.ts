import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { reasonOf, systemCodeOf } from '../base/problem.ts';
import { EXIT } from '../check/exit-code.ts';
import type { Output } from './io.ts';

const explained = new WeakSet<Error>();

/** Notes that a command has told the user about a failed write, so that it is not told twice. */
export function markExplained(error: Error): void {
  explained.add(error);
}

/**
 * Returns the process's output streams. If a write to one fails, the command still runs to its end,
 * since a migration must not stop halfway. The process then says so and exits with 2.
 */
export function guardedStreams(): { readonly stdout: Output; readonly stderr: Output } {
  const stdout: Writable = fstatSync(1).isFile() ? wholeWritesTo(1) : process.stdout;
  const { stderr } = process;
  const failures = new Map<Writable, Error>();
  for (const stream of [stdout, stderr])
    stream.on('error', (error: Error) => {
      // `seatrial check | head` closes the pipe early. The exit code still tells the result.
      if (systemCodeOf(error) !== 'EPIPE' && !failures.has(stream)) failures.set(stream, error);
    });
  process.on('exit', () => {
    if (failures.size > 0) process.exitCode = EXIT.badInput;
    const error = failures.get(stdout);
    if (error && !explained.has(error))
      stderr.write(`problem  Cannot write to standard output: ${reasonOf(error)}.\n`);
  });
  return { stdout, stderr };
}

/** Node's own stream for a file takes a short write for a whole one, as when the disk fills up. */
function wholeWritesTo(descriptor: number): Writable {
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      try {
        writeFileSync(descriptor, chunk);
      } catch (error) {
        return done(error instanceof Error ? error : new Error(String(error)));
      }
      return done();
    },
  });
}
