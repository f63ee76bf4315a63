// Which nodes Karpenter or the cluster autoscaler cannot remove of its own accord, and why.
import { groupBy } from '../base/collections.ts';
import { formatDuration } from '../base/duration.ts';
import { list } from '../base/words.ts';
import { disruptionOf, isKarpenterPool } from '../inventory/karpenter-pools.ts';
import type { NodePool } from '../inventory/node-set.ts';
import {
  blockingLocalVolumes,
  DO_NOT_DISRUPT,
  isSafeToEvict,
  type NodeRemover,
  optOutOfNode,
  optOutsOfPod,
} from '../kube/disruption/opt-outs.ts';
import { allowedDisruptions } from '../kube/nodes/karpenter-disruption.ts';
import { isControlPlane, type Node } from '../kube/nodes/node.ts';
import { isLeftByDrain } from '../world/drain-node.ts';
import { isActive, type Pod } from '../world/pod.ts';
import { keyOf, referenceTo } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import {
  annotationHolderOf,
  budgetBlocker,
  endsByItself,
  holdsForGood,
  isEvictedByKarpenter,
  isNodeOptedOut,
} from './karpenter-holds.ts';
import type { NodeHold } from './result.ts';

type Hold = Omit<NodeHold, 'autoscaler' | 'nodes'>;

/** Returns what holds each of the nodes, with one entry for all the nodes that one thing holds. */
export function unremovableAmong(world: World, names: readonly string[]): NodeHold[] {
  const chosen = new Set(names);
  const flags = autoscalerFlags(world);
  const holds = world.scene.nodeSet.pools.flatMap((pool) => {
    const autoscaler: NodeRemover = isKarpenterPool(pool) ? 'karpenter' : 'cluster-autoscaler';
    const own = world.nodes.namesIn(pool).filter((name) => chosen.has(name));
    return own.flatMap((name) => {
      const node = world.occupancy.hosts.get(name)?.node;
      if (!node || isControlPlane(node)) return [];
      const pods = [...world.nodes.podsOn(name)].filter(isActive);
      const found =
        autoscaler === 'karpenter'
          ? againstKarpenter(world, pool, node, pods)
          : againstAutoscaler(world, pool, node, pods, flags);
      return found.map((hold) => ({ autoscaler, nodes: [name], ...hold }));
    });
  });
  const alike = groupBy(holds, (each) => `${each.autoscaler} ${keyOf(each)} ${each.reason}`);
  return [...alike.values()].flatMap((same) =>
    same.slice(0, 1).map((first) => ({
      ...first,
      nodes: [...new Set(same.flatMap(({ nodes }) => nodes))],
    })),
  );
}

function holdBy(pod: Pod, cause: Hold['cause'], reason: string, certain = true): Hold {
  // A pod that we placed may really run on another node.
  return {
    ...referenceTo(pod.subject),
    cause,
    reason,
    certain: certain && !pod.owner?.record.isAssumed,
  };
}

function holdByNode({ name }: Node, key: string): Hold {
  const reference = referenceTo({ kind: 'Node', namespace: '', name });
  return { ...reference, cause: 'annotation', reason: `it has ${key}`, certain: true };
}

function budgetHolds(world: World, pod: Pod): Hold[] {
  const blocker = budgetBlocker(world, pod);
  return blocker ? [holdBy(pod, 'budget', blocker.reason)] : [];
}

function againstKarpenter(world: World, pool: NodePool, node: Node, pods: readonly Pod[]): Hold[] {
  const settings = disruptionOf(pool);
  const { graceSeconds, expireSeconds } = settings;
  const isFrozen = (['Drifted', 'Underutilized'] as const).every(
    (reason) => allowedDisruptions(settings, reason, 1).most === 0,
  );
  const frozen: Hold = {
    ...referenceTo({ kind: 'NodePool', namespace: '', name: pool.name }),
    cause: 'pool-budget',
    reason: 'its disruption budget allows no node',
    certain: true,
  };
  const ofNode = [
    ...(isFrozen ? [frozen] : []),
    ...(isNodeOptedOut(node, settings) ? [holdByNode(node, DO_NOT_DISRUPT)] : []),
  ];
  const ofPods = pods.flatMap((pod) => {
    if (holdsForGood(pod)) return holdBy(pod, 'annotation', `its pod has ${DO_NOT_DISRUPT}`);
    return isEvictedByKarpenter(pod) ? budgetHolds(world, pod) : [];
  });
  const withEnd = (holds: readonly Hold[], lead: string, seconds: number | undefined) =>
    holds.map((hold) =>
      seconds === undefined
        ? hold
        : { ...hold, reason: `${hold.reason}; ${lead} ${formatDuration(seconds)}` },
    );
  return [
    ...withEnd(ofNode, 'a node still expires at the age of', expireSeconds),
    ...withEnd(ofPods, 'only drift or expiry takes the node, by force after', graceSeconds),
  ];
}

/** Returns the words of the cluster autoscaler's command, or `undefined` if it is not in the input. */
function autoscalerFlags({ scene }: World): string[] | undefined {
  return scene.inventory.workloads
    .find(({ object }) => object.name.includes('cluster-autoscaler'))
    ?.pod.containers.flatMap(({ field }) =>
      ['command', 'args'].flatMap((key) => field.get(key).texts()),
    );
}

/** The kinds of owner that the cluster autoscaler trusts to replace a pod. */
const REPLICATING = /^(ReplicaSet|ReplicationController|StatefulSet|Job)$/;

/** This follows the rules in the cluster autoscaler's simulator/drainability/rules. */
function againstAutoscaler(
  world: World,
  pool: NodePool,
  node: Node,
  pods: readonly Pod[],
  flags: readonly string[] | undefined,
): Hold[] {
  /** Each of these checks is on unless a flag turns it off, as a provider's own autoscaler may. */
  const unlessOff = (check: string, hold: Hold): Hold[] => {
    const flag = flags?.findLast((word) => word.startsWith(`--skip-nodes-with-${check}`));
    if (flag?.endsWith('=false')) return [];
    const isOn = flags !== undefined && (!flag?.includes('=') || flag.endsWith('=true'));
    return [{ ...hold, certain: hold.certain && isOn }];
  };
  function ownHolds(pod: Pod): Hold[] {
    const field = annotationHolderOf(pod);
    if (isSafeToEvict(field) || endsByItself(pod)) return [];
    const optOut = optOutsOfPod(field, false).find(({ remover }) => remover !== 'karpenter');
    if (optOut) return [holdBy(pod, 'annotation', `its pod has ${optOut.key}: "false"`)];
    if (!pod.owner) return [holdBy(pod, 'bare-pod', 'no controller would replace the pod')];
    const { kind, isAssumed, isOperator } = pod.owner.record;
    const isCustom = isAssumed ? isOperator : !REPLICATING.test(kind);
    const custom = 'its pod belongs to a custom controller';
    const volumes = blockingLocalVolumes(field, pod.requirements.pod.spec);
    const local = `its pod has local storage (${list(volumes)})`;
    const isSystem =
      pod.subject.namespace === 'kube-system' && world.budgets.statesFor(pod).length === 0;
    const system = 'it runs in kube-system with no budget; newer releases evict it after an hour';
    return [
      ...(isCustom
        ? unlessOff('custom-controller-pods', holdBy(pod, 'custom-controller', custom))
        : []),
      ...(isSystem ? unlessOff('system-pods', holdBy(pod, 'system-pod', system, false)) : []),
      ...(volumes.length > 0
        ? unlessOff('local-storage', holdBy(pod, 'local-storage', local))
        : []),
    ];
  }

  const optOut = optOutOfNode(node.field, 'cluster-autoscaler');
  const holds = [
    ...(optOut ? [holdByNode(node, optOut.key)] : []),
    ...pods
      .filter((pod) => !isLeftByDrain(pod))
      .flatMap((pod) => [...ownHolds(pod), ...budgetHolds(world, pod)]),
  ];
  // Where nothing shows an autoscaler, only an annotation meant for one is worth telling.
  const mayRun = flags !== undefined || pool.room > 0 || pool.mayAutoscale;
  return mayRun ? holds : holds.filter(({ cause }) => cause === 'annotation');
}
