import { resolve } from 'node:path';
import { childOf, type Mapping } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { writeAtomically } from '../../base/write-atomically.ts';
import type { ClusterAddress } from './address.ts';
import { Kubectl } from './kubectl.ts';
import { readCluster } from './read.ts';
import { snapshotRedactor } from './redact.ts';
import { RESOURCES } from './resources.ts';

const OWNER_ONLY = 0o600;

export interface SnapshotOptions extends ClusterAddress {
  /** A file to write, or a function that is given the text piece by piece, and is awaited. */
  readonly output: string | ((text: string) => unknown);
  /** The one namespace to save. Default: all. */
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
 * Saves what `check` and `simulate` need of a cluster, and no other value of any
 * object. It changes nothing, and a file is either written whole or left as it was.
 *
 * @throws InputError
 * @example
 * await snapshot({ context: 'production', output: 'production.json' });
 */
export async function snapshot(options: SnapshotOptions): Promise<SnapshotSummary> {
  const { output, namespace, cwd = '.' } = options;
  if (output === '') throw new InputError('The name of the file is empty. Is a variable unset?');
  const kubectl = await Kubectl.connect(options, cwd);
  const list = new ListText(readCluster(kubectl, RESOURCES, namespace));
  if (typeof output === 'string')
    await writeAtomically({
      path: resolve(cwd, output),
      name: output,
      content: list,
      mode: OWNER_ONLY,
    });
  else for await (const piece of list) await output(piece);
  return list.summary;
}

/** Streams a JSON list, one object a line, since the whole can exceed the length limit of a string. */
class ListText implements AsyncIterable<string> {
  readonly #redact = snapshotRedactor();
  #length = 0;
  #last: Mapping | undefined;

  constructor(private readonly pages: AsyncIterable<Mapping[]>) {}

  async *[Symbol.asyncIterator]() {
    for await (const page of this.pages) {
      if (page.length === 0) continue;
      const lead = this.#length === 0 ? '{"apiVersion":"v1","kind":"List","items":[\n' : ',\n';
      this.#length += page.length;
      this.#last = page.at(-1);
      yield `${lead}${page.map((object) => JSON.stringify(this.#redact(object))).join(',\n')}`;
    }
    yield '\n]}\n';
  }

  /** The last object is the snapshot's header, which is not one of the cluster's. */
  get summary(): SnapshotSummary {
    const unseen = childOf(this.#last?.['spec'], 'unseen');
    return {
      objects: this.#length - 1,
      unseen: Array.isArray(unseen) ? unseen.map((each) => String(childOf(each, 'resource'))) : [],
    };
  }
}
