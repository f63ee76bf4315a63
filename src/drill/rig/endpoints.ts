import { setMaxListeners } from 'node:events';
import type { Log } from '../log.ts';
import { pause } from '../waiting.ts';
import type { Pod } from './pod.ts';

/** Caps the lag of adding an endpoint, since a late one would hide a missing readiness probe. */
const LONGEST_ADDING_SECONDS = 0.5;

/** Tracks which pods get new connections. Like kube-proxy, it learns of each change with a lag. */
export class Endpoints {
  readonly #ready = new Set<Pod>();
  /** Pods that are deleted but still serving. They are used only when no other is ready. */
  readonly #terminating = new Set<Pod>();
  readonly #closed = new AbortController();
  readonly #turns = new Map<unknown, number>();
  /** Changes must arrive in their order, although adding is quicker than removing. */
  readonly #lastChange = new Map<Pod, Promise<void>>();

  constructor(
    private readonly lagSeconds: number,
    private readonly log: Log,
    private readonly usesTerminatingPods: boolean,
  ) {
    setMaxListeners(0, this.#closed.signal);
  }

  has(pod: Pod): boolean {
    return this.#ready.has(pod);
  }

  update(pod: Pod): void {
    const { isReady, name } = pod;
    const isDeleted = pod.deletedAt !== undefined;
    const lag =
      isReady && !isDeleted ? Math.min(this.lagSeconds, LONGEST_ADDING_SECONDS) : this.lagSeconds;
    const { signal } = this.#closed;
    const change = Promise.all([this.#lastChange.get(pod), pause(lag, signal)]).then(() => {
      if (signal.aborted || !this.#lastChange.has(pod)) return;
      this.#terminating.delete(pod);
      if (isReady && !isDeleted) this.#ready.add(pod);
      else if (this.#ready.delete(pod))
        this.log.note('endpoint-removed', `${name} gets no more new connections`, name);
      if (isReady && isDeleted && this.usesTerminatingPods) this.#terminating.add(pod);
    });
    this.#lastChange.set(pod, change);
  }

  /** Takes a pod out at once, with the changes to it that are on their way. */
  forget(pod: Pod): void {
    for (const pods of [this.#ready, this.#terminating, this.#lastChange]) pods.delete(pod);
  }

  /** Picks round-robin for each kind of client, so that every pod gets both kinds in every run. */
  pick(kind: unknown): Pod | undefined {
    const pods = [...(this.#ready.size > 0 ? this.#ready : this.#terminating)];
    const turn = this.#turns.get(kind) ?? 0;
    this.#turns.set(kind, turn + 1);
    return pods[turn % pods.length];
  }

  close(): void {
    this.#closed.abort();
  }
}
