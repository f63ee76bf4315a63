import { connect } from 'node:net';
import type { LossCause } from '../result.ts';
import { classify } from '../traffic/classify.ts';
import { ProxiedConnection } from '../traffic/proxied-connection.ts';
import type { Destination } from '../traffic/traffic.ts';
import type { Pod } from './pod.ts';
import type { Rig } from './rig.ts';

/**
 * Like kube-proxy, chooses a pod for each new connection and never touches an open one. It runs
 * inside this process and listens on no port.
 * @param isOverloaded Whether the drill overloads the service, so that a 503 or 429 is deliberate.
 */
export function proxyTo(
  { endpoints, settings: { latencyMs, log } }: Rig,
  isOverloaded: boolean,
): Destination<Pod> {
  return {
    dial(keepsAlive) {
      const pod = endpoints.pick(keepsAlive);
      return (
        pod && {
          target: pod,
          connection: new ProxiedConnection(
            connect({ host: '127.0.0.1', port: pod.port }),
            latencyMs,
          ),
        }
      );
    },
    onSilentClose({ target }) {
      if (target.deletedAt !== undefined) log.silentCloses++;
    },
    classify(attempt) {
      const pod = attempt.route?.target;
      const isStopping = pod?.deletedAt !== undefined;
      const cause = pod && causeIn(pod);
      // A new pod that turns requests away before it has served one is not busy: it is not ready.
      const asksToRetry =
        'status' in attempt && attempt.asksToRetry && cause !== 'sent-before-ready';
      const mayShed = !isStopping && (isOverloaded || asksToRetry);
      const reply = classify(attempt, { pod: pod?.name, mayShed, cause });
      if (pod && reply.type === 'ok') pod.hasAnswered = true;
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
