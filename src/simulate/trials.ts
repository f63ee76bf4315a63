import { sum, unique } from '../base/collections.ts';
import { mergeBlockers } from '../world/blockers.ts';
import { returnsTo } from '../world/drain-node.ts';
import type { Proofs } from '../world/proofs/proofs.ts';
import type { Scene, Subject } from '../world/scene/scene.ts';
import { downtimeIn, pendingSubjects, unschedulableIn } from '../world/scheduling-report.ts';
import { settledWorld } from '../world/settled-world.ts';
import type { Step } from '../world/timeline.ts';
import {
  type Blocker,
  keyOf,
  referenceTo,
  type Sureness,
  titleOfWorkload,
  type Trouble,
  type WorkloadReference,
} from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import {
  assumptionsOf,
  movableByOperators,
  ofUnknownSize,
  withHiddenAutoscalers,
} from './assumptions.ts';
import type { OperationResult } from './result.ts';
import { trialCountFor, widerTrialCountFor } from './trial-count.ts';
import { changesFrom, formatAdvice, titlesOf } from './wording.ts';

export interface Operation<Details> {
  readonly detail: 'nodes' | 'pods';
  /** A workload whose size the user has given, whatever the scene says. */
  readonly resized?: Subject | undefined;
  /** The words for a workload that is blocked only in some trials, if not "may be blocked". */
  readonly mayBeBlocked?: string;
  /** Changes the world before the clock starts. */
  prepare?(world: World): void;
  perform(world: World): { readonly blocked: readonly Blocker[]; readonly details: Details };
  /** @param world One of its own, as it is before the operation. */
  prove(
    world: World,
    usual: { readonly details: Details; readonly steps: readonly Step[] },
  ): Proofs;
}

interface Ending {
  readonly blocked: readonly Trouble[];
  readonly unschedulable: readonly Trouble[];
  readonly wasRoomContested: boolean;
}

export type TrialResults = Omit<OperationResult, 'summary'>;

/**
 * Runs an operation with Kubernetes' usual choices and then with others. What every trial shows is
 * likely, and it is certain only if the operation can also prove it.
 */
export function runTrials<Details>(
  scene: Scene,
  operation: Operation<Details>,
): TrialResults & { readonly details: Details } {
  function worldFor(number: number): World {
    const world = settledWorld(number === 1 ? withHiddenAutoscalers(scene) : scene, number);
    operation.prepare?.(world);
    return world;
  }

  // A trial returns nothing that keeps its world alive, since two large ones would fill the memory.
  function trial(number: number) {
    const world = worldFor(number);
    const { journal, nodeAutoscaler, clock, scheduler } = world;
    const [pendingBefore, nodesBefore] = [pendingSubjects(world), nodeAutoscaler.addedNodes];
    scheduler.latecomers.clear();
    journal.begin(number === 0 ? operation.detail : 'nothing');
    const { blocked, details } = operation.perform(world);
    const hasGrown = nodeAutoscaler.addedNodes > nodesBefore;
    return {
      blocked: withLateReturns(blocked, world),
      details,
      unschedulable: unschedulableIn(world, pendingBefore),
      hasGrown,
      // Pods need not compete for room in a pool that grows.
      wasRoomContested: scheduler.latecomers.size > 1 && !hasGrown,
      nodes: world.occupancy.hosts.size,
      pods: sum([...journal.headcounts.values()].map(({ alive }) => alive)),
      seconds: clock.now,
      steps: journal.steps,
      timeline: journal.lanes,
      downtime: downtimeIn(world),
    };
  }

  const usual = trial(0);
  const others: Ending[] = [];
  function tryUpTo(total: number): void {
    while (others.length + 1 < total) {
      const { blocked, unschedulable, wasRoomContested } = trial(others.length + 1);
      others.push({ blocked, unschedulable, wasRoomContested });
    }
  }
  tryUpTo(trialCountFor(usual.pods, usual.blocked.length + usual.unschedulable.length > 0));
  if (doesLuckMatter(usual, others)) tryUpTo(widerTrialCountFor(usual.pods + usual.nodes));
  const trials = others.length + 1;

  const inAll = (key: 'blocked' | 'unschedulable') => {
    const keys = others.map((other) => new Set(other[key].map(keyOf)));
    return (item: WorkloadReference) => keys.every((each) => each.has(keyOf(item)));
  };
  const [alwaysBlocked, alwaysPending] = [inAll('blocked'), inAll('unschedulable')];
  const risksOf = (key: 'blocked' | 'unschedulable', lead: string): Trouble[] => {
    const known = new Set(usual[key].map(keyOf));
    return others
      .flatMap((other) => other[key])
      .filter((each) => !known.has(keyOf(each)) && known.add(keyOf(each)))
      .map(({ workload, namespace, reason }) => ({
        workload,
        namespace,
        reason: `${lead}: ${reason}`,
      }));
  };
  const isBlocked = usual.blocked.length > 0;
  const controllers = scene.controllers.filter(({ subject }) => subject !== operation.resized);
  const assumed = { ...scene, controllers };
  const guessed = new Set([...ofUnknownSize(assumed), ...movableByOperators(scene)].map(keyOf));
  const isGuess = (each: WorkloadReference) => guessed.has(keyOf(each));
  const subjects = new Map(
    unique([...scene.controllers, ...scene.pods].map(({ subject }) => subject)).map((subject) => [
      keyOf(referenceTo(subject)),
      subject,
    ]),
  );
  let found: Proofs | undefined;
  const proofs = () => (found ??= operation.prove(worldFor(0), usual));
  const isProved = (claim: 'isBlocked' | 'staysPending', item: WorkloadReference) => {
    const subject = subjects.get(keyOf(item));
    return subject !== undefined && proofs()[claim](subject);
  };
  const blocked = usual.blocked.map(({ isInevitable = false, ...each }) => {
    const likely = alwaysBlocked(each) && !isGuess(each);
    return {
      ...each,
      help: formatAdvice(each.help),
      certain: likely && (isInevitable || isProved('isBlocked', each)),
      likely,
    };
  });
  const likely =
    others.every((other) => other.blocked.length > 0 === isBlocked) &&
    !(isBlocked && usual.blocked.every(isGuess));
  return {
    outcome: isBlocked ? 'blocked' : 'completes',
    certain: likely && (isBlocked ? blocked.some(({ certain }) => certain) : proofs().completes()),
    likely,
    trials,
    seconds: usual.seconds,
    steps: usual.steps,
    blocked,
    unschedulable: usual.unschedulable.map((each) => ({
      ...each,
      certain: alwaysPending(each) && isProved('staysPending', each),
      likely: alwaysPending(each),
    })),
    risks: [
      ...risksOf('blocked', operation.mayBeBlocked ?? 'may be blocked'),
      ...risksOf('unschedulable', 'may stay Pending'),
    ],
    downtime: usual.downtime,
    changes: changesFrom([
      ...usual.blocked.map(({ help }) => help),
      ...usual.unschedulable
        .filter(({ wasPending }) => !wasPending)
        .map((each) => ({ target: titleOfWorkload(each), remedy: each.help })),
    ]),
    timeline: usual.timeline,
    assumptions: assumptionsOf(assumed, usual.hasGrown, trials),
    details: usual.details,
  };
}

/**
 * Whether rarer endings are to be expected: the random trials do not all end as the usual one, or
 * several workloads had to wait for room, so that one could have taken another's.
 */
function doesLuckMatter(usual: Ending, others: readonly Ending[]): boolean {
  const outlineOf = ({ blocked, unschedulable }: Ending) =>
    JSON.stringify([blocked, unschedulable].map((troubles) => troubles.map(keyOf).toSorted()));
  // Trial 1 differs by more than luck, since hidden autoscalers act in it.
  const random = others.slice(1);
  if (random.length === 0) return false;
  const outline = outlineOf(usual);
  return random.some((each) => each.wasRoomContested || outlineOf(each) !== outline);
}

/** Adds the replacements that landed on a drained node only after the drain had moved on. */
function withLateReturns(blocked: readonly Blocker[], world: World): readonly Blocker[] {
  const returns = [...world.nodes.drained.keys()].flatMap((name) => returnsTo(world, name));
  return returns.length > 0 ? mergeBlockers([...blocked, ...returns]) : blocked;
}

function staysOrMay(pending: readonly Sureness[]): string {
  if (pending.every(({ certain }) => certain)) return 'stay';
  return pending.every(({ likely }) => likely) ? 'probably stay' : 'may stay';
}

/** Ends the summary of an operation that completes, with ", but …" if it leaves trouble behind. */
export function caveatsOf(
  { unschedulable, downtime, likely }: TrialResults,
  mayDrop: readonly WorkloadReference[] = [],
): string {
  const pending = unschedulable.filter(({ wasPending }) => !wasPending);
  const byLuck = new Set(mayDrop.map(keyOf));
  const out = downtime.filter((each) => each.fewestReady === 0 && !byLuck.has(keyOf(each)));
  const clauses = [
    pending.length > 0 && `pods of ${titlesOf(pending)} ${staysOrMay(pending)} Pending`,
    out.length > 0 && `${titlesOf(out)} ${out.length === 1 ? 'drops' : 'drop'} to no ready pod`,
    mayDrop.length > 0 && `${titlesOf(mayDrop)} may drop to no ready pod`,
    !likely && 'it may be blocked if Kubernetes chooses otherwise',
  ].filter((clause) => clause !== false);
  return clauses.length > 0 ? `, but ${clauses.join(', and ')}.` : '.';
}
