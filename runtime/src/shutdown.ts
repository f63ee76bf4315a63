import { once } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Workers } from './cluster.ts';
import { type Leftovers, runningChildren, windDownLeftovers } from './leftovers.ts';
import { type Log, messageOf } from './log.ts';
import { ASSUMED_DEADLINE_MS, POD_DELAY_MS, type Settings } from './options.ts';
import type { Threads } from './threads.ts';
import type { Traffic } from './traffic.ts';
import { now, type Phase } from './vitals.ts';

export type Hook = (outOfTime: AbortSignal) => unknown;

/** How long before the deadline a hook is told to give up. */
const HOOK_NOTICE_MS = 50;
const LEFTOVERS_POLL_MS = 100;

/** What one thread has to stop. */
export interface Stopping {
  readonly settings: Settings;
  readonly log: Log;
  readonly traffic: Traffic;
  readonly tasks: ReadonlySet<Promise<unknown>>;
  /** The clean-up hooks, in the order in which they were added. */
  readonly hooks: Hook[];
  enter(phase: Phase): void;
}

/** What the main thread has to stop besides. */
interface WholeProcess {
  readonly workers: Workers | undefined;
  readonly threads: Threads;
  stopThreads(outOfTime: AbortSignal): Promise<boolean>;
  stopDescendants(): void;
  readonly leftovers: Leftovers;
  /** Whether the application has signal handlers of its own. */
  isHandled(): boolean;
  /** Lets those handlers run, and resolves if they leave the exit to us. */
  handOver(): Promise<void>;
}

/** The steps that every thread takes. Work is cut only to save time for the hooks. */
class Shutdown {
  isClean = true;
  readonly #cut = new AbortController();
  readonly #hookTime = new AbortController();
  /** Work that waits for nothing that Node knows of must not let the thread end before its hooks. */
  readonly #stayAlive = setInterval(() => undefined, ASSUMED_DEADLINE_MS);
  #isCleaningUp = false;

  /**
   * @param onOverdue Called if work is unfinished when clean-up is due, and no hook needs it cut.
   * @param isFollowed Whether more clean-up comes after the hooks.
   */
  constructor(
    private readonly stopping: Stopping,
    onOverdue: () => void,
    isFollowed: () => boolean,
  ) {
    const { settings, hooks } = stopping;
    const { delayMs, deadlineMs, cleanupMs, isCleanupReserved } = settings;
    const dueMs = cleanupDueMs(settings);
    after(Math.max(dueMs, delayMs), () => {
      if (this.#isCleaningUp) return;
      if (hooks.length > 0 || isCleanupReserved) this.#cut.abort();
      else onOverdue();
    });
    after(dueMs + cleanupMs - HOOK_NOTICE_MS, () => {
      if (deadlineMs !== undefined || hooks.length > 0 || isFollowed()) this.#hookTime.abort();
    });
  }

  fail(message: string, details = {}): void {
    this.isClean = false;
    this.stopping.log({ level: 'error', message, ...details });
  }

  async finishWork(): Promise<void> {
    const { settings, traffic, tasks } = this.stopping;
    const outOfTime = this.#cut.signal;
    this.stopping.enter('draining');
    traffic.retireConnections();
    // Proxies go on sending new connections until they learn that the pod is stopping.
    if (traffic.isListening) await sleep(settings.delayMs);
    await traffic.drain(settings.idleMs, outOfTime);
    const requests = outOfTime.aborted ? traffic.unfinished || traffic.undelivered : 0;
    if (requests > 0) this.fail('requests were cut at the deadline', { requests });
    traffic.destroyConnections();
    while (tasks.size > 0 && !outOfTime.aborted)
      await Promise.race([Promise.allSettled(tasks), once(outOfTime, 'abort')]);
    if (tasks.size > 0)
      this.fail('background work was not finished at the deadline', { tasks: tasks.size });
  }

  async cleanUp(): Promise<void> {
    const { hooks } = this.stopping;
    this.#isCleaningUp = true;
    this.stopping.enter('cleaning-up');
    for (let hook = hooks.pop(); hook; hook = hooks.pop()) {
      try {
        await hook(this.#hookTime.signal);
      } catch (error) {
        this.fail('a clean-up hook failed', {
          hook: hook.name || undefined,
          error: messageOf(error),
        });
      }
    }
    clearInterval(this.#stayAlive);
  }
}

/** Stops the servers of a worker thread, and returns whether nothing was lost. */
export async function shutDownThread(stopping: Stopping): Promise<boolean> {
  const shutdown = new Shutdown(
    stopping,
    () => undefined,
    () => false,
  );
  await shutdown.finishWork();
  await shutdown.cleanUp();
  return shutdown.isClean;
}

/** Shuts down in the order that loses no request, and then ends the process. */
export async function shutDown(stopping: Stopping, whole: WholeProcess): Promise<void> {
  const { settings, log, traffic, hooks } = stopping;
  const { deadlineMs, cleanupMs } = settings;
  const { workers, threads } = whole;
  const onOverdue = () => {
    log({ level: 'warn', message: 'still waiting for work', requests: traffic.unfinished });
    // Without the runtime they would have run long ago, and they may be what ends the work.
    if (whole.isHandled()) void whole.handOver();
  };
  const shutdown = new Shutdown(stopping, onOverdue, () => whole.isHandled());
  judgeAtExit(shutdown, stopping, whole);
  if (deadlineMs !== undefined)
    after(deadlineMs, () => {
      shutdown.fail('the deadline has passed', { requests: traffic.unfinished });
      workers?.kill();
      process.exit();
    });
  // This thread's hooks run after those of its workers and threads, so they share the time.
  const othersTime = new AbortController();
  after(cleanupDueMs(settings) + cleanupMs / 2, () => {
    if (hooks.length === 0) return;
    workers?.kill();
    othersTime.abort();
  });

  const workersStopped = workers?.stop(whole.isHandled());
  const threadsStopped = whole.stopThreads(othersTime.signal);
  await shutdown.finishWork();
  if ((await workersStopped) === false) shutdown.fail('a worker did not stop cleanly');
  if (!(await threadsStopped)) shutdown.fail('a worker thread did not stop cleanly');
  await shutdown.cleanUp();

  // The application's handlers may end the process by exiting, or by emptying the event loop.
  process.channel?.unref();
  if (whole.isHandled()) threads.release();
  await whole.handOver();
  await outlastLeftovers(shutdown, log, whole);
  process.exit();
}

async function outlastLeftovers(shutdown: Shutdown, log: Log, whole: WholeProcess): Promise<void> {
  // Sockets that have just been destroyed are gone after one turn of the loop.
  await setImmediate();
  const leftovers = whole.leftovers.count();
  if (!leftovers) return;
  log({
    level: 'info',
    message: 'waiting for child processes and other connections',
    ...leftovers,
  });
  for (const child of runningChildren())
    child.on('exit', (code) => {
      if (code !== 0 && !child.killed)
        shutdown.fail('a child process did not end cleanly', { pid: child.pid });
    });
  do {
    if (runningChildren().length > 0) whole.stopDescendants();
    windDownLeftovers();
    await sleep(LEFTOVERS_POLL_MS);
  } while (whole.leftovers.count());
}

/** Whoever ends the process, the last line of the log says whether anything was lost. */
function judgeAtExit(shutdown: Shutdown, stopping: Stopping, whole: WholeProcess): void {
  const { log, traffic, tasks, hooks } = stopping;
  const startedAt = now();
  process.on('exit', (code) => {
    const cut = Object.entries({
      requests: traffic.unfinished || traffic.undelivered,
      tasks: tasks.size,
      workers: whole.workers?.unfinished ?? 0,
      threads: whole.threads.unfinished,
      hooks: hooks.length,
    }).filter(([, count]) => count > 0);
    if (shutdown.isClean && cut.length > 0)
      shutdown.fail('work was cut by an early exit', Object.fromEntries(cut));
    // These may have been idle, so they leave the exit code as the application chose it.
    const leftovers = whole.leftovers.count();
    if (leftovers)
      log({
        level: 'warn',
        message: 'child processes or other connections were left',
        ...leftovers,
      });
    process.exitCode = code || Number(!shutdown.isClean);
    const isClean = shutdown.isClean && !code && !leftovers;
    log({
      level: isClean ? 'info' : 'warn',
      message: 'stopped',
      clean: isClean,
      streamsEnded: traffic.streamsEnded || undefined,
      ms: Math.round(now() - startedAt),
    });
  });
}

/** When clean-up has to begin. With no deadline it is a guess, which a longer delay moves back. */
function cleanupDueMs({ deadlineMs, cleanupMs, delayMs }: Settings): number {
  return deadlineMs === undefined
    ? ASSUMED_DEADLINE_MS - cleanupMs + Math.max(0, delayMs - POD_DELAY_MS)
    : deadlineMs - cleanupMs;
}

function after(milliseconds: number, act: () => void): void {
  setTimeout(act, Math.max(0, milliseconds)).unref();
}
