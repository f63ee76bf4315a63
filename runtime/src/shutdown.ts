import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Workers } from './cluster.ts';
import { type Log, messageOf } from './log.ts';
import type { Settings } from './options.ts';
import type { Traffic } from './traffic.ts';
import { now, type Phase } from './vitals.ts';

export type Hook = (outOfTime: AbortSignal) => unknown;

/** What there is to stop. */
export interface Stopping {
  readonly settings: Settings;
  readonly log: Log;
  readonly traffic: Traffic;
  readonly workers: Workers | undefined;
  readonly tasks: ReadonlySet<Promise<unknown>>;
  /** In the order in which they were added. */
  readonly hooks: Hook[];
  enter(phase: Phase): void;
  /** Lets the application's own signal handlers run, and says whether it has any. */
  handOver(): boolean;
}

/** The steps that lose no request, in their order. It ends the process. */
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
    process.exitCode = isClean ? code : 1;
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
  const [drainTime, hookTime] = [
    AbortSignal.timeout(deadlineMs - cleanupMs),
    AbortSignal.timeout(Math.max(0, deadlineMs - 50)),
  ];

  stopping.enter('draining');
  traffic.retireConnections();
  const workersStopped = workers?.stop();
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

  // Its own handlers end the process in their own way: by exiting, or by leaving it nothing to do.
  if (!stopping.handOver()) process.exit();
  deadline.unref();
  process.channel?.unref();
}
