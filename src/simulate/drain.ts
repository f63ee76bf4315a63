import { unique } from '../source/collections.ts';
import { list } from '../source/words.ts';
import { mergeBlockers } from './blockers.ts';
import { drainNode, isLeftByDrain } from './drain-node.ts';
import type { DrainFlag, SimulationResult } from './result.ts';
import { isFinished } from './scene/live.ts';
import { referenceOf, type Scene } from './scene/scene.ts';
import { type NodeChoice, selectNodes } from './select-nodes.ts';
import { rehearse } from './trials.ts';
import { butFor, formatDuration, nodesNamed, titlesOf } from './wording.ts';
import type { Pod } from './world/pod.ts';

export type Outcome = Omit<SimulationResult, 'version' | 'operation' | 'problems'>;

/**
 * As `kubectl drain`: cordons every chosen node, and then empties them one by one.
 * @throws InputError
 */
export function simulateDrain(scene: Scene, choice: NodeChoice): Outcome {
  const { details, ...findings } = rehearse(scene, {
    detail: 'pods',
    perform(world) {
      const { hosts } = world.occupancy;
      const names = selectNodes(
        [...hosts.values()].map(({ node }) => node),
        choice,
      ).map(({ name }) => name);
      const flags = flagsFor(names.flatMap((name) => [...world.nodes.podsOn(name)]));
      for (const host of names.flatMap((name) => hosts.get(name) ?? [])) world.nodes.cordon(host);
      const blocked = mergeBlockers(names.flatMap((name) => drainNode(world, name).blocked));
      const drainedAt = world.clock.now;
      world.finish();
      return { blocked, details: { names, flags, drainedAt } };
    },
  });
  const { blocked, certain } = findings;
  const stuckOn = unique(blocked.flatMap(({ nodes }) => nodes));
  const summary =
    blocked.length > 0
      ? `Draining ${nodesNamed(details.names)} ${certain ? 'will' : 'may'} not finish: ${titlesOf(blocked)} ${blocked.length === 1 ? 'stays' : 'stay'} on ${details.names.length === 1 ? 'it' : nodesNamed(stuckOn)}.`
      : `Draining ${nodesNamed(details.names)} completes in about ${formatDuration(details.drainedAt)}${butFor(findings)}`;
  return { summary, ...findings, flags: details.flags };
}

/** One pod that needs a flag and lacks it keeps kubectl from evicting any. */
function flagsFor(pods: readonly Pod[]): DrainFlag[] {
  const running = pods.filter((pod) => !isFinished(pod) && !pod.isStatic);
  const evicted = running.filter((pod) => !isLeftByDrain(pod));
  const hasScratch = ({ demands }: Pod) =>
    demands.pod.spec
      .get('volumes')
      .items()
      .some((volume) => volume.get('emptyDir').value !== undefined);
  const needs = [
    {
      flag: '--ignore-daemonsets',
      effect: 'leaves the pods of',
      pods: running.filter(isLeftByDrain),
    },
    {
      flag: '--delete-emptydir-data',
      effect: 'loses the emptyDir data of',
      pods: evicted.filter(hasScratch),
    },
    { flag: '--force', effect: 'deletes for good', pods: evicted.filter(({ owner }) => !owner) },
  ];
  return needs
    .filter((need) => need.pods.length > 0)
    .map((need) => ({
      flag: need.flag,
      reason: `${need.effect} ${list(unique(need.pods.map(({ subject }) => referenceOf(subject))))}`,
    }));
}
