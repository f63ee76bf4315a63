import { renameSync, writeFileSync } from 'node:fs';
import { open, readFile, realpath, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { makeLeftover, removeLeftover } from './leftovers.ts';
import { isStream, statOf } from './paths.ts';
import { InputError, unwritable } from './problem.ts';

const OWNER_ONLY = 0o600;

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
 * A failure therefore never leaves half a file, and Ctrl-C leaves all of them changed or none.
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
      makeLeftover(() => {
        // A copy that is to get a mode of its own stays private until it is complete.
        const mode = (write.mode ?? existing) === undefined ? undefined : OWNER_ONLY;
        writeFileSync(partial, '', { flag: 'wx', mode });
        return partial;
      });
      prepared.push({ ...write, path, partial });
      return writeCopy(write, partial);
    });
    await forEachWrite(prepared, async ({ path, expected }) => {
      if (
        expected === 'no file' ? statOf(path) : expected && !expected.equals(await readFile(path))
      )
        throw new Error('it changed after it was read');
    });
    moveIn(prepared);
  } finally {
    for (const { partial } of prepared) await removeLeftover(partial).catch(() => undefined);
  }
}

/** This never yields to the event loop, so the listener for a signal cannot run between two files. */
function moveIn(prepared: readonly PreparedWrite[]): void {
  for (const [index, { partial, path, name }] of prepared.entries()) {
    try {
      renameSync(partial, path);
    } catch (error) {
      throw new WriteError(unwritable(name, error), index > 0);
    }
  }
}

async function forEachWrite<Write extends FileWrite>(
  writes: readonly Write[],
  step: (write: Write) => Promise<void>,
): Promise<void> {
  for (const write of writes) {
    try {
      await step(write);
    } catch (error) {
      // Streamed content may throw an InputError of its own, which is not a failure to write.
      if (error instanceof InputError) throw error;
      throw new WriteError(unwritable(write.name, error), false);
    }
  }
}

async function writeCopy({ path, content, mode }: FileWrite, partial: string): Promise<void> {
  const existing = statOf(path);
  const wantedMode = mode ?? existing?.mode;
  const handle = await open(partial, 'r+');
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
