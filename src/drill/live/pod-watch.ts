import { getOrCreate } from '../../base/collections.ts';
import { type Field, fieldOf } from '../../base/field.ts';
import { isFinished, readPodStatus } from '../../kube/pods/pod-status.ts';
import type { Log } from '../log.ts';
import { pause, until } from '../waiting.ts';

const KILLED_EXIT_CODE = 137;
/** The API keeps whole seconds, and a node's clock may be a little behind the API server's. */
const CLOCK_SLACK_MS = 2000;
/** We hear of a deletion about this long after the kubelet does. */
const WATCH_DELAY_SECONDS = 0.1;
const BETWEEN_WATCHES_SECONDS = 0.5;
const LONGEST_OPENING_SECONDS = 10;

export interface PodSource {
  list(): Promise<Field>;
  /** Passes on each watch event as a line of JSON, until the watch ends or fails. */
  watch(onLine: (line: string) => void, stop: AbortSignal): Promise<unknown>;
}

interface WatchedPod {
  readonly name: string;
  state?: keyof typeof CHANGES;
  restarts: number;
  /** When its grace period ends, as a date and on the log's clock. */
  deadline?: { readonly dateMs: number; readonly atSeconds: number };
  isRunning?: boolean;
  isKilled?: boolean;
}

/**
 * Records the state changes of a cluster's pods in the log. A pod's exit codes are there for only
 * a moment before the pod goes, so it takes a watch to see them. Without one, it polls.
 */
export class PodWatch {
  readonly #pods = new Map<string, WatchedPod>();
  readonly #stopped = new AbortController();
  #following: Promise<void> | undefined;
  #isOpen = false;
  #readyAgainAt = -Infinity;
  #failure: { readonly error: unknown } | undefined;

  constructor(
    private readonly source: PodSource,
    private readonly log: Log,
  ) {}

  /** The UIDs of the existing pods. Names would not do, since a StatefulSet reuses them. */
  get uids(): string[] {
    return [...this.#pods].flatMap(([uid, { state }]) => (state === 'gone' ? [] : uid));
  }

  /** Whether a pod is still there at the end of its grace period. */
  get isKillDue(): boolean {
    return [...this.#pods.values()].some(
      ({ state, deadline }) => state === 'terminating' && this.#hasPassed(deadline),
    );
  }

  /** How long there has been a ready pod without a break. It is Infinity if there has been one since before the drill. */
  get secondsWithReadyPod(): number {
    return this.#hasReadyPod() ? (performance.now() - this.#readyAgainAt) / 1000 : 0;
  }

  /** Resolves once no change can be missed. */
  async start(signal: AbortSignal): Promise<void> {
    await this.#list();
    this.#readyAgainAt = -Infinity;
    this.#following = this.#follow().catch((error: unknown) => void (this.#failure = { error }));
    await until(() => this.#isOpen || this.uids.length === 0, LONGEST_OPENING_SECONDS, signal);
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#following;
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      const rested = pause(BETWEEN_WATCHES_SECONDS, signal);
      await this.source.watch((line) => this.#onEvent(line), signal);
      this.#isOpen = true;
      await rested;
      // A new watch says nothing of the pods that went before it began.
      if (!signal.aborted) await this.#list();
    }
  }

  async #list(): Promise<void> {
    const pods = (await this.source.list()).get('items').items();
    const listed = new Set(pods.map((pod) => this.#see(pod)));
    for (const watched of this.#pods.values()) if (!listed.has(watched)) this.#end(watched);
  }

  #onEvent(line: string): void {
    const event = eventIn(line);
    if (event?.get('object', 'kind').value !== 'Pod') return;
    this.#isOpen = true;
    const watched = this.#see(event.get('object'));
    if (event.get('type').value === 'DELETED') this.#end(watched);
  }

  #see(pod: Field): WatchedPod {
    const metadata = pod.get('metadata');
    const uid = metadata.get('uid').text() ?? '';
    const status = readPodStatus(pod);
    const containers = ['initContainerStatuses', 'containerStatuses'].flatMap((key) =>
      pod.get('status', key).items(),
    );
    const restarts = containers.reduce(
      (sum, each) => sum + (each.get('restartCount').count() ?? 0),
      0,
    );
    const watched = getOrCreate(this.#pods, uid, (): WatchedPod => ({
      name: metadata.get('name').text() ?? uid,
      restarts,
      // A pod that had ended before we looked, as after an eviction, has no part in the rollout.
      ...(isFinished(status) && { state: 'gone' }),
    }));
    if (watched.state === 'gone') return watched;

    if (restarts > watched.restarts) {
      this.log.restarts += restarts - watched.restarts;
      this.log.note('restarted', `${watched.name} is restarted`, watched.name);
      watched.restarts = restarts;
    }
    watched.isRunning = containers.some((each) => each.get('state', 'running').isSet);
    if (status.isTerminating) {
      // The kubelet's last delete has no grace, and moves the timestamp back to the deletion.
      watched.deadline ??= {
        dateMs: Date.parse(metadata.get('deletionTimestamp').text() ?? ''),
        atSeconds: this.log.now + (metadata.get('deletionGracePeriodSeconds').count() || Infinity),
      };
      this.#change(watched, 'terminating');
      const { dateMs } = watched.deadline;
      if (containers.some((each) => wasKilledAt(dateMs, each.get('state', 'terminated'))))
        this.#noteKill(watched, 'is killed: its grace period is over');
    } else if (!isFinished(status)) this.#change(watched, status.isReady ? 'ready' : 'starting');
    if (isFinished(status)) this.#end(watched);
    return watched;
  }

  #end(watched: WatchedPod): void {
    if (watched.state === 'gone') return;
    if (watched.isRunning && !watched.isKilled) {
      if (this.#hasPassed(watched.deadline))
        this.#noteKill(watched, 'counts as killed: it outlasted its grace period');
      this.log.notes.add(
        'A pod went before its exit codes could be read. To see them takes the right to watch pods, and a grace period above 0.',
      );
    }
    this.#change(watched, 'gone');
  }

  #hasPassed(deadline: WatchedPod['deadline']): boolean {
    return deadline !== undefined && this.log.now >= deadline.atSeconds - WATCH_DELAY_SECONDS;
  }

  #hasReadyPod(): boolean {
    return [...this.#pods.values()].some(({ state }) => state === 'ready');
  }

  #noteKill(watched: WatchedPod, words: string): void {
    if (!watched.isKilled) this.log.note('killed', `${watched.name} ${words}`, watched.name);
    watched.isKilled = true;
  }

  #change(watched: WatchedPod, state: keyof typeof CHANGES): void {
    if (watched.state === state) return;
    const [type, words] = CHANGES[state];
    if (state === 'ready' && !this.#hasReadyPod()) this.#readyAgainAt = performance.now();
    watched.state = state;
    this.log.enter(watched.name, state);
    this.log.note(type, `${watched.name} ${words}`, watched.name);
  }
}

/** The last line of a watch that was cut off may not be whole. */
function eventIn(line: string): Field | undefined {
  try {
    return fieldOf(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** The same exit code comes from a lack of memory, and from a container that the kubelet has lost. */
function wasKilledAt(deadlineMs: number, terminated: Field): boolean {
  return (
    terminated.get('exitCode').value === KILLED_EXIT_CODE &&
    terminated.get('reason').value !== 'OOMKilled' &&
    Date.parse(terminated.get('finishedAt').text() ?? '') >= deadlineMs - CLOCK_SLACK_MS
  );
}

const CHANGES = {
  starting: ['started', 'starts'],
  ready: ['ready', 'is ready'],
  terminating: ['deleted', 'is deleted'],
  gone: ['exited', 'is gone'],
} as const;
