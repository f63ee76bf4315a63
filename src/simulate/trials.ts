import { unique } from '../source/collections.ts';
import { downtimeIn, pendingSubjects, unschedulableIn } from './aftermath.ts';
import type { Blocked, SimulationResult, Trouble, WorkloadReference } from './result.ts';
import type { Scene } from './scene/scene.ts';
import { stage } from './stage.ts';
import { ASSUMED_SECONDS } from './world/pod.ts';
import type { World } from './world/world.ts';

export type Blocker = Omit<Blocked, 'certain'>;

export interface Operation<Details> {
  readonly detail: 'nodes' | 'pods';
  /** Changes the world before the clock starts. */
  prepare?(world: World): void;
  perform(world: World): { readonly blocked: readonly Blocker[]; readonly details: Details };
}

export type Findings = Omit<SimulationResult, 'version' | 'operation' | 'summary' | 'problems'>;

/** As many trials as about this many pods in all, within these bounds. */
const TRIALS = { pods: 12_000, most: 24 };

/** Performs an operation as Kubernetes usually would, and again under other choices, to see what holds in all. */
export function rehearse<Details>(
  scene: Scene,
  operation: Operation<Details>,
): Findings & { readonly details: Details } {
  function trial(number: number) {
    const world = stage(scene, number);
    operation.prepare?.(world);
    const [pendingBefore, nodesBefore] = [pendingSubjects(world), world.growth.addedNodes];
    world.journal.begin(number === 0 ? operation.detail : 'nothing');
    const { blocked, details } = operation.perform(world);
    return {
      world,
      blocked,
      details,
      unschedulable: unschedulableIn(world, pendingBefore),
      hasGrown: world.growth.addedNodes > nodesBefore,
    };
  }

  const { world, ...usual } = trial(0);
  const pods = [...world.journal.headcounts.values()].reduce(
    (total, { alive }) => total + alive,
    1,
  );
  const hasTrouble = usual.blocked.length + usual.unschedulable.length > 0;
  const trials = Math.max(
    hasTrouble ? 2 : 1,
    Math.min(TRIALS.most, Math.floor(TRIALS.pods / pods)),
  );
  const others = Array.from({ length: trials - 1 }, (_, index) => {
    const { blocked, unschedulable } = trial(index + 1);
    return { blocked, unschedulable };
  });

  const inAll = (key: 'blocked' | 'unschedulable') => {
    const keys = others.map((other) => new Set(other[key].map(keyOf)));
    return (item: WorkloadReference) => keys.every((each) => each.has(keyOf(item)));
  };
  const [alwaysBlocked, alwaysPending] = [inAll('blocked'), inAll('unschedulable')];
  const known = new Set([...usual.blocked, ...usual.unschedulable].map(keyOf));
  const risks = others.flatMap(({ blocked, unschedulable }): Trouble[] => [
    ...blocked.map((each) => ({ ...each, reason: `may be blocked: ${each.reason}` })),
    ...unschedulable.map((each) => ({ ...each, reason: `may stay Pending: ${each.reason}` })),
  ]);
  const isBlocked = usual.blocked.length > 0;
  return {
    outcome: isBlocked ? 'blocked' : 'completes',
    certain: others.every(({ blocked }) => blocked.length > 0 === isBlocked),
    seconds: world.clock.now,
    steps: world.journal.steps,
    blocked: usual.blocked.map((each) => ({ ...each, certain: alwaysBlocked(each) })),
    unschedulable: usual.unschedulable.map((each) => ({ ...each, certain: alwaysPending(each) })),
    risks: risks
      .filter((each) => !known.has(keyOf(each)) && known.add(keyOf(each)))
      .map(({ workload, namespace, reason }) => ({ workload, namespace, reason })),
    downtime: downtimeIn(world),
    changes: unique([
      ...usual.blocked.map(({ help }) => help),
      ...usual.unschedulable
        .filter(({ wasPending }) => !wasPending)
        .map(({ workload, help }) => `${workload}: ${help}`),
    ]),
    timeline: world.journal.lanes,
    assumptions: assumptionsOf(scene, usual.hasGrown, trials),
    details: usual.details,
  };
}

function keyOf({ namespace, workload }: WorkloadReference): string {
  return `${namespace}/${workload}`;
}

function assumptionsOf(
  { isPlacementAssumed, fleet }: Scene,
  hasGrown: boolean,
  trials: number,
): string[] {
  return [
    isPlacementAssumed &&
      'The placement is assumed: pods that the input does not show were spread over the nodes first.',
    fleet.nodes.some(({ described }) => described?.isArbitrary) &&
      'No nodes were seen, so every pod is taken to find one.',
    hasGrown && `An autoscaler adds a node in ${ASSUMED_SECONDS.newNode} s when a pod needs one.`,
    `Pods take ${ASSUMED_SECONDS.start} s to start and ${ASSUMED_SECONDS.stop} s to stop, unless their probes or hooks say more.`,
    trials === 1 && "At this size, only the scheduler's usual choices were tried.",
  ].filter((each) => each !== false);
}
