import { getOrCreate, groupBy, unique } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import type { NodeObstacle, Obstacle } from '../kube/scheduling/obstacle.ts';
import type { Subject } from './scene/scene.ts';
import { type Downtime, referenceTo, type Sureness, type Unschedulable } from './troubles.ts';
import type { World } from './world.ts';

const REMEDIES: Readonly<Record<Obstacle['filter'], string>> = {
  cordon: 'add a node',
  taint: 'add a node that it tolerates, or give it a toleration',
  'node-affinity': 'add a node with the labels that it requires',
  'host-port': 'add a node, since each of its pods needs a host port of its own',
  resources: 'add a node, or lower the requests',
  volume: 'add a node that can reach its volume',
  spread: 'add a node in the emptied domain, or give its spread constraint nodeTaintsPolicy: Honor',
  'pod-affinity': 'make its pod affinity preferred instead of required',
  'pod-anti-affinity': 'add a node, or make its anti-affinity preferred instead of required',
};
const FILTER_ORDER = Object.keys(REMEDIES);

type Obstacles = readonly NodeObstacle[];

// In a large cluster, thousands of workloads can share one list of thousands of nodes.
const filtersIn = new WeakMap<Obstacles, Obstacle['filter'][]>();
const groupsIn = new WeakMap<Obstacles, Unschedulable['obstacles']>();

/** The node that passes the most filters shows what is really missing. */
export function decisiveFilter(obstacles: Obstacles): Obstacle['filter'] {
  const filters = getOrCreate(filtersIn, obstacles, () =>
    unique(obstacles.map(({ obstacle }) => obstacle.filter)),
  );
  return (
    filters.toSorted((a, b) => FILTER_ORDER.indexOf(b) - FILTER_ORDER.indexOf(a))[0] ?? 'cordon'
  );
}

export function remedyFor(obstacles: Obstacles): string {
  return REMEDIES[decisiveFilter(obstacles)];
}

function groupObstacles(obstacles: Obstacles): Unschedulable['obstacles'] {
  return getOrCreate(groupsIn, obstacles, () =>
    [...groupBy(obstacles, ({ obstacle }) => obstacle.reason)].map(([reason, alike]) => ({
      reason,
      nodes: unique(alike.map(({ node }) => node)),
    })),
  );
}

/** Formats text such as "node-1 is cordoned; each of 4 nodes has too little free cpu". */
export function describeObstacles(groups: Unschedulable['obstacles']): string {
  const described = groups.map(({ reason, nodes }) => {
    if (nodes.length === 1) return `${nodes.join()} ${reason}`;
    return `each of ${nodes.length > 3 ? count(nodes.length, 'node') : list(nodes)} ${reason}`;
  });
  return described.join('; ') || 'there is no node for it';
}

export function explainObstacles(obstacles: Obstacles): string {
  return describeObstacles(groupObstacles(obstacles));
}

export function pendingSubjects(world: World): Set<Subject> {
  return new Set(world.scheduler.pending.map(({ subject }) => subject));
}

export function unschedulableIn(
  world: World,
  before: ReadonlySet<Subject>,
): Omit<Unschedulable, keyof Sureness>[] {
  return [...groupBy(world.scheduler.pending, ({ subject }) => subject)].map(([subject, pods]) => {
    const obstacles = pods[0] ? world.scheduler.obstaclesTo(pods[0]) : [];
    const groups = groupObstacles(obstacles);
    return {
      ...referenceTo(subject),
      reason: describeObstacles(groups),
      pods: pods.length,
      wasPending: before.has(subject),
      obstacles: groups,
      help: remedyFor(obstacles),
    };
  });
}

export function downtimeIn({ journal }: World): Downtime[] {
  return [...journal.headcounts].flatMap(([subject, { readyBefore, fewestReady, ready }]) => {
    const losesPods = readyBefore > 0 && (fewestReady === 0 || ready < readyBefore);
    // A DaemonSet's pods go with their nodes, which is no loss.
    const matters =
      subject.workload?.isLongRunning !== false &&
      (subject.kind !== 'DaemonSet' || fewestReady === 0);
    return losesPods && matters
      ? { ...referenceTo(subject), readyBefore, fewestReady, readyAfter: ready }
      : [];
  });
}
