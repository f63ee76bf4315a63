import { set } from '../../base/change.ts';
import { count } from '../../base/words.ts';
import { LARGEST_INT32 } from '../../kube/objects/portion.ts';
import { claimsOf } from '../../kube/pods/pod.ts';
import { fewestAvailable, type Strategy } from '../../kube/workloads/strategy.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf, scaleMark } from '../wording.ts';
import { limitsFix } from './limits-fix.ts';
import { rolloutStalls } from './rollout-stalls.ts';
import { receivingTraffic } from './traffic.ts';
import { volumeBlocksRollout } from './volume-blocks-rollout.ts';

// A DaemonSet has a pod on every node, so it is checked at the size of the largest cluster.
const MOST_NODES = 5000;

export const rolloutDowntime = defineRule({
  id: 'rollout-downtime',
  operation: 'deploy',
  stake: 'uptime',
  scope: 'serving',
  needs: ['services', 'replicas', 'strategy'],
  severities: ['warning', 'advice'],
  what: 'A workload behind a Service may have no pod at all during a rollout. With one replica that is often a choice, and is only advice.',
  why: 'Recreate stops every old pod before it starts a new one, and so does a `maxUnavailable` as large as the replica count. Requests fail until the first new pod is ready, and for good if it never is.',
  example: `
  kind: Deployment
  spec:
    replicas: 3
-   strategy: {type: Recreate}
+   strategy: {type: RollingUpdate}
  ---
  kind: Service`,
  fix: {
    safety: 'unsafe',
    note: 'In a rolling update two versions run at once, which the application and its data must allow. So there is no fix for one replica with Recreate or no surge.',
  },

  *check({ inventory }) {
    for (const { workload } of receivingTraffic(inventory)) {
      const { strategy } = workload;
      if (!strategy) continue;
      const isRecreate = strategy.type === 'Recreate';
      // On any other kind, `invalid-value` reports Recreate.
      if (isRecreate && workload.kind !== 'Deployment') continue;
      const scale = inventory.scaleOf(workload);
      const floor = workload.controller === 'daemon' ? MOST_NODES : scale.floor;
      if (floor === undefined && !isRecreate) continue;
      const replicas = Math.max(1, floor ?? 1);
      if (fewestAvailable(strategy, replicas) > 0) continue;
      // The pods below a StatefulSet's partition are not replaced, and go on serving.
      if (replicas > 1 && strategy.field.get('rollingUpdate', 'partition').count(0) !== 0) continue;
      const isSingleMember = workload.controller === 'stateful' && replicas === 1;

      const isAtAnyScale =
        !scale.autoscaler || fewestAvailable(strategy, scale.ceiling ?? LARGEST_INT32) === 0;
      const when = isAtAnyScale
        ? 'each rollout'
        : `a rollout that starts at ${count(replicas, 'replica')}`;
      // Whoever keeps a lone pod from ever meeting its successor may have state that two would split.
      const runsAlone =
        replicas === 1 &&
        (!scale.autoscaler || scale.ceiling === 1) &&
        (strategy.type !== 'RollingUpdate' || strategy.maxSurge.amount === 0);
      const cause =
        strategy.type === 'RollingUpdate'
          ? strategy.limitsField.get('maxUnavailable')
          : strategy.field.get('type');
      yield {
        severity: replicas > 1 ? 'warning' : 'advice',
        object: workload.object,
        message: `${nameOf(workload)} has no pod to answer requests during ${when}.`,
        marks:
          cause.isSet && !isSingleMember
            ? [mark(cause, 'stops every old pod before a new one is ready')]
            : [scaleMark(scale)],
        help: isSingleMember
          ? 'run two or more replicas: a StatefulSet stops each pod before it starts its successor'
          : helpFor(workload, strategy, runsAlone),
        fix: isSingleMember || runsAlone ? undefined : fixOf(workload, strategy, replicas),
      };
    }
  },
});

function fixOf({ pod }: Workload, strategy: Strategy, replicas: number): Fix | undefined {
  // Whoever chose Recreate for a pod with a volume had a reason.
  if (claimsOf(pod).length > 0 && (replicas === 1 || strategy.type === 'Recreate'))
    return undefined;
  const avoids = [rolloutStalls, volumeBlocksRollout];
  if (strategy.type !== 'RollingUpdate')
    return {
      summary: 'use RollingUpdate',
      changes: [set(strategy.field.get('type'), 'RollingUpdate')],
      avoids,
    };
  const unavailable = Math.min(1, replicas - 1);
  const mustSurge = unavailable === 0 && strategy.maxSurge.amount === 0;
  return limitsFix(
    strategy,
    { ...(mustSurge && { maxSurge: 1 }), maxUnavailable: unavailable },
    { avoids },
  );
}

function helpFor({ controller, pod }: Workload, strategy: Strategy, runsAlone: boolean): string {
  if (controller === 'stateful') return 'keep maxUnavailable below the number of pods';
  if (controller === 'daemon') return 'keep maxUnavailable below the number of nodes';
  const change =
    strategy.type === 'RollingUpdate'
      ? 'set maxUnavailable below the number of pods, and maxSurge above 0'
      : 'use RollingUpdate, with maxUnavailable below the number of pods';
  if (claimsOf(pod).length > 0) return `${change}, if old and new pods can share its volumes`;
  return runsAlone ? `${change}, if two of its pods may serve at once` : change;
}
