import { groupBy } from '../base/collections.ts';
import { type NodePool, withoutTransientState } from '../inventory/node-set.ts';
import { zoneOf } from '../kube/nodes/node.ts';
import { isFinished } from '../kube/pods/pod-status.ts';
import type { Host } from '../kube/scheduling/occupancy.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import { drainNode } from '../world/drain-node.ts';
import type { Pod } from '../world/pod.ts';
import type { Blocker } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import type { UpgradeProcedure } from './providers.ts';
import { formatDuration } from './wording.ts';

export interface Timeout {
  readonly node: string;
  readonly blocked: readonly Blocker[];
}

export interface Roll {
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
  procedure: UpgradeProcedure,
  target: KubeVersion,
): Roll {
  const { clock, journal, nodes } = world;
  const hosts = nodes.namesIn(pool).flatMap((name) => world.occupancy.hosts.get(name) ?? []);
  // The provider's order is arbitrary, so nodes whose drain would happen to fix a budget go last.
  const byFailingBudget = groupBy(world.choices.order(hosts), (host) =>
    hasPodThatFailsBudget(world, host),
  );
  const [last = [], others = []] = [byFailingBudget.get(true), byFailingBudget.get(false)];
  const old = [...others, ...last];
  const first = replacedFirst(old, procedure);
  // After the surge, each removal brings the successor of the next node to go.
  const waiting = old.filter((host) => !first.has(host)).toReversed();
  const addSuccessors = (predecessors: Iterable<Host<Pod>>) => {
    const added = [...predecessors].map(({ node }) =>
      nodes.add(
        pool,
        { ...withoutTransientState(node), version: target },
        `in place of ${node.name}`,
      ),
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
    journal.noteNode('drain', name, `${name} is being drained`, 'terminating');
    const { blocked, remaining } = drainNode(world, name);
    if (blocked.length > 0) {
      journal.noteNode('blocked', name, `${name} cannot be emptied`, 'blocked');
      world.runUntil(deadline);
      const limit = formatDuration(procedure.drainLimitSeconds);
      journal.noteNode('timeout', name, `${name} still has pods after ${limit}`);
      timeouts.push({ node: name, blocked });
      for (const pod of remaining) world.delete(pod, 'deleted', `${pod.name} is deleted by force`);
    } else if (clock.now > deadline) slow.push(name);
    world.runUntil(clock.now + procedure.pauseSeconds);
    nodes.remove(host);
    addSuccessors(waiting.splice(-1));
  }
  return { timeouts, slow, nodes: old.length, heldBack: last.map(({ node }) => node.name) };
}

/**
 * Returns the nodes that get a successor before any drain. A provider that cordons every node first
 * spreads them over the zones.
 */
function replacedFirst(old: readonly Host<Pod>[], procedure: UpgradeProcedure): Set<Host<Pod>> {
  const zones = [...groupBy(old, ({ node }) => zoneOf(node)).values()];
  const inTurns = zones
    .flatMap((inZone) => inZone.map((host, turn) => ({ host, turn })))
    .toSorted((a, b) => a.turn - b.turn)
    .map(({ host }) => host);
  return new Set(
    (procedure.cordonsAllFirst ? inTurns : old).slice(0, procedure.surge(zones.length)),
  );
}

/** Whether a node has a finished pod that keeps a budget from being computed. */
function hasPodThatFailsBudget({ nodes, budgets }: World, { node }: Host<Pod>): boolean {
  return [...nodes.podsOn(node.name)].some(
    (pod) => isFinished(pod) && budgets.statesFor(pod).some(({ failure }) => failure),
  );
}
