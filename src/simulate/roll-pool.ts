import { asNew, type NodePool } from '../inventory/fleet.ts';
import { zoneOf } from '../kube/node.ts';
import type { Host } from '../kube/scheduling/occupancy.ts';
import type { KubeVersion } from '../kube/version.ts';
import { groupBy } from '../source/collections.ts';
import { drainNode } from './drain-node.ts';
import type { Procedure } from './providers.ts';
import { isFinished } from './scene/live.ts';
import type { Blocker } from './trials.ts';
import { formatDuration } from './wording.ts';
import type { Pod } from './world/pod.ts';
import type { World } from './world/world.ts';

export interface Timeout {
  readonly node: string;
  readonly blocked: readonly Blocker[];
}

export interface Roll {
  readonly timeouts: readonly Timeout[];
  /** Nodes that do drain, but by our assumed times not within the limit. */
  readonly slow: readonly string[];
  readonly nodes: number;
}

/** Replaces every node of a pool. Past a drain that times out it goes on by force, to find the other blockers. */
export function rollPool(
  world: World,
  pool: NodePool,
  procedure: Procedure,
  target: KubeVersion,
): Roll {
  const { clock, journal, nodes } = world;
  const old = inWorstOrder(
    world,
    nodes.namesIn(pool).flatMap((name) => world.occupancy.hosts.get(name) ?? []),
  );
  const zones = groupBy(old, ({ node }) => zoneOf(node));
  const surge = Math.min(procedure.surge(zones.size), old.length);
  // The surge is spread over the zones. After it, each removal brings the successor of the next node to go.
  const rank = new Map(
    [...zones.values()].flatMap((inZone) => inZone.map((host, at) => [host, at] as const)),
  );
  const first = new Set(
    procedure.cordonsAllFirst
      ? old.toSorted((a, b) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0)).slice(0, surge)
      : old.slice(0, surge),
  );
  const waiting = old.filter((host) => !first.has(host)).toReversed();
  const addSuccessors = (hosts: Iterable<Host<Pod>>) => {
    const added = [...hosts].map(({ node }) =>
      nodes.add(pool, { ...asNew(node), version: target }, `in place of ${node.name}`),
    );
    world.runUntil(
      clock.now + Math.max(0, ...added.map(({ name }) => nodes.secondsUntilReady(name))),
    );
  };

  addSuccessors(first);
  if (procedure.cordonsAllFirst) for (const host of old) nodes.cordon(host);
  const timeouts: Timeout[] = [];
  const slow: string[] = [];
  for (const host of old) {
    const { name } = host.node;
    const deadline = clock.now + procedure.drainLimitSeconds;
    nodes.cordon(host);
    journal.noteNode('drain', name, `${name} is drained`, 'terminating');
    const { blocked, remaining } = drainNode(world, name);
    if (blocked.length > 0) {
      journal.noteNode('blocked', name, `${name} cannot be emptied`, 'blocked');
      world.runUntil(deadline);
      journal.noteNode(
        'timeout',
        name,
        `${name} still has pods after ${formatDuration(procedure.drainLimitSeconds)}`,
      );
      timeouts.push({ node: name, blocked });
      for (const pod of remaining) world.delete(pod, 'deleted', `${pod.name} is deleted by force`);
    } else if (clock.now > deadline) slow.push(name);
    world.runUntil(clock.now + procedure.pauseSeconds);
    nodes.remove(host);
    addSuccessors(waiting.splice(-1));
  }
  return { timeouts, slow, nodes: old.length };
}

/**
 * The provider takes the nodes in any order. Draining the node of a finished pod frees a budget that
 * it had broken, which is luck, so those nodes come last.
 */
function inWorstOrder(world: World, hosts: readonly Host<Pod>[]): Host<Pod>[] {
  const holdsCulprit = ({ node }: Host<Pod>) =>
    [...world.nodes.podsOn(node.name)].some(
      (pod) => isFinished(pod) && world.budgets.statesFor(pod).some(({ failure }) => failure),
    );
  const groups = groupBy(world.choices.order(hosts), holdsCulprit);
  return [...(groups.get(false) ?? []), ...(groups.get(true) ?? [])];
}
