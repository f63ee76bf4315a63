import { closeSync, openSync, readSync } from 'node:fs';
import { LIMITS, TOO_LARGE } from './limits.ts';
import { InputError, reasonOf } from './problem.ts';

/** Reads up to the size limit, since a pipe or a device has no known length and may never end. */
export function readPipe(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const scratch = Buffer.allocUnsafe(2 ** 16);
    const chunks: Buffer[] = [];
    for (let total = 0; total <= LIMITS.fileBytes;) {
      const length = readSync(descriptor, scratch);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(scratch.subarray(0, length)));
      total += length;
    }
    throw new Error(TOO_LARGE);
  } finally {
    closeSync(descriptor);
  }
}

/** @throws InputError */
export async function readStream(stream: AsyncIterable<Buffer>, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let total = 0;
  try {
    for await (const chunk of stream) {
      total += chunk.length;
      if (total > LIMITS.fileBytes) throw new Error(TOO_LARGE);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new InputError(`Cannot read this input: ${reasonOf(error)}.`, { file: name });
  }
  return Buffer.concat(chunks);
}
