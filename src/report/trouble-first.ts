// What a simulation's headline speaks of, which the text and HTML reports both show first.
import { compareText, groupBy } from '../base/collections.ts';
import type { SimulationResult } from '../simulate/result.ts';
import type { Lane, Step } from '../world/timeline.ts';
import { keyOf, type WorkloadReference } from '../world/troubles.ts';

const TROUBLE_STEPS = new Set<Step['type']>(['blocked', 'refused', 'timeout', 'preempted']);

export function isTroubleStep({ type }: Step): boolean {
  return TROUBLE_STEPS.has(type);
}

/** Returns the step whose time the headline gives, unless that is the end of the run. */
export function headlineStepOf({ steps, outcome }: SimulationResult): Step | undefined {
  const wanted = outcome === 'blocked' ? 'timeout' : 'drained';
  return steps.find(({ type }) => type === wanted);
}

/** Returns the steps that a short list must have, the most telling first. */
export function tellingSteps(result: SimulationResult): Step[] {
  const headline = headlineStepOf(result);
  const blocked = new Set(result.blocked.map(keyOf));
  const rankOf = (step: Step) => {
    if (step === headline) return 0;
    return blocked.has(workloadKeyOf(step)) || (headline?.node && step.node === headline.node)
      ? 1
      : 2;
  };
  return result.steps
    .filter((step) => step === headline || isTroubleStep(step))
    .toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** Orders the lanes by how bad their trouble is. A workload's pods stay together. */
export function troubleFirst(result: SimulationResult): Lane[] {
  return result.timeline.some(({ workload }) => workload)
    ? podsInOrder(result)
    : nodesInOrder(result);
}

/** Whether a pod or node is held up at some time, or a pod ends badly. */
export function isTroubledLane({ spans, workload }: Lane): boolean {
  const endsBadly =
    workload !== undefined &&
    /^(pending|finished|lost|terminating)$/.test(spans.at(-1)?.state ?? '');
  return endsBadly || spans.some(({ state }) => state === 'blocked');
}

function workloadKeyOf({ namespace = '', workload = '' }: Partial<WorkloadReference>): string {
  return keyOf({ namespace, workload });
}

function nodesInOrder({ timeline, steps, blocked }: SimulationResult): Lane[] {
  const rankOf = ranking([
    ...steps.filter(({ type }) => type === 'timeout').map(({ node }) => node),
    ...blocked.flatMap(({ nodes }) => nodes),
    ...timeline.filter(isTroubledLane).map(({ name }) => name),
  ]);
  return timeline.toSorted((a, b) => rankOf(a.name) - rankOf(b.name));
}

/** A pod that only waits its turn under a budget comes after those that stay, or are left with no node. */
function podsInOrder({ timeline, blocked, unschedulable, downtime }: SimulationResult): Lane[] {
  const rankOf = ranking(
    [
      ...blocked,
      ...unschedulable.filter(({ wasPending }) => !wasPending),
      ...downtime.filter(({ fewestReady }) => fewestReady === 0),
      ...downtime,
      ...timeline.filter(isTroubledLane),
    ].map(workloadKeyOf),
  );
  const stuckOn = new Set(
    blocked.flatMap((each) => each.nodes.map((node) => `${keyOf(each)} ${node}`)),
  );
  const isStuck = (lane: Lane) =>
    stuckOn.has(`${workloadKeyOf(lane)} ${lane.node}`) && isTroubledLane(lane);
  return [...groupBy(timeline, workloadKeyOf)]
    .toSorted(([a], [b]) => rankOf(a) - rankOf(b) || compareText(a, b))
    .flatMap(([, pods]) => pods.toSorted((a, b) => Number(isStuck(b)) - Number(isStuck(a))));
}

/** Ranks a key by where it first stands in a list, and one that is missing after them all. */
function ranking<Key>(keys: readonly Key[]): (key: Key) => number {
  const ranks = new Map([...new Set(keys)].map((key, at) => [key, at]));
  return (key) => ranks.get(key) ?? ranks.size;
}
