import { type Conclusion, conclusionOfFailedTrial, requestsLost } from '../conclusion.ts';
import { DEPLOY_LOAD, type TrafficProtocol } from '../limits.ts';
import type { Log } from '../log.ts';
import type { Load } from '../traffic/load.ts';
import { LONGEST_PAUSE_SECONDS, Traffic } from '../traffic/traffic.ts';
import { type Destination, tryProtocols } from '../traffic/trial.ts';
import { pause, unlessAborted } from '../waiting.ts';

/** Unless a rate is given, more clients send more, so that their pauses stay short. */
const LEAST_RATE_PER_CLIENT = 4;

interface RolloutSteps {
  readonly log: Log;
  readonly signal: AbortSignal;
  /** Runs after the trial request, just before the log's clock starts. */
  readonly prepare: () => void | Promise<void>;
  readonly roll: () => Promise<void>;
}

type Rolled =
  /** The trial request failed, and nothing was rolled. */
  | { readonly failure: Conclusion }
  | { readonly protocol: TrafficProtocol; readonly longestSeconds: number };

/** Sends traffic from before a rollout begins until after it has ended, in the rig or on a cluster. */
export async function rollUnderTraffic<Target>(
  { protocols, request, concurrency = DEPLOY_LOAD.concurrency, rate }: Load,
  destination: Destination<Target>,
  { log, signal, prepare, roll }: RolloutSteps,
): Promise<Rolled> {
  const trial = await tryProtocols(protocols, request, destination, signal);
  await prepare();
  log.begin('rolling');
  const failure = conclusionOfFailedTrial(trial, request, log);
  if (failure) return { failure };

  const usualRate = Math.max(DEPLOY_LOAD.rate, concurrency * LEAST_RATE_PER_CLIENT);
  const pace = { rate: rate ?? usualRate, isUneven: true };
  const traffic = new Traffic(trial.protocol, request, destination, pace, log);
  const requestSeconds = trial.attempt.milliseconds / 1000;
  try {
    traffic.growTo(concurrency, requestSeconds);
    await pause(Math.max(LONGEST_PAUSE_SECONDS, requestSeconds), signal);
    signal.throwIfAborted();
    if (log.requests.lost > 0)
      log.notes.add(
        `It lost ${requestsLost(log)} before the rollout began, so not every loss is the rollout's.`,
      );
    await roll();
    await pause(LONGEST_PAUSE_SECONDS, signal);
    await unlessAborted(traffic.stop(), signal);
  } finally {
    // An open connection would keep the process alive until it timed out.
    traffic.abandon();
  }
  // The trial may have met a cold server, so it counts only if nothing else was answered.
  const longestMs = log.replies.reduce(
    (longest, reply) => (reply.type === 'ok' ? Math.max(longest, reply.milliseconds) : longest),
    0,
  );
  return { protocol: trial.protocol.name, longestSeconds: longestMs / 1000 || requestSeconds };
}
