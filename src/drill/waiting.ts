import { setTimeout } from 'node:timers/promises';

const POLL_SECONDS = 0.025;

/** Waits. Unlike `setTimeout`, it ends early and without an error if the signal is aborted. */
export async function pause(seconds: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(Math.min(seconds * 1000, 2 ** 31 - 1), undefined, { signal }).catch(
    () => undefined,
  );
}

/**
 * Polls a condition, and returns whether it came true in time.
 * @throws If the signal is aborted.
 */
export async function until(
  isTrue: () => boolean | Promise<boolean>,
  seconds: number,
  signal: AbortSignal,
): Promise<boolean> {
  const end = performance.now() + seconds * 1000;
  while (!(await isTrue())) {
    signal.throwIfAborted();
    if (performance.now() > end) return false;
    await pause(POLL_SECONDS, signal);
  }
  return true;
}

/** Returns whether the work finished in time. */
export async function within(seconds: number, work: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  try {
    return await Promise.race([
      work.then(() => true),
      pause(seconds, timer.signal).then(() => false),
    ]);
  } finally {
    timer.abort();
  }
}

/**
 * Awaits work that cannot be cancelled, such as a request that a hung server holds.
 * @throws If the signal is aborted first.
 */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const settled = new AbortController();
  const aborted = new Promise<never>((_resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason), { signal: settled.signal });
  });
  try {
    return await Promise.race([aborted, work]);
  } finally {
    settled.abort();
  }
}
