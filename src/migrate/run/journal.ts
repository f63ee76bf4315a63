import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { childOf, type Field, fieldOf } from '../../base/field.ts';
import { InputError } from '../../base/problem.ts';
import { CommandError } from '../../base/program.ts';
import { apiStatusIn } from '../../sources/cluster/kubectl.ts';
import type { Cluster } from '../cluster.ts';
import {
  formatRef,
  type Ref,
  type State,
  STATE_VERSION,
  stateSchema,
  titleOfRef,
} from '../step.ts';

const TYPE = 'seatrial.dev/migration';
const LARGEST_STATE_BYTES = 64 * 2 ** 20;

/** Where a migration stands. */
export interface Position {
  /** The step that was begun last, counted from 0. Those before it are done. */
  readonly step: number;
  readonly direction: 'forward' | 'back';
  /** The run that is acting on the migration, or '' if there is none. */
  readonly holder: string;
  /** A heartbeat counter, which goes up for as long as the holder is alive. */
  readonly beat: number;
}

/** Another run wrote to the journal first. */
export class Overtaken extends InputError {}

/**
 * A migration's plan and progress, kept in the workload's namespace. It is a Secret because it holds
 * whole objects. Each write names the version that it last saw, so only one run can go on.
 */
export class Journal {
  #writes: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly cluster: Cluster,
    readonly workload: Ref,
    public state: State,
    public position: Position,
    private version: string,
  ) {}

  /** @throws InputError */
  static async find(cluster: Cluster, workload: Ref): Promise<Journal | undefined> {
    const secret = await cluster.get(secretOf(workload));
    if (!secret) return undefined;
    const { state, position } = readJournal(secret);
    return new Journal(cluster, workload, state, position, versionOf(secret));
  }

  /** @throws Overtaken */
  static async begin(
    cluster: Cluster,
    workload: Ref,
    state: State,
    holder: string,
  ): Promise<Journal> {
    const position = { step: 0, direction: 'forward', holder, beat: 0 } as const;
    const secret = secretManifest(workload, state, position);
    const created = await unlessOvertaken(
      cluster.kubectl(['create', '--filename=-', '--output=json'], secret),
      workload,
    );
    return new Journal(cluster, workload, state, position, versionOf(fieldOf(JSON.parse(created))));
  }

  /** @throws Overtaken */
  write(change: Partial<Position>, held?: State['held']): Promise<void> {
    const written = this.#writes.then(() => this.#write(change, held));
    this.#writes = written.catch(() => undefined);
    return written;
  }

  async #write(change: Partial<Position>, held: State['held']): Promise<void> {
    const position = { ...this.position, beat: this.position.beat + 1, ...change };
    const state = held ? { ...this.state, held } : this.state;
    const args = ['replace', '--filename=-', '--output=jsonpath={.metadata.resourceVersion}'];
    const secret = secretManifest(this.workload, state, position, this.version);
    this.version = (
      await unlessOvertaken(this.cluster.kubectl(args, secret), this.workload)
    ).trim();
    [this.position, this.state] = [position, state];
  }

  async close(): Promise<void> {
    await this.write({});
    await this.cluster.kubectl([
      'delete',
      formatRef(secretOf(this.workload)),
      '--ignore-not-found',
    ]);
  }
}

export function secretOf({ kind, name }: Ref): Ref {
  const short = name.length > 200 ? createHash('sha256').update(name).digest('hex') : name;
  return { kind: 'Secret', name: `seatrial-migrate.${kind.toLowerCase()}.${short}` };
}

/** @throws InputError */
export function readJournal(secret: Field): { state: State; position: Position } {
  const title = `The Secret ${secret.get('metadata', 'name').text()}`;
  const saved = unpacked(secret.get('data', 'state').text() ?? '');
  const version = childOf(saved, 'version');
  if (typeof version === 'number' && version > STATE_VERSION)
    throw new InputError(
      `${title} holds a migration that a newer seatrial began. Finish it with that one.`,
    );
  const { data: state } = stateSchema.safeParse(saved);
  const note = (key: string) =>
    secret.get('metadata', 'annotations', `seatrial.dev/${key}`).text() ?? '';
  const step = Number(note('step') || NaN);
  if (!state?.steps[step])
    throw new InputError(
      `${title} should hold the state of a migration, and cannot be read as one.`,
    );
  const direction = note('direction') === 'back' ? 'back' : 'forward';
  return {
    state,
    position: { step, direction, holder: note('holder'), beat: Number(note('beat')) || 0 },
  };
}

function unpacked(data: string): unknown {
  try {
    return JSON.parse(
      gunzipSync(Buffer.from(data, 'base64'), { maxOutputLength: LARGEST_STATE_BYTES }).toString(),
    );
  } catch {
    return undefined;
  }
}

function secretManifest(workload: Ref, state: State, position: Position, resourceVersion?: string) {
  const annotations = Object.fromEntries(
    Object.entries(position).map(([key, value]) => [`seatrial.dev/${key}`, String(value)]),
  );
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: TYPE,
    metadata: { name: secretOf(workload).name, resourceVersion, annotations },
    data: { state: gzipSync(JSON.stringify(state)).toString('base64') },
  };
}

function versionOf(secret: Field): string {
  return secret.get('metadata', 'resourceVersion').text() ?? '';
}

async function unlessOvertaken(write: Promise<string>, workload: Ref): Promise<string> {
  try {
    return await write;
  } catch (error) {
    if (
      !(error instanceof CommandError) ||
      !['Conflict', 'AlreadyExists', 'NotFound'].includes(apiStatusIn(error.stderr) ?? '')
    )
      throw error;
    throw new Overtaken(
      `Another run is migrating ${titleOfRef(workload)}, so this one has stopped.`,
    );
  }
}
