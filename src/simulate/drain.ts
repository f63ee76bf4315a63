import { unique } from '../base/collections.ts';
import { formatDuration } from '../base/duration.ts';
import { InputError } from '../base/problem.ts';
import { list } from '../base/words.ts';
import { refusalToEvict } from '../kube/disruption/eviction.ts';
import { isFinished } from '../kube/pods/pod-status.ts';
import { mergeBlockers, refusedEviction } from '../world/blockers.ts';
import { drainNode, isLeftByDrain } from '../world/drain-node.ts';
import type { Pod } from '../world/pod.ts';
import { EvictionProofs } from '../world/proofs/evictions.ts';
import type { Scene } from '../world/scene/scene.ts';
import { successorOf } from '../world/switchover.ts';
import { keyOf, referenceTo, titleOfWorkload, type Trouble } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import type { DrainFlag, OperationResult } from './result.ts';
import { choosableNodes, listNodeNames, type NodeChoice, selectNodes } from './select-nodes.ts';
import { caveatsOf, runTrials, type TrialResults } from './trials.ts';
import { unremovableAmong } from './unremovable.ts';
import { formatNodeNames, titlesOf, willOrMay } from './wording.ts';

/**
 * Acts as `kubectl drain` does: cordons every chosen node, and then empties them one by one.
 * @throws InputError
 */
export function simulateDrain(scene: Scene, choice: NodeChoice): OperationResult {
  const { details, ...results } = runTrials(scene, {
    detail: 'pods',
    perform(world) {
      const names = namesToDrain(world, choice);
      const flags = flagsFor(names.flatMap((name) => [...world.nodes.podsOn(name)]));
      const unremovable = world.choices.trial === 0 ? unremovableAmong(world, names) : [];
      world.cordonsHoldLeaders = true;
      const wouldBlock = blockersWhereverPlaced(world);
      for (const host of names.flatMap((name) => world.occupancy.hosts.get(name) ?? []))
        world.nodes.cordon(host);
      const blocked = mergeBlockers(names.flatMap((name) => drainNode(world, name).blocked));
      const drainedAt = world.clock.now;
      if (blocked.length === 0) world.journal.note('drained', 'the drain ends');
      world.finish();
      return { blocked, details: { names, flags, unremovable, wouldBlock, drainedAt } };
    },
    prove: (world, { details: { names: nodes } }) =>
      new EvictionProofs(world, { nodes, successors: 'none', cordonsAllFirst: true }),
  });
  const { names, flags, unremovable, wouldBlock, drainedAt } = details;
  const reported = new Set([...results.blocked, ...results.risks].map(keyOf));
  return {
    summary: summaryOf(results, names, drainedAt),
    ...results,
    risks: [...results.risks, ...wouldBlock.filter((each) => !reported.has(keyOf(each)))],
    flags,
    unremovable,
  };
}

function namesToDrain(world: World, choice: NodeChoice): string[] {
  const all = choosableNodes(world);
  const { nodes = [], selector, zone } = choice;
  if (nodes.length === 0 && (selector ?? zone) === undefined)
    throw new InputError(
      `Say which nodes to drain, with --node, --selector or --zone. ${listNodeNames(all)}`,
    );
  return selectNodes(all, choice).map(({ name }) => name);
}

function summaryOf(results: TrialResults, names: readonly string[], drainedAt: number): string {
  const { blocked } = results;
  const lead = `Draining ${formatNodeNames(names)}`;
  if (blocked.length === 0)
    return `${lead} completes ${drainedAt > 0 ? `in about ${formatDuration(drainedAt)}` : 'at once'}${caveatsOf(results)}`;
  const stuckOn = unique(blocked.flatMap(({ nodes }) => nodes));
  const stay = blocked.length === 1 ? 'stays' : 'stay';
  // kubectl waits only for the pods that it evicts, and does not notice one that comes back.
  const failure = blocked.some(({ budgets }) => budgets) ? 'not finish' : 'leave pods behind';
  return `${lead} ${willOrMay(results)} ${failure}: ${titlesOf(blocked)} ${stay} on ${names.length === 1 ? 'it' : formatNodeNames(stuckOn)}.`;
}

/** Finds pods that we placed and that cannot be evicted, since they may run on the drained node. */
function blockersWhereverPlaced(world: World): Trouble[] {
  const placedByUs = world.scene.controllers
    .filter(({ isAssumed }) => isAssumed)
    .flatMap(({ subject }) => world.controllersOf(subject));
  return placedByUs.flatMap(({ pods: [pod] }) => {
    if (!pod || isLeftByDrain(pod) || successorOf(pod, world)) return [];
    const refusal = refusalToEvict(pod, world.budgets.statesFor(pod));
    if (!refusal) return [];
    const { reason } = refusedEviction(pod, refusal, world);
    return { ...referenceTo(pod.subject), reason: `blocks the drain if it runs there: ${reason}` };
  });
}

/** Returns the flags that `kubectl drain` needs. If one is missing, it evicts no pod at all. */
function flagsFor(pods: readonly Pod[]): DrainFlag[] {
  const running = pods.filter((pod) => !isFinished(pod) && !pod.isStatic);
  const evicted = running.filter((pod) => !isLeftByDrain(pod));
  const needs = [
    ['--ignore-daemonsets', 'leaves the pods of', running.filter(isLeftByDrain)],
    ['--delete-emptydir-data', 'loses the emptyDir data of', evicted.filter(hasEmptyDir)],
    ['--force', 'permanently deletes', evicted.filter(({ owner }) => !owner)],
  ] as const;
  return needs.flatMap(([flag, effect, affected]) => {
    const titles = unique(affected.map(({ subject }) => titleOfWorkload(referenceTo(subject))));
    return titles.length > 0 ? { flag, reason: `${effect} ${list(titles)}` } : [];
  });
}

function hasEmptyDir({ requirements }: Pod): boolean {
  const volumes = requirements.pod.spec.get('volumes').items();
  return volumes.some((volume) => volume.get('emptyDir').value !== undefined);
}
