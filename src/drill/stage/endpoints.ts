import type { Log } from '../log.ts';
import type { Pod } from './pod.ts';

/** A new endpoint is never later than this, since its being late hides a missing readiness probe. */
const LONGEST_ADDING_SECONDS = 0.5;

/** Which pods get new connections, as kube-proxy knows it: a little after it is so. */
export class Endpoints {
  readonly #ready = new Set<Pod>();
  /** Deleted and still serving. They are used only when no other is ready. */
  readonly #terminating = new Set<Pod>();
  readonly #timers = new Set<NodeJS.Timeout>();
  readonly #turns = new Map<unknown, number>();
  /** Changes must arrive in their order, although adding is quicker than removing. */
  readonly #lastDue = new Map<Pod, number>();

  constructor(
    private readonly lagSeconds: number,
    private readonly log: Log,
  ) {}

  has(pod: Pod): boolean {
    return this.#ready.has(pod);
  }

  update(pod: Pod): void {
    const { isReady, name } = pod;
    const isDeleted = pod.deletedAt !== undefined;
    const lag =
      isReady && !isDeleted ? Math.min(this.lagSeconds, LONGEST_ADDING_SECONDS) : this.lagSeconds;
    const due = Math.max(performance.now() + lag * 1000, (this.#lastDue.get(pod) ?? 0) + 1);
    this.#lastDue.set(pod, due);
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      this.#terminating.delete(pod);
      if (isReady && !isDeleted) this.#ready.add(pod);
      else if (this.#ready.delete(pod))
        this.log.note('endpoint-removed', `${name} gets no more new connections`, name);
      if (isReady && isDeleted) this.#terminating.add(pod);
    }, due - performance.now());
    this.#timers.add(timer);
  }

  /** In turn for each kind of client, not at random, so that every pod has some of each in every run. */
  pick(kind: unknown): Pod | undefined {
    const pods = [...(this.#ready.size > 0 ? this.#ready : this.#terminating)];
    const turn = this.#turns.get(kind) ?? 0;
    this.#turns.set(kind, turn + 1);
    return pods[turn % pods.length];
  }

  close(): void {
    for (const timer of this.#timers) clearTimeout(timer);
  }
}
