import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { childOf, type Mapping } from '../../source/field.ts';
import { InputError, reasonOf } from '../../source/problem.ts';
import { statOf } from '../paths.ts';
import { type ClusterAddress, Kubectl } from './kubectl.ts';
import { readCluster } from './read.ts';
import { redacted } from './redact.ts';
import { RESOURCES } from './resources.ts';

export interface SnapshotOptions extends ClusterAddress {
  /** A file to write, or a function that is given the text piece by piece. */
  readonly output: string | ((text: string) => unknown);
  /** Default: all. */
  readonly namespace?: string;
  /** Default: the process's working folder. */
  readonly cwd?: string;
}

export interface SnapshotSummary {
  readonly objects: number;
  /** Resources that could not be read. */
  readonly unseen: readonly string[];
}

/**
 * Saves what `check` and `simulate` need of a cluster, without Secrets, ConfigMaps or the values of
 * environment variables. It changes nothing, and a file is either written whole or left as it was.
 *
 * @throws InputError
 * @example
 * await snapshot({ context: 'production', output: 'production.json' });
 */
export async function snapshot(options: SnapshotOptions): Promise<SnapshotSummary> {
  const { output, namespace, cwd = '.' } = options;
  const kubectl = await Kubectl.connect(options, cwd);
  let objects = 0;
  let last: Mapping | undefined;

  // One object a line, since the whole can be longer than a string may be.
  async function* pieces() {
    yield '{"apiVersion":"v1","kind":"List","items":[';
    for await (const page of readCluster(kubectl, RESOURCES, namespace)) {
      last = page.at(-1);
      yield page
        .map((item) => `${objects++ === 0 ? '' : ','}\n${JSON.stringify(redacted(item))}`)
        .join('');
    }
    yield '\n]}\n';
  }

  if (typeof output === 'string') await writeWhole(resolve(cwd, output), output, pieces());
  else for await (const piece of pieces()) await output(piece);
  const unseen = childOf(childOf(last, 'spec'), 'unseen');
  return {
    objects: objects - 1,
    unseen: Array.isArray(unseen) ? unseen.map((each) => String(childOf(each, 'resource'))) : [],
  };
}

async function writeWhole(
  path: string,
  name: string,
  pieces: AsyncIterable<string>,
): Promise<void> {
  // A device or a pipe cannot be replaced, only written to.
  const isSpecial = statOf(path)?.isFile() === false;
  const partial = isSpecial ? path : `${path}.${process.pid}.partial`;
  try {
    await pipeline(pieces, createWriteStream(partial, { mode: 0o600 }));
    if (!isSpecial) await rename(partial, path);
  } catch (error) {
    if (!isSpecial) await rm(partial, { force: true });
    throw error instanceof InputError
      ? error
      : new InputError(`Cannot write this file: ${reasonOf(error)}.`, { file: name });
  }
}
