// Lets several actors, such as the drains of several nodes, share the world's one clock.
import type { World } from './world.ts';

/** A wait for something to change, by a task that looks at fixed intervals. */
interface Watch {
  readonly since: number;
  readonly everySeconds: number;
  /** Whether the task did nothing since its last wait, so that no other task need look again. */
  readonly wasIdle: boolean;
  /** The time at which the task wakes even if nothing has changed. */
  readonly until?: number;
}

/**
 * An actor. It yields a time to sleep until, or a watch. A watch is answered with `false` if
 * nothing more can happen.
 */
export type Task<Result = void> = Generator<number | Watch, Result, boolean>;

interface Paused {
  readonly task: Task<unknown>;
  watch?: Watch | undefined;
  /** It is `Infinity` for a watch that has not yet had a change to look at. */
  wakeAt: number;
  actsSeen: number;
}

export class Tasks {
  readonly #paused = new Set<Paused>();
  #acts = 0;

  constructor(private readonly world: World) {}

  /** Adds a task, which starts at the present time. A running task may call this. */
  add(task: Task<unknown>): void {
    this.#paused.add({ task, wakeAt: this.world.clock.now, actsSeen: 0 });
  }

  /** Lets time pass until every task has ended. */
  run(): void {
    while (this.#paused.size > 0) {
      const time = this.#nextWake();
      if (time < Infinity) this.world.runUntil(time);
      const due = [...this.#paused].filter((paused) => dueAt(paused) <= time);
      for (const paused of due) this.#resume(paused, time < Infinity);
    }
  }

  #nextWake(): number {
    const all = [...this.#paused];
    const earliest = () => all.reduce((least, each) => Math.min(least, dueAt(each)), Infinity);
    const watching = () => all.filter(({ wakeAt }) => wakeAt === Infinity);
    for (const paused of watching())
      if (paused.actsSeen < this.#acts) wakeAfter(paused, this.world.clock.now);
    const event = watching().length > 0 ? this.world.nextEvent() : undefined;
    if (event !== undefined && event <= earliest())
      for (const paused of watching()) wakeAfter(paused, event);
    return earliest();
  }

  #resume(paused: Paused, mayGoOn: boolean): void {
    const { done, value } = paused.task.next(mayGoOn);
    if (done) this.#paused.delete(paused);
    else if (typeof value === 'number') [paused.wakeAt, paused.watch] = [value, undefined];
    else [paused.wakeAt, paused.watch] = [Infinity, value];
    if (done || !paused.watch?.wasIdle) this.#acts++;
    paused.actsSeen = this.#acts;
  }
}

function dueAt({ wakeAt, watch }: Paused): number {
  return Math.min(wakeAt, watch?.until ?? Infinity);
}

function wakeAfter(paused: Paused, change: number): void {
  if (!paused.watch) return;
  const { since, everySeconds } = paused.watch;
  paused.wakeAt = since + Math.ceil((change - since) / everySeconds) * everySeconds;
}

/** Runs tasks side by side to their ends, and returns their results in the same order. */
export function runTogether<Result>(world: World, all: readonly Task<Result>[]): Result[] {
  const tasks = new Tasks(world);
  const results: Result[] = [];
  function* keep(task: Task<Result>, index: number): Task {
    results[index] = yield* task;
  }
  for (const [index, task] of all.entries()) tasks.add(keep(task, index));
  tasks.run();
  return results;
}
