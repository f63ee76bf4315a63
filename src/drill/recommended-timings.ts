import type { DrillResult } from './result.ts';
import type { Stop } from './rig/supervised-container.ts';

/** How one pod stopped. Its first container is the one that took the traffic. */
export interface Stopped {
  readonly containers: readonly { readonly stop: Stop | undefined }[];
  readonly refusedAt: number | undefined;
}

const SPARE_SECONDS = { preStop: 1, grace: 2 };

/** Returns the preStop sleep and grace period that would have sufficed for all these pods. */
export function recommendedTimings(
  pods: readonly Stopped[],
  lagSeconds: number,
): NonNullable<DrillResult['enough']> {
  const preStopSeconds = Math.max(0, ...pods.map((pod) => preStopFor(pod, lagSeconds)));
  const stops = pods.flatMap(({ containers }) => containers.flatMap(({ stop }) => stop ?? []));
  if (stops.some(({ killedAt }) => killedAt !== undefined)) return { preStopSeconds };
  const stopping = Math.max(
    0,
    ...stops.map(
      ({ beganAt, signalledAt = beganAt, exitedAt = signalledAt }) => exitedAt - signalledAt,
    ),
  );
  return {
    preStopSeconds,
    graceSeconds: preStopSeconds + Math.ceil(stopping) + SPARE_SECONDS.grace,
  };
}

/**
 * A server that accepted connections until its endpoint was removed needs no more delay than it
 * had. Any other must also sleep for the rest of the lag.
 */
function preStopFor(
  { containers: [main], refusedAt = Infinity }: Stopped,
  lagSeconds: number,
): number {
  if (!main?.stop) return 0;
  const { beganAt, signalledAt = beganAt, exitedAt = Infinity } = main.stop;
  const wholeLag = Math.ceil(lagSeconds) + SPARE_SECONDS.preStop;
  // An exit before the endpoint has gone counts even if no request happened to meet it.
  const closedAt = Math.min(refusedAt, exitedAt < beganAt + lagSeconds ? exitedAt : Infinity);
  if (closedAt === Infinity) return Math.min(Math.round(signalledAt - beganAt), wholeLag);
  const uncovered = Math.max(0, lagSeconds - (closedAt - signalledAt));
  return Math.min(Math.ceil(uncovered) + SPARE_SECONDS.preStop, wholeLag);
}
