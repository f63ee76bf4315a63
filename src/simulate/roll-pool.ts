import { groupBy } from '../base/collections.ts';
import { formatDuration } from '../base/duration.ts';
import { type NodePool, withoutTransientState } from '../inventory/node-set.ts';
import type { Provider } from '../kube/nodes/node-pool.ts';
import { zoneOf } from '../kube/nodes/node.ts';
import { isFinished } from '../kube/pods/pod-status.ts';
import type { Host } from '../kube/scheduling/occupancy.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import { draining, isLeftByDrain } from '../world/drain-node.ts';
import { ASSUMED_SECONDS, type Pod } from '../world/pod.ts';
import { runTogether, type Task } from '../world/tasks.ts';
import {
  type Blocker,
  referenceTo,
  type Trouble,
  type WorkloadReference,
} from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import { type Pace, PROCEDURES, type RollingProvider } from './providers.ts';

export interface Timeout {
  readonly node: string;
  /** The time since the upgrade began. */
  readonly atSeconds: number;
  readonly blocked: readonly Blocker[];
}

interface Drift {
  /** How many nodes are never replaced. */
  readonly kept: number;
  readonly held: readonly Blocker[];
  /** The pool's settings whose effect is not known, such as a budget with a schedule. */
  readonly doubts: readonly Trouble[];
  /** Opt-outs that end by themselves. */
  readonly delays: readonly Trouble[];
}

export interface Roll extends Pace {
  readonly pool: NodePool;
  readonly provider: Provider;
  /** It is set for a pool that Karpenter replaces. */
  readonly drift?: Drift;
  readonly limitSeconds: number;
  /** Workloads that lose every pod if the provider happens to take their nodes together. */
  readonly exposed: readonly WorkloadReference[];
  readonly timeouts: readonly Timeout[];
  /** Nodes that do drain, but by our assumed times not within the limit. */
  readonly slow: readonly string[];
  readonly nodes: number;
  /** Nodes that were drained last, because draining them would have fixed a failing budget. */
  readonly heldBack: readonly string[];
}

/** Replaces a node pool's nodes. It forces a drain that times out, to find the other blockers. */
export function rollPool(
  world: World,
  pool: NodePool,
  provider: RollingProvider,
  target: KubeVersion,
): Roll {
  const { choices, clock, journal, nodes } = world;
  const procedure = PROCEDURES[provider];
  const { old, heldBack } = nodesToReplace(world, pool);
  const zones = [...groupBy(old, ({ node }) => zoneOf(node)).values()];
  const pace = procedure.pace(pool, old.length, zones.length);
  const atOnce = Math.max(1, Math.min(pace.atOnce, old.length));
  const batches = procedure.goesZoneByZone && atOnce > 1 ? zones : [old];
  const limitSeconds =
    pool.description?.rolling?.drainTimeoutSeconds ?? procedure.drainLimitSeconds;
  const exposed = batches.flatMap((hosts) => exposedTogether(world, hosts, atOnce));
  const timeouts: Timeout[] = [];
  const slow: string[] = [];
  const unreplaced = new Set<Host<Pod>>();

  /** Returns the time at which the new nodes are ready. */
  function addSuccessors(predecessors: readonly Host<Pod>[]): number {
    return predecessors.reduce((latest, host) => {
      unreplaced.delete(host);
      const template = { ...withoutTransientState(host.node), version: target };
      const { name } = nodes.add(pool, template, `in place of ${host.node.name}`);
      return Math.max(latest, clock.now + nodes.secondsUntilReady(name));
    }, clock.now);
  }

  function* replace(host: Host<Pod>): Task {
    const { name } = host.node;
    const deadline = clock.now + limitSeconds;
    nodes.cordon(host);
    // The nodes that start together are all cordoned before a pod leaves any of them.
    yield clock.now;
    journal.noteNode('drain', name, `${name} is being drained`, 'terminating');
    const { blocked, remaining } = yield* draining(world, name, { deadline });
    if (blocked.length > 0) {
      journal.noteNode('blocked', name, `${name} cannot be emptied`, 'blocked');
      yield deadline;
      const limit = formatDuration(limitSeconds);
      journal.noteNode('timeout', name, `${name} still has pods after ${limit}`);
      timeouts.push({ node: name, atSeconds: clock.now, blocked });
      for (const pod of remaining) world.delete(pod, 'deleted', `${pod.name} is deleted by force`);
    } else if (clock.now > deadline) slow.push(name);
    yield clock.now + procedure.pauseSeconds;
    nodes.remove(host);
    // A node that got its successor in the surge makes way for that of the next node to go.
    const [next] = unreplaced.has(host) ? [host] : unreplaced;
    if (next) unreplaced.delete(next);
    // A machine registers its Node only once it has booted. If the old Node has gone by then, spread
    // constraints count one domain fewer for a while.
    if (next && choices.goesOtherWay()) yield clock.now + ASSUMED_SECONDS.newNode;
    yield addSuccessors(next ? [next] : []);
  }

  function* replaceEach(queue: Host<Pod>[]): Task {
    for (let host = queue.pop(); host; host = queue.pop()) yield* replace(host);
  }

  for (const hosts of batches) {
    for (const host of hosts) unreplaced.add(host);
    // A provider that cordons every node first spreads the surge over the zones.
    const surged = (procedure.cordonsAllFirst ? inTurns(zones) : hosts).slice(0, pace.surge);
    world.runUntil(addSuccessors(surged));
    if (procedure.cordonsAllFirst) for (const host of hosts) nodes.cordon(host);
    const queue = hosts.toReversed();
    if (procedure.triesOneFirst && pace.surge === 0)
      runTogether(world, [replaceEach(queue.splice(-1))]);
    runTogether(
      world,
      Array.from({ length: atOnce }, () => replaceEach(queue)),
    );
  }
  const surge = Math.min(pace.surge, old.length);
  return {
    pool,
    provider,
    surge,
    atOnce,
    limitSeconds,
    timeouts,
    slow,
    nodes: old.length,
    heldBack,
    exposed,
  };
}

/** The provider's order is arbitrary, so nodes whose drain would happen to fix a budget go last. */
export function nodesToReplace(
  world: World,
  pool: NodePool,
): { old: Host<Pod>[]; heldBack: string[] } {
  const hosts = world.nodes.namesIn(pool).flatMap((name) => world.occupancy.hosts.get(name) ?? []);
  const byFailingBudget = groupBy(world.choices.order(hosts), (host) =>
    hasPodThatFailsBudget(world, host),
  );
  const [last = [], others = []] = [byFailingBudget.get(true), byFailingBudget.get(false)];
  return { old: [...others, ...last], heldBack: last.map(({ node }) => node.name) };
}

function inTurns(zones: readonly (readonly Host<Pod>[])[]): Host<Pod>[] {
  return zones
    .flatMap((inZone) => inZone.map((host, turn) => ({ host, turn })))
    .toSorted((a, b) => a.turn - b.turn)
    .map(({ host }) => host);
}

/** Finds the workloads with no budget whose several nodes could all be drained at the same time. */
export function exposedTogether(
  { budgets, journal }: World,
  hosts: readonly Host<Pod>[],
  atOnce: number,
): WorkloadReference[] {
  if (atOnce < 2) return [];
  const serving = hosts.flatMap(({ residents }) =>
    [...residents].filter((pod) => pod.isReady && !pod.isTerminating && !isLeftByDrain(pod)),
  );
  return [...groupBy(serving, ({ subject }) => subject)].flatMap(([subject, pods]) => {
    const spread = new Set(pods.map(({ node }) => node)).size;
    const isExposed =
      spread > 1 &&
      spread <= atOnce &&
      subject.workload?.isLongRunning !== false &&
      pods.length === journal.headcountOf(subject).ready &&
      pods.every((pod) => budgets.statesFor(pod).length === 0);
    return isExposed ? referenceTo(subject) : [];
  });
}

/** Whether a node has a finished pod that keeps a budget from being computed. */
function hasPodThatFailsBudget({ nodes, budgets }: World, { node }: Host<Pod>): boolean {
  return [...nodes.podsOn(node.name)].some(
    (pod) => isFinished(pod) && budgets.statesFor(pod).some(({ failure }) => failure),
  );
}
