import { DEPLOY_LOAD } from './limits.ts';
import type { Log } from './log.ts';
import type { Load } from './options.ts';
import { type Conclusion, noGoodReply, requestsLost } from './outcome.ts';
import { type Destination, LONGEST_PAUSE_SECONDS, Traffic } from './traffic/traffic.ts';
import { pause, unlessAborted } from './waiting.ts';

/** Unless a rate is given, more clients send more, so that their pauses stay short. */
const LEAST_RATE_PER_CLIENT = 4;

interface RolloutSteps {
  readonly log: Log;
  readonly signal: AbortSignal;
  /** Runs after the trial request, just before the log's clock starts. */
  readonly prepare: () => void | Promise<void>;
  readonly roll: () => Promise<void>;
}

/**
 * Sends traffic from before a rollout begins until after it has ended, in the rig or on a cluster.
 * @returns A failure, with nothing rolled, if the trial request fails. Otherwise `undefined`.
 */
export async function rollUnderTraffic<Target>(
  { request, concurrency = DEPLOY_LOAD.concurrency, rate }: Load,
  destination: Destination<Target>,
  { log, signal, prepare, roll }: RolloutSteps,
): Promise<Conclusion | undefined> {
  const usualRate = Math.max(DEPLOY_LOAD.rate, concurrency * LEAST_RATE_PER_CLIENT);
  const pace = { rate: rate ?? usualRate, isUneven: true };
  const traffic = new Traffic(request, destination, pace, log);
  try {
    const first = await unlessAborted(traffic.tryOnce(), signal);
    await prepare();
    log.begin('rolling');
    if (first.type !== 'ok') return noGoodReply(first, request, log);
    traffic.growTo(concurrency);
    await pause(LONGEST_PAUSE_SECONDS, signal);
    signal.throwIfAborted();
    if (log.requests.lost > 0)
      log.notes.add(
        `It lost ${requestsLost(log)} before the rollout began, so not every loss is the rollout's.`,
      );
    await roll();
    await pause(LONGEST_PAUSE_SECONDS, signal);
    await unlessAborted(traffic.stop(), signal);
    return undefined;
  } finally {
    // An open connection would keep the process alive until it timed out.
    traffic.abandon();
  }
}
