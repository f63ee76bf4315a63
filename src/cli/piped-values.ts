import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { removeLeftover } from '../base/leftovers.ts';
import { isStream } from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { makeTemporaryFolder, unwritableTemporaryFolder } from '../base/temporary-folder.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import type { Io } from './io.ts';

/** Saves piped values, as from `-f <(sops -d …)`, in a private file, as a pipe can be read once. */
export class PipedValues {
  #folder: string | undefined;

  constructor(private readonly io: Io) {}

  /** @throws InputError */
  async saveFor(command: Command): Promise<void> {
    const { values } = command.opts<{ values?: readonly string[] }>();
    // A resumed migration reads its values files again, long after this run has removed its copies.
    if (!values || command.name() === 'migrate') return;
    const files: string[] = [];
    for (const [index, given] of values.entries()) {
      const piped = await this.#read(given);
      if (piped?.length === 0)
        throw new InputError('No values came through this pipe. Did the command before it fail?', {
          file: given,
        });
      files.push(piped === undefined ? given : this.#save(piped, index));
    }
    command.setOptionValue('values', files);
  }

  async remove(): Promise<void> {
    if (this.#folder) await removeLeftover(this.#folder);
  }

  async #read(given: string): Promise<string | Uint8Array | undefined> {
    if (given === STDIN_PATH || given === '/dev/stdin') return this.io.readStdin();
    const path = resolve(this.io.cwd, given);
    return isStream(path) ? readSourceFile(path, given).text : undefined;
  }

  #save(content: string | Uint8Array, index: number): string {
    this.#folder ??= makeTemporaryFolder();
    try {
      const file = join(this.#folder, `piped-values-${index}.yaml`);
      writeFileSync(file, content, { mode: 0o600 });
      return file;
    } catch (error) {
      throw unwritableTemporaryFolder(error);
    }
  }
}
