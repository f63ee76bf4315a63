import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Workers } from './cluster.ts';
import { type Log, messageOf } from './log.ts';
import type { Settings } from './options.ts';
import type { Traffic } from './traffic.ts';
import { now, type Phase } from './vitals.ts';

export type Hook = (outOfTime: AbortSignal) => unknown;

/** How long before the deadline a hook is told to give up. */
const HOOK_NOTICE_MS = 50;

/** Everything that a shutdown has to stop. */
export interface Stopping {
  readonly settings: Settings;
  readonly log: Log;
  readonly traffic: Traffic;
  readonly workers: Workers | undefined;
  readonly tasks: ReadonlySet<Promise<unknown>>;
  /** The clean-up hooks, in the order in which they were added. */
  readonly hooks: Hook[];
  enter(phase: Phase): void;
  /** Lets the application's own signal handlers run, and resolves if they leave the exit to us. */
  handOver(): Promise<void>;
}

/** Shuts down in the order that loses no request, and then ends the process. */
export async function shutDown(stopping: Stopping): Promise<void> {
  const { settings, log, traffic, workers, tasks, hooks } = stopping;
  const { delayMs, idleMs, deadlineMs, cleanupMs } = settings;
  const startedAt = now();
  let isClean = true;
  const fail = (message: string, details = {}) => {
    isClean = false;
    log({ level: 'error', message, ...details });
  };
  process.on('exit', (code) => {
    if (isClean && traffic.unfinished > 0)
      fail('requests were cut by an early exit', { requests: traffic.unfinished });
    process.exitCode = code || Number(!isClean);
    isClean &&= !code;
    log({
      level: isClean ? 'info' : 'warn',
      message: 'stopped',
      clean: isClean,
      ms: Math.round(now() - startedAt),
    });
  });
  const deadline = setTimeout(() => {
    fail('the deadline has passed');
    process.exit();
  }, deadlineMs);
  const drainTime = AbortSignal.timeout(deadlineMs - cleanupMs);
  const hookMs = Math.max(0, deadlineMs - HOOK_NOTICE_MS);
  const hookTime = AbortSignal.timeout(hookMs);

  stopping.enter('draining');
  traffic.retireConnections();
  // The primary's hooks run after those of its workers, so they share the time.
  const workersStopped = workers?.stop(hooks.length > 0 ? deadlineMs - cleanupMs / 2 : hookMs);
  // Proxies go on sending new connections until they learn that the pod is stopping.
  if (traffic.isListening) await sleep(delayMs);
  await traffic.drain(idleMs, drainTime);
  if (traffic.unfinished > 0)
    fail('requests were cut at the deadline', { requests: traffic.unfinished });
  traffic.finish();
  while (tasks.size > 0 && !drainTime.aborted)
    await Promise.race([Promise.allSettled(tasks), once(drainTime, 'abort')]);
  if (tasks.size > 0)
    fail('background work was not finished at the deadline', { tasks: tasks.size });
  if ((await workersStopped) === false) fail('a worker did not stop cleanly');

  stopping.enter('cleaning-up');
  for (let hook = hooks.pop(); hook; hook = hooks.pop()) {
    try {
      await hook(hookTime);
    } catch (error) {
      fail('a clean-up hook failed', { hook: hook.name || undefined, error: messageOf(error) });
    }
  }

  // The application's handlers may end the process by exiting, or by emptying the event loop.
  deadline.unref();
  process.channel?.unref();
  await stopping.handOver();
  process.exit();
}
