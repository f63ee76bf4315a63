import type { LossCause } from '../result.ts';
import { classify } from '../traffic/classify.ts';
import { ProxiedConnection } from '../traffic/proxied-connection.ts';
import type { Destination } from '../traffic/trial.ts';
import type { Pod } from './pod.ts';
import type { Rig } from './rig.ts';

/**
 * Stands for the workload's front. It chooses a pod for each new connection and, unless the front
 * keeps them, drops idle connections to a pod that has left. It runs inside this process.
 * While the drill overloads the service, a 503 or 429 counts as deliberate.
 */
export function proxyTo(
  { endpoints, settings: { front, hasOtherReplicas, latencyMs, log } }: Rig,
  { isOverloaded }: { readonly isOverloaded: boolean },
): Destination<Pod> {
  const keepsSendingTo = (pod: Pod) => front.keepsConnections || endpoints.has(pod);
  return {
    hasOtherReplicas,
    keepsSendingTo,
    dial(keepsAlive) {
      const pod = endpoints.pick(keepsAlive);
      return pod && { target: pod, connection: new ProxiedConnection(pod.connect(), latencyMs) };
    },
    onSilentClose({ target }) {
      if (target.deletedAt !== undefined && keepsSendingTo(target)) log.silentCloses++;
    },
    classify(attempt) {
      const pod = attempt.route?.target;
      const isStopping = pod?.deletedAt !== undefined;
      const cause = pod && causeIn(pod);
      // A new pod that turns requests away before it has served one is not busy: it is not ready.
      const asksToRetry =
        'status' in attempt && attempt.asksToRetry === true && cause !== 'sent-before-ready';
      const mayShed = !isStopping && (isOverloaded || asksToRetry);
      const reply = classify(attempt, { pod: pod?.name, mayShed, cause });
      if (pod && reply.type === 'ok') pod.hasAnswered = true;
      if (pod && isStopping && reply.type === 'ok' && !attempt.isStream)
        pod.lastRequests.push({ beganAt: log.now - attempt.milliseconds / 1000, endedAt: log.now });
      if (pod && isStopping && reply.type === 'lost' && reply.cause === 'refused-before-removal')
        pod.refusedAt ??= log.now;
      return reply;
    },
  };
}

function causeIn({ containers, deletedAt, hasAnswered, readySince }: Pod): LossCause | undefined {
  if (deletedAt !== undefined)
    return containers.some(({ stop }) => stop?.killedAt !== undefined)
      ? 'killed-at-deadline'
      : undefined;
  if (containers.some(({ stop, ending, restarts }) => stop || ending !== undefined || restarts > 0))
    return 'restarted';
  return hasAnswered || readySince === 0 ? undefined : 'sent-before-ready';
}
