import { open, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isStream, statOf } from './paths.ts';
import { InputError, unwritable } from './problem.ts';

export interface FileWrite {
  readonly path: string;
  /** The path as the user is shown it. */
  readonly name: string;
  readonly content: string | Buffer | AsyncIterable<string>;
  /** By default the file keeps the mode that it has. */
  readonly mode?: number;
  /** What must still be at the path, so that nobody's later edit is overwritten. */
  readonly expected?: Buffer | 'no file';
}

export class WriteError extends InputError {
  /** @param isPartlyDone Whether other files of the same call had already been replaced. */
  constructor(
    { message, location }: InputError,
    readonly isPartlyDone: boolean,
  ) {
    super(message, location);
  }
}

interface PreparedWrite extends FileWrite {
  /** The finished copy, which lies beside `path`. */
  readonly partial: string;
}

/**
 * Writes a temporary copy beside each file, and renames the copies only once all are complete.
 * A failure therefore never leaves half a file.
 * @throws WriteError
 */
export async function writeAtomically(...writes: readonly FileWrite[]): Promise<void> {
  const prepared: PreparedWrite[] = [];
  try {
    await forEachWrite(writes, async (write) => {
      const existing = statOf(write.path);
      // A device or a pipe cannot be replaced. We append, as /dev/stdout may lead to a log.
      if (existing?.isDirectory() || isStream(write.path))
        return writeFile(write.path, write.content, { flag: 'a' });
      // A symbolic link stays a link, and its target is replaced.
      const path = existing ? await realpath(write.path) : write.path;
      const hiddenName = `.${basename(path).slice(0, 100)}.${crypto.randomUUID().slice(0, 8)}.partial`;
      const partial = join(dirname(path), hiddenName);
      prepared.push({ ...write, path, partial });
      return writeCopy(write, partial);
    });
    await forEachWrite(prepared, async ({ path, expected }) => {
      if (
        expected === 'no file' ? statOf(path) : expected && !expected.equals(await readFile(path))
      )
        throw new Error('it changed after it was read');
    });
    await forEachWrite(prepared, ({ partial, path }) => rename(partial, path), true);
  } finally {
    for (const { partial } of prepared) await rm(partial, { force: true }).catch(() => undefined);
  }
}

async function forEachWrite<Write extends FileWrite>(
  writes: readonly Write[],
  step: (write: Write) => Promise<void>,
  replacesFiles = false,
): Promise<void> {
  for (const [index, write] of writes.entries()) {
    try {
      await step(write);
    } catch (error) {
      // Streamed content may throw an InputError of its own, which is not a failure to write.
      if (error instanceof InputError) throw error;
      throw new WriteError(unwritable(write.name, error), replacesFiles && index > 0);
    }
  }
}

async function writeCopy({ path, content, mode }: FileWrite, partial: string): Promise<void> {
  const existing = statOf(path);
  const wantedMode = mode ?? existing?.mode;
  const handle = await open(partial, 'wx', wantedMode);
  try {
    await writeFile(handle, content);
    // Only root can restore the owner. Any other user becomes the file's owner.
    if (existing) await handle.chown(existing.uid, existing.gid).catch(() => undefined);
    if (wantedMode !== undefined) await handle.chmod(wantedMode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}
