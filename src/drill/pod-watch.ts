import type { Field } from '../base/field.ts';
import { isFinished, readPodStatus } from '../kube/pods/pod-status.ts';
import type { Log } from './log.ts';

/** Records the state changes of a cluster's pods in the log. */
export class PodWatch {
  readonly #states = new Map<string, string>();
  readonly #names = new Map<string, string>();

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
    }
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
