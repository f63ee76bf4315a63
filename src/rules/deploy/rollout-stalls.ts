import { count } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { HOSTNAME_LABEL, requiredTerms, termSelects } from '../../kube/pods/pod-affinity.ts';
import { hostPortsOf } from '../../kube/pods/pod.ts';
import { type RollingStrategy, rolloutLimits } from '../../kube/workloads/strategy.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import {
  explainNoRoom,
  nodeSetMark,
  type Placement,
  placementOf,
  untilGrown,
} from '../placement.ts';
import { defineRule, mark, type Mark, type Report } from '../rule.ts';
import { nameOf, quotaMark } from '../wording.ts';
import { hostNetworkStall } from './host-network-stall.ts';
import { limitsFix } from './limits-fix.ts';
import { whyNoSurgeRoom } from './surge-room.ts';

export const rolloutStalls = defineRule({
  id: 'rollout-stalls',
  operation: 'deploy',
  stake: 'operation',
  scope: 'long-running',
  needs: ['replicas', 'strategy', 'placement', 'resources', 'nodes', 'resourcequotas'],
  severities: ['error', 'warning'],
  what: 'A rollout must start a new pod before it stops an old one, and the new pod has nowhere to go. It is an error where the nodes or a quota show it, or for a surging DaemonSet whose pods cannot share a node. It is a warning where the pods repel each other or take a host port and the nodes are not known, where a pool can add a node, for a full quota that only slows the rollout, and for a quota that holds only part of the second set of pods that a blue-green or canary release starts. It is also one for pods that listen with `hostNetwork` and declare no port.',
  why: 'The default `maxUnavailable` of 25% rounds down to 0 for up to three replicas. The new pod stays Pending, the old ones keep serving, and after ten minutes the Deployment reports ProgressDeadlineExceeded without rolling back.',
  example: `
  kind: Deployment
  spec:
    replicas: 3
+   strategy:
+     rollingUpdate: {maxUnavailable: 1}
    template:
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app: web}`,
  fix: {
    safety: 'unsafe',
    note: 'With `maxUnavailable: 1` the workload runs one pod short during a rollout, which for one replica is downtime.',
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      // A hook is created anew, and a StatefulSet waits for each old pod to go: neither needs room.
      if (workload.hook || workload.controller === 'stateful') continue;
      const { strategy } = workload;
      if (strategy?.type !== 'RollingUpdate' || !inventory.hasPods(workload)) continue;
      const stall =
        workload.controller === 'daemon'
          ? daemonSetStall(workload, strategy, inventory)
          : replicaStall(workload, strategy, inventory);
      const found =
        stall ??
        (workload.pod.spec.valueAt('hostNetwork') === true && !conflictOf(workload, inventory)
          ? hostNetworkStall(workload, strategy, inventory)
          : undefined);
      if (found) yield { object: workload.object, ...found };
    }
  },
});

type Stall = Omit<Report, 'object'>;

function daemonSetStall(
  workload: Workload,
  strategy: RollingStrategy,
  inventory: Inventory,
): Stall | undefined {
  // With maxUnavailable above 0 as well, the object is refused and never rolls.
  if (strategy.maxSurge.amount === 0 || strategy.maxUnavailable.amount > 0) return undefined;
  const conflict = conflictOf(workload, inventory);
  if (!conflict) return undefined;
  return {
    severity: 'error',
    message: `A rollout of ${nameOf(workload)} will never finish.`,
    marks: [
      mark(
        strategy.field.get('rollingUpdate', 'maxSurge'),
        'starts the new pod beside the old one',
      ),
      conflict.mark,
    ],
    detail:
      'The old pod goes only once the new one is available on the same node, which cannot hold both.',
    help: 'set maxSurge: 0 and maxUnavailable: 1',
    fix: limitsFix(
      strategy,
      { maxSurge: 0, maxUnavailable: 1 },
      { effect: 'Each node is then without its pod for a moment during a rollout.' },
    ),
  };
}

function replicaStall(
  workload: Workload,
  strategy: RollingStrategy,
  inventory: Inventory,
): Stall | undefined {
  const { floor } = inventory.scaleOf(workload);
  if (floor === undefined) return undefined;
  // A live workload is rolled at the size that it has now.
  const replicas = Math.max(1, (workload.object.isLive ? workload.replicas : undefined) ?? floor);
  const { unavailable } = rolloutLimits(strategy, replicas);
  const extraPods = strategy.startsSecondSet ? replicas : 1;
  const room = inventory.capacity.roomFor(workload.pod);
  const placement = unavailable === 0 ? placementOf(inventory) : undefined;
  const conflict = conflictOf(workload, inventory);
  if (!room && !placement && !conflict) return undefined;

  const [waits, makeWay] = strategy.ignoresLimits
    ? [
        `With this strategy, no old pod stops until ${extraPods > 1 ? `${extraPods} new ones are` : 'a new one is'} ready.`,
        strategy.describeChange?.('maxUnavailable: 1') ?? 'set maxUnavailable: 1',
      ]
    : [
        `With ${count(replicas, 'replica')}, maxUnavailable comes to 0, so no old pod stops until a new one is ready.`,
        'set maxUnavailable: 1',
      ];
  const limitMark = mark(
    strategy.limitsField.get('maxUnavailable'),
    `lets ${count(unavailable, 'pod')} be unavailable`,
  );
  const strategyMarks = strategy.field.isSet ? [limitMark] : [];
  const fix = unavailable === 0 ? limitsFix(strategy, { maxUnavailable: 1 }) : undefined;

  if (room?.pods === 0) {
    const quota = `${nameOf(room.limit.quota)} has no ${room.limit.name} left for one more pod`;
    return {
      severity: unavailable === 0 ? 'error' : 'warning',
      message: `A rollout of ${nameOf(workload)} will ${unavailable === 0 ? 'never start' : 'crawl'}: ${quota}.`,
      marks: [quotaMark(room), ...strategyMarks],
      detail:
        unavailable === 0
          ? waits
          : 'Each new pod is refused until an old one is gone, and the controller waits longer after each refusal.',
      help: `raise the quota by at least ${count(extraPods, 'pod')}${unavailable === 0 ? `, or ${makeWay}` : ''}`,
      fix,
    };
  }
  if (room && room.pods < extraPods) {
    return {
      severity: 'warning',
      message: `A rollout of ${nameOf(workload)} can stall: ${nameOf(room.limit.quota)} has ${room.limit.name} left for only ${room.pods} of its ${extraPods} new pods.`,
      marks: [quotaMark(room), ...strategyMarks],
      detail: waits,
      help: `raise the quota by at least ${count(extraPods - room.pods, 'pod')}, or ${makeWay}`,
    };
  }

  if (unavailable > 0) return undefined;
  const noRoom = placement && whyNoSurgeRoom(placement, workload);
  if (noRoom && !noRoom.growingPool?.isSizeAssumed) {
    const { growingPool: pool, isCertain } = noRoom;
    const outcome = pool
      ? `will wait ${untilGrown(pool)}`
      : `${isCertain ? 'will' : 'may'} stall: no node takes the new pod`;
    return {
      severity: isCertain && !pool ? 'error' : 'warning',
      message: `A rollout of ${nameOf(workload)} ${outcome}.`,
      marks: [noRoom.mark, ...strategyMarks, ...nodeSetMark(placement.scene.nodeSet)],
      detail: `${waits} ${explainNoRoom(noRoom)}`,
      help: `${makeWay}, so that an old pod makes way for the new one`,
      fix,
    };
  }

  if (!conflict || (placement && hasCountedNodes(workload, placement))) return undefined;
  return {
    severity: 'warning',
    message: `A rollout of ${nameOf(workload)} will stall unless it can use at least ${replicas + extraPods} ${conflict.domains}.`,
    marks: [conflict.mark, ...strategyMarks],
    detail: waits,
    help: `${makeWay}, so that an old pod makes way for the new one`,
    fix,
  };
}

/** Whether the workload's nodes were counted. Karpenter's are not, nor an unsized pool's. */
function hasCountedNodes(workload: Workload, placement: Placement): boolean {
  const { nodeSet } = placement.scene;
  const used = new Set(placement.podsOf(workload).map(({ node }) => node));
  const counted = nodeSet.pools.filter(({ isSizeAssumed }) => !isSizeAssumed);
  return nodeSet.isReal || counted.some(({ nodes }) => nodes.some(({ name }) => used.has(name)));
}

/** Finds the anti-affinity term or host port that keeps a new pod away from an old one. */
function conflictOf(
  { pod }: Workload,
  inventory: Inventory,
): { mark: Mark; domains: string } | undefined {
  const term = requiredTerms(pod, 'podAntiAffinity').find((each) =>
    termSelects(each, pod, inventory.namespaceLabels(pod.namespace)),
  );
  if (term) {
    const domains = term.topologyKey === HOSTNAME_LABEL ? 'nodes' : `values of ${term.topologyKey}`;
    return { mark: mark(term.field, 'its old pods repel its new ones'), domains };
  }
  const [port] = hostPortsOf(pod);
  if (!port) return undefined;
  const label = `only one pod on a node can take port ${port.port}`;
  return { mark: mark(port.field, label), domains: 'nodes' };
}
