import { unique } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import { list } from '../base/words.ts';
import { refusalToEvict } from '../kube/disruption/eviction.ts';
import { isFinished } from '../kube/pods/pod-status.ts';
import { mergeBlockers, refusedEviction } from '../world/blockers.ts';
import { drainNode, isLeftByDrain } from '../world/drain-node.ts';
import type { Pod } from '../world/pod.ts';
import type { Scene } from '../world/scene/scene.ts';
import { referenceTo } from '../world/scheduling-report.ts';
import { keyOf, titleOfWorkload, type Trouble } from '../world/troubles.ts';
import type { World } from '../world/world.ts';
import type { DrainFlag, SimulationResult } from './result.ts';
import { choosableNodes, namesOnOffer, type NodeChoice, selectNodes } from './select-nodes.ts';
import { butFor, type Findings, rehearse } from './trials.ts';
import { formatDuration, nodesNamed, titlesOf } from './wording.ts';

export type Outcome = Omit<SimulationResult, 'version' | 'operation' | 'problems'>;

/**
 * As `kubectl drain`: cordons every chosen node, and then empties them one by one.
 * @throws InputError
 */
export function simulateDrain(scene: Scene, choice: NodeChoice): Outcome {
  const { details, ...findings } = rehearse(scene, {
    detail: 'pods',
    perform(world) {
      const names = namesToDrain(world, choice);
      const flags = flagsFor(names.flatMap((name) => [...world.nodes.podsOn(name)]));
      const wouldBlock = blockersWhereverPlaced(world);
      for (const host of names.flatMap((name) => world.occupancy.hosts.get(name) ?? []))
        world.nodes.cordon(host);
      const blocked = mergeBlockers(names.flatMap((name) => drainNode(world, name).blocked));
      const drainedAt = world.clock.now;
      world.finish();
      return { blocked, details: { names, flags, wouldBlock, drainedAt } };
    },
  });
  const { names, flags, wouldBlock, drainedAt } = details;
  const told = new Set([...findings.blocked, ...findings.risks].map(keyOf));
  return {
    summary: summaryOf(findings, names, drainedAt),
    ...findings,
    risks: [...findings.risks, ...wouldBlock.filter((each) => !told.has(keyOf(each)))],
    flags,
  };
}

function namesToDrain(world: World, choice: NodeChoice): string[] {
  const all = choosableNodes(world);
  const { nodes = [], selector, zone } = choice;
  if (nodes.length === 0 && (selector ?? zone) === undefined)
    throw new InputError(
      `Say which nodes to drain, with --node, --selector or --zone. ${namesOnOffer(all)}`,
    );
  return selectNodes(all, choice).map(({ name }) => name);
}

function summaryOf(findings: Findings, names: readonly string[], drainedAt: number): string {
  const { blocked, certain } = findings;
  const lead = `Draining ${nodesNamed(names)}`;
  if (blocked.length === 0)
    return `${lead} completes ${drainedAt > 0 ? `in about ${formatDuration(drainedAt)}` : 'at once'}${butFor(findings)}`;
  const stuckOn = unique(blocked.flatMap(({ nodes }) => nodes));
  const stay = blocked.length === 1 ? 'stays' : 'stay';
  // kubectl waits only for the pods that it evicts, and does not notice one that comes back.
  const failure = blocked.some(({ budgets }) => budgets) ? 'not finish' : 'leave pods behind';
  return `${lead} ${certain ? 'will' : 'may'} ${failure}: ${titlesOf(blocked)} ${stay} on ${names.length === 1 ? 'it' : nodesNamed(stuckOn)}.`;
}

/** A drain must not pass in silence only because we happened to put a pod that cannot be evicted elsewhere. */
function blockersWhereverPlaced(world: World): Trouble[] {
  const placedByUs = world.scene.controllers
    .filter(({ isAssumed }) => isAssumed)
    .flatMap(({ subject }) => world.controllersOf(subject));
  return placedByUs.flatMap(({ pods: [pod] }) => {
    if (!pod || isLeftByDrain(pod)) return [];
    const refusal = refusalToEvict(pod, world.budgets.statesFor(pod));
    if (!refusal) return [];
    const { reason } = refusedEviction(pod, refusal, world);
    return { ...referenceTo(pod.subject), reason: `blocks the drain if it runs there: ${reason}` };
  });
}

/** One pod that needs a flag and lacks it keeps kubectl from evicting any. */
function flagsFor(pods: readonly Pod[]): DrainFlag[] {
  const running = pods.filter((pod) => !isFinished(pod) && !pod.isStatic);
  const evicted = running.filter((pod) => !isLeftByDrain(pod));
  const needs = [
    ['--ignore-daemonsets', 'leaves the pods of', running.filter(isLeftByDrain)],
    ['--delete-emptydir-data', 'loses the emptyDir data of', evicted.filter(hasEmptyDir)],
    ['--force', 'permanently deletes', evicted.filter(({ owner }) => !owner)],
  ] as const;
  return needs.flatMap(([flag, effect, needy]) => {
    const titles = unique(needy.map(({ subject }) => titleOfWorkload(referenceTo(subject))));
    return titles.length > 0 ? { flag, reason: `${effect} ${list(titles)}` } : [];
  });
}

function hasEmptyDir({ requirements }: Pod): boolean {
  const volumes = requirements.pod.spec.get('volumes').items();
  return volumes.some((volume) => volume.get('emptyDir').value !== undefined);
}
