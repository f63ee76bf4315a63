// Replaces a pool's nodes as Karpenter does when they have drifted (pkg/controllers/disruption).
import { formatDuration } from '../base/duration.ts';
import { disruptionOf, waitsForPods } from '../inventory/karpenter-pools.ts';
import { type NodePool, withoutTransientState } from '../inventory/node-set.ts';
import { DO_NOT_DISRUPT, secondsUndisrupted } from '../kube/disruption/opt-outs.ts';
import { allowedDisruptions } from '../kube/nodes/karpenter-disruption.ts';
import type { Host } from '../kube/scheduling/occupancy.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import { draining, isLeftByDrain } from '../world/drain-node.ts';
import { poolThatWouldTake } from '../world/node-autoscaler.ts';
import { isActive, type Pod } from '../world/pod.ts';
import { strandedByDrain } from '../world/room.ts';
import { explainObstacles, remedyFor } from '../world/scheduling-report.ts';
import { type Task, Tasks } from '../world/tasks.ts';
import { type Blocker, referenceTo, titleOfWorkload, type Trouble } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import {
  annotationHolderOf,
  budgetBlocker,
  endsByItself,
  hasDoNotDisrupt,
  holdsForGood,
  isEvictedByKarpenter,
  isNodeOptedOut,
  optOutBlocker,
  refusalBeforehand,
} from './karpenter-holds.ts';
import { exposedTogether, nodesToReplace, type Roll, type Timeout } from './roll-pool.ts';
import { oneForEachWorkload } from './wording.ts';

const POLL_SECONDS = 10;

export function driftPool(world: World, pool: NodePool, target: KubeVersion): Roll {
  const { clock, journal, nodes } = world;
  const settings = disruptionOf(pool);
  const { graceSeconds: limitSeconds = Infinity } = settings;
  const { old } = nodesToReplace(world, pool);
  const { most: atOnce, least } = allowedDisruptions(settings, 'Drifted', old.length);
  const exposed = exposedTogether(world, old, atOnce);
  const delays = oneForEachWorkload(
    old.flatMap(({ residents }) => [...residents].flatMap(delayBy)),
  );
  const reference = referenceTo({ kind: 'NodePool', namespace: '', name: pool.name || 'nodes' });
  const tasks = new Tasks(world);
  const waiting = new Set(old);
  const timeouts: Timeout[] = [];
  const slow: string[] = [];
  const held: Blocker[] = [];
  let [underWay, stuck, replaced] = [0, 0, 0];

  const podsMatter = waitsForPods(pool);
  const isHeldBy = (pod: Pod) =>
    holdsForGood(pod) || (isEvictedByKarpenter(pod) && refusalBeforehand(world, pod) !== undefined);
  const isCandidate = (host: Host<Pod>) =>
    !isNodeOptedOut(host.node, settings) &&
    !(podsMatter && [...host.residents].some(isHeldBy)) &&
    podsWithNoNode(world, pool, host).length === 0;

  function whyHeld(host: Host<Pod>): Blocker[] {
    const { node, residents } = host;
    if (isNodeOptedOut(node, settings)) {
      const own = referenceTo({ kind: 'Node', namespace: '', name: node.name });
      const holder = node.described ? reference : own;
      const reason = `the node has ${DO_NOT_DISRUPT}`;
      const help = { target: titleOfWorkload(holder), remedy: `remove ${DO_NOT_DISRUPT}` };
      return [{ ...holder, nodes: [node.name], reason, help }];
    }
    const holding = podsMatter ? [...residents].filter(isHeldBy) : [];
    if (holding.length === 0) return podsWithNoNode(world, pool, host);
    return holding.map(
      (pod) => (!holdsForGood(pod) && budgetBlocker(world, pod)) || optOutBlocker(pod),
    );
  }

  function* replace(host: Host<Pod>): Task {
    const { name } = host.node;
    if ([...host.residents].some((pod) => !isLeftByDrain(pod))) {
      const template = { ...withoutTransientState(host.node), version: target };
      const successor = nodes.add(pool, template, `in place of ${name}`);
      yield clock.now + nodes.secondsUntilReady(successor.name);
    }
    const deadline = clock.now + limitSeconds;
    journal.noteNode('drain', name, `${name} is being drained`, 'terminating');
    const skips = (pod: Pod) => !isEvictedByKarpenter(pod);
    const drained = yield* draining(world, name, { deadline, skips });
    // Karpenter taints a node and does not cordon it, so a pod that tolerates a cordon does not come back.
    nodes.drained.delete(name);
    const staying = [...host.residents].filter(holdsForGood);
    const blocked = [
      ...drained.blocked.filter(({ budgets }) => budgets),
      ...staying.map(optOutBlocker),
    ];
    if (blocked.length > 0) {
      journal.noteNode('blocked', name, `${name} cannot be emptied`, 'blocked');
      if (deadline === Infinity) {
        held.push(...blocked);
        stuck++;
        return;
      }
      yield deadline;
      const limit = formatDuration(limitSeconds);
      journal.noteNode('timeout', name, `${name} still has pods after ${limit}`);
      timeouts.push({ node: name, atSeconds: clock.now, blocked });
    } else if (clock.now > deadline) slow.push(name);
    nodes.remove(host);
    underWay--;
    replaced++;
  }

  function* chooseNodes(): Task {
    const since = clock.now;
    while (waiting.size > 0) {
      const before = underWay;
      for (const host of underWay < atOnce ? [...waiting] : []) {
        if (underWay === atOnce) break;
        waiting.delete(host);
        if (isCandidate(host)) {
          underWay++;
          nodes.cordon(host);
          tasks.add(replace(host));
          // A node that was passed over goes to the end, so that it is not looked at every time.
        } else waiting.add(host);
      }
      const mayChange = yield { since, everySeconds: POLL_SECONDS, wasIdle: underWay === before };
      if (!mayChange && underWay === stuck) return;
    }
  }

  const beganAt = clock.now;
  tasks.add(chooseNodes());
  tasks.run();
  for (const { node } of waiting) journal.noteKept(node.name, beganAt);
  if (atOnce === 0 && old.length > 0)
    held.push({
      ...reference,
      isInevitable: true,
      nodes: old.map(({ node }) => node.name),
      reason: 'its disruption budget allows no node to be replaced for drift',
      help: {
        target: titleOfWorkload(reference),
        remedy: 'let its budgets allow at least one node for the reason Drifted',
      },
    });
  const doubts = [
    least === 0 &&
      atOnce > 0 &&
      'may stop the upgrade for a time: a scheduled budget allows no node',
    settings.isPartlyUnknown &&
      old.length > 0 &&
      'may act otherwise: a budget or its grace period is a placeholder or not valid',
  ].flatMap((reason) => (reason ? { ...reference, reason } : []));
  return {
    pool,
    provider: 'karpenter',
    surge: atOnce,
    atOnce,
    limitSeconds,
    timeouts,
    slow,
    nodes: old.length,
    heldBack: [],
    exposed,
    drift: {
      kept: old.length - replaced,
      held: [
        ...held,
        ...[...waiting].flatMap(whyHeld).map((each) => ({ ...each, isInevitable: !each.budgets })),
      ],
      doubts,
      delays,
    },
  };
}

/** Describes an opt-out that ends by itself, which only makes the upgrade wait. */
function delayBy(pod: Pod): Trouble[] {
  const seconds = secondsUndisrupted(annotationHolderOf(pod));
  const end = seconds
    ? `it has run for ${formatDuration(seconds)}`
    : hasDoNotDisrupt(pod) && endsByItself(pod) && 'it ends';
  const reason = `may delay the upgrade: ${DO_NOT_DISRUPT} keeps a pod's node until ${end}`;
  return end ? [{ ...referenceTo(pod.subject), reason }] : [];
}

/** Finds the pods that neither a new node nor another would take. Karpenter leaves their node alone. */
function podsWithNoNode(world: World, pool: NodePool, host: Host<Pod>): Blocker[] {
  const { occupancy } = world;
  const moving = [...host.residents].filter((pod) => isActive(pod) && !isLeftByDrain(pod));
  const successor = [{ ...pool, templates: [withoutTransientState(host.node)] }];
  for (const pod of moving) occupancy.remove(pod, host);
  const unfit = new Set(
    moving.filter(({ requirements }) => !poolThatWouldTake(requirements, successor, occupancy)),
  );
  for (const pod of moving) occupancy.add(pod, host);
  if (unfit.size === 0) return [];
  return [...strandedByDrain(world, host, 0)]
    .filter(([pod, { growingPool }]) => unfit.has(pod) && !growingPool)
    .map(([pod, { obstacles }]) => {
      const reference = referenceTo(pod.subject);
      return {
        ...reference,
        nodes: [host.node.name],
        reason: `its pod would fit on no other node: ${explainObstacles(obstacles)}`,
        help: { target: titleOfWorkload(reference), remedy: remedyFor(obstacles) },
      };
    });
}
