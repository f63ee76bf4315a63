import { getOrCreate } from '../base/collections.ts';
import type { Field } from '../base/field.ts';
import { isFinished, readPodStatus } from '../kube/pods/pod-status.ts';
import type { Log } from './log.ts';

const KILLED_EXIT_CODE = 137;

/** Records the state changes of a cluster's pods in the log. */
export class PodWatch {
  readonly #states = new Map<string, string>();
  readonly #names = new Map<string, string>();
  readonly #deletedAt = new Map<string, number>();
  readonly #killed = new Set<string>();

  constructor(
    private readonly list: () => Promise<Field>,
    private readonly log: Log,
  ) {}

  /** The UIDs of the existing pods. Names would not do, since a StatefulSet reuses them. */
  get uids(): string[] {
    return [...this.#states.keys()];
  }

  async refresh(): Promise<void> {
    const pods = (await this.list())
      .get('items')
      .items()
      .filter((pod) => !isFinished(readPodStatus(pod)));
    const seen = new Map(pods.map((pod) => [pod.get('metadata', 'uid').text() ?? '', pod]));
    for (const uid of this.uids.filter((each) => !seen.has(each))) {
      this.#change(uid, 'gone');
      this.#states.delete(uid);
    }
    for (const [uid, pod] of seen) {
      const { isReady, isTerminating } = readPodStatus(pod);
      this.#names.set(uid, pod.get('metadata', 'name').text() ?? uid);
      this.#change(uid, isTerminating ? 'terminating' : isReady ? 'ready' : 'starting');
      if (isTerminating) this.#noteKill(uid, pod);
    }
  }

  /** A pod's last status can pass between two looks, so one that outlasts its grace counts as killed too. */
  #noteKill(uid: string, pod: Field): void {
    const deletedAt = getOrCreate(this.#deletedAt, uid, () => this.log.now);
    const graceSeconds = pod.get('metadata', 'deletionGracePeriodSeconds').count() || Infinity;
    const states = pod
      .get('status', 'containerStatuses')
      .items()
      .map((each) => each.get('state'));
    const isKilled = states.some(
      (state) =>
        state.get('terminated', 'exitCode').value === KILLED_EXIT_CODE ||
        (state.get('running').isSet && this.log.now - deletedAt > graceSeconds),
    );
    if (!isKilled || this.#killed.has(uid)) return;
    this.#killed.add(uid);
    const name = this.#names.get(uid) ?? uid;
    this.log.note('killed', `${name} is killed: its grace period is over`, name);
  }

  #change(uid: string, state: keyof typeof CHANGES): void {
    const name = this.#names.get(uid) ?? uid;
    if (this.#states.get(uid) === state) return;
    const [type, words] = CHANGES[state];
    this.#states.set(uid, state);
    this.log.enter(name, state);
    this.log.note(type, `${name} ${words}`, name);
  }
}

const CHANGES = {
  starting: ['started', 'starts'],
  ready: ['ready', 'is ready'],
  terminating: ['deleted', 'is deleted'],
  gone: ['exited', 'is gone'],
} as const;
