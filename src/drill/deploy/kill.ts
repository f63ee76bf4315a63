import type { Pod } from '../rig/pod.ts';
import { LONGEST_PAUSE_SECONDS } from '../traffic/traffic.ts';

/** How a container stood when its grace period ended. */
export interface Kill {
  /** Whether the server still took connections, if that could be seen. */
  readonly wasListening: boolean | undefined;
  /** Whether new requests still reached it, over connections that it had kept open. */
  readonly wasTakingRequests?: boolean;
  /** The name of the container, if it is not the one that takes the traffic. */
  readonly bystander?: string | undefined;
}

/** Returns the kill that says most: that of a container which takes the traffic, if there is one. */
export function killAmong(pods: readonly Pod[], lagSeconds: number): Kill | undefined {
  const killed = pods
    .flatMap((pod) => pod.containers.map((each, index) => ({ pod, each, isMain: index === 0 })))
    .filter(({ each }) => each.stop?.killedAt !== undefined);
  const chosen = killed.find(({ isMain }) => isMain) ?? killed[0];
  return (
    chosen && {
      wasListening: chosen.each.stop?.wasListening,
      wasTakingRequests: killed.some(
        ({ pod, isMain }) => isMain && tookRequestsToTheEnd(pod, lagSeconds),
      ),
      bystander: chosen.isMain ? undefined : chosen.each.container.name,
    }
  );
}

/**
 * A server that tells its clients to leave still gets one more request from each. So only a request
 * that begins more than one turn later, which is a request and a pause, shows that it told them nothing.
 */
function tookRequestsToTheEnd({ containers, lastRequests }: Pod, lagSeconds: number): boolean {
  const {
    beganAt: deletedAt = 0,
    signalledAt = Infinity,
    killedAt = Infinity,
  } = containers[0]?.stop ?? {};
  const longest = lastRequests.reduce(
    (most, { beganAt, endedAt }) => Math.max(most, endedAt - beganAt),
    0,
  );
  const turn = longest + LONGEST_PAUSE_SECONDS;
  const sentAwayBy = Math.max(signalledAt, deletedAt + lagSeconds) + turn;
  return lastRequests.some(
    ({ beganAt, endedAt }) => beganAt > sentAwayBy && endedAt > killedAt - turn,
  );
}
