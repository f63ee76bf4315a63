import type { DrillResult } from '../result.ts';
import type { Pod } from '../rig/pod.ts';
import type { Stop } from '../rig/supervised-container.ts';

/** How one pod stopped. Its first container is the one that took the traffic. */
export interface StoppedPod extends Pick<Pod, 'refusedAt' | 'lastRequests'> {
  readonly containers: readonly { readonly stop: Stop | undefined }[];
}

export interface TimingConditions {
  readonly lagSeconds: number;
  readonly longestRequestSeconds: number;
  /** Whether the pods that were killed had been finishing requests, so that more time would help. */
  readonly wasKilledAtWork: boolean;
  /** Whether the front sends no more requests once the lag is over, even on open connections. */
  readonly leavesPodAlone: boolean;
}

export type Timings = NonNullable<DrillResult['enough']>;

const SPARE_SECONDS = { preStop: 1, request: 0.5, grace: 2 };

/** Returns a preStop sleep and a grace period that suffice for these pods, whenever a request comes. */
export function recommendedTimings(
  pods: readonly StoppedPod[],
  conditions: TimingConditions,
): Timings {
  const preStopSeconds = Math.max(0, ...pods.map((pod) => preStopFor(pod, conditions)));
  const stops = pods.flatMap(({ containers }) => containers.flatMap(({ stop }) => stop ?? []));
  if (stops.some(({ killedAt }) => killedAt !== undefined) && !conditions.wasKilledAtWork)
    return { preStopSeconds };
  const stopping = Math.max(0, ...pods.map((pod) => secondsToStop(pod, conditions)));
  const lastRequestEnds = conditions.lagSeconds + conditions.longestRequestSeconds;
  return {
    preStopSeconds,
    graceSeconds:
      Math.ceil(Math.max(preStopSeconds + stopping, lastRequestEnds)) + SPARE_SECONDS.grace,
  };
}

/**
 * The stop that was seen may have met only short requests, or the ends of long ones. At worst the
 * longest one begins at the last moment at which the server takes any, and its clean-up follows.
 */
function secondsToStop(
  { containers, lastRequests }: StoppedPod,
  conditions: TimingConditions,
): number {
  return Math.max(
    0,
    ...containers.flatMap(({ stop }) => {
      if (!stop) return [];
      const { beganAt, signalledAt = beganAt, exitedAt = signalledAt, killedAt } = stop;
      const lastOf = (key: 'beganAt' | 'endedAt') =>
        lastRequests.reduce((last, request) => Math.max(last, request[key]), signalledAt);
      const cleanUp = killedAt === undefined ? Math.max(0, exitedAt - lastOf('endedAt')) : 0;
      return lastOf('beganAt') - signalledAt + conditions.longestRequestSeconds + cleanUp;
    }),
  );
}

/**
 * A server that accepted connections until its endpoint was removed needs no more delay than it
 * had. Any other must also sleep for the rest of the lag. Behind a front that leaves it alone, a
 * server that was not seen to finish a request after its signal must sleep until the last has ended.
 */
function preStopFor(
  { containers: [main], refusedAt = Infinity, lastRequests }: StoppedPod,
  { lagSeconds, longestRequestSeconds, leavesPodAlone }: TimingConditions,
): number {
  if (!main?.stop) return 0;
  const { beganAt, signalledAt = beganAt, exitedAt = Infinity } = main.stop;
  const wholeLag = Math.ceil(lagSeconds) + SPARE_SECONDS.preStop;
  const finishesRequests = lastRequests.some(
    ({ endedAt }) => endedAt > signalledAt + SPARE_SECONDS.request,
  );
  if (leavesPodAlone && !finishesRequests && main.stop.killedAt === undefined)
    return Math.max(
      wholeLag,
      Math.ceil(lagSeconds + longestRequestSeconds + SPARE_SECONDS.request),
    );
  // An exit before the endpoint has gone counts even if no request happened to meet it.
  const closedAt = Math.min(refusedAt, exitedAt < beganAt + lagSeconds ? exitedAt : Infinity);
  const slept = Math.round(signalledAt - beganAt);
  if (closedAt === Infinity) return Math.min(slept, wholeLag);
  const uncovered = Math.max(0, lagSeconds - (closedAt - signalledAt));
  return Math.min(Math.ceil(uncovered) + SPARE_SECONDS.preStop, wholeLag);
}
