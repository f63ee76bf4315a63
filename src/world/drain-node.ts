import { type EvictionRefusal, refusalToEvict } from '../kube/disruption/eviction.ts';
import { isFinished } from '../kube/pods/pod-status.ts';
import { refusedEviction, returnedPod } from './blockers.ts';
import type { Pod } from './pod.ts';
import { letOperatorStepIn } from './switchover.ts';
import { runTogether, type Task } from './tasks.ts';
import type { Blocker } from './troubles.ts';
import type { World } from './world.ts';

const RETRY_SECONDS = 5;
/** Multiplies the delay by which a drain's timeout can follow that of one which began with it. */
const TIMEOUT_DELAY_FACTOR = 10;

export interface Drained {
  readonly blocked: readonly Blocker[];
  /** The pods whose eviction is still refused. */
  readonly remaining: readonly Pod[];
}

/** Whether `kubectl drain` leaves a pod on its node, whatever its flags. */
export function isLeftByDrain(pod: Pod): boolean {
  return pod.isStatic || (pod.owner?.record.type === 'daemon' && !isFinished(pod));
}

/** Returns a blocker for each pod that has landed on a node since its drain began. */
export function returnsTo({ nodes }: World, name: string): Blocker[] {
  const refused = nodes.drained.get(name);
  return [...nodes.podsOn(name)]
    .filter((pod) => !isLeftByDrain(pod) && !pod.isTerminating && !refused?.has(pod))
    .map(returnedPod);
}

export interface DrainOptions {
  /** When the drain gives up on pods whose budgets are not about to allow their eviction. */
  readonly deadline?: number;
  /** Picks further pods that the drain leaves alone. */
  readonly skips?: (pod: Pod) => boolean;
}

/** Evicts all pods of a cordoned node, retrying until they are gone or nothing more can happen. */
export function drainNode(world: World, name: string): Drained {
  return runTogether(world, [draining(world, name)])[0] ?? { blocked: [], remaining: [] };
}

/** Does what `drainNode` does, as a task that can run beside the drains of other nodes. */
export function* draining(world: World, name: string, options: DrainOptions = {}): Task<Drained> {
  const { choices, clock } = world;
  const { deadline = Infinity, skips } = options;
  const since = clock.now;
  const refusals = new Map<Pod, EvictionRefusal>();
  // Finished pods go first, since one of them may be what makes a budget fail.
  let left = choices
    .order(world.nodes.podsOn(name))
    .filter((pod) => !isLeftByDrain(pod) && !skips?.(pod))
    .toSorted((a, b) => Number(isFinished(b)) - Number(isFinished(a)));

  for (let isRetry = false; ; isRetry = true) {
    const asked = left.filter(({ isTerminating }) => !isTerminating);
    const held = asked.filter((pod) => !tryToEvict(world, pod, refusals));
    left = left.filter(({ isGone }) => !isGone);
    if (left.length === 0) break;
    const wasIdle = isRetry && held.length === asked.length;
    const isLate = wasIdle && clock.now >= deadline && held.length === left.length;
    if (isLate && !held.some((pod) => mayYetBeEvicted(world, pod))) break;
    if (!(yield { since, everySeconds: held.length > 0 ? RETRY_SECONDS : 1, wasIdle })) break;
  }
  world.settle();

  const refused = [...refusals].filter(([pod]) => !pod.isTerminating);
  world.nodes.drained.set(name, new Set(refusals.keys()));
  const halted = new Map(
    refused.map(([pod, refusal]) => [pod, refusedEviction(pod, refusal, world)]),
  );
  const returns = returnsTo(world, name);
  // The usual trial lists every drain that has halted, as when the first timeout ends an upgrade.
  if (halted.size > 0 && deadline < Infinity && choices.goesOtherWay()) {
    const until = deadline + TIMEOUT_DELAY_FACTOR * choices.delay();
    for (const pod of yield* askingUntil(world, refusals, until)) halted.delete(pod);
  }
  return { blocked: [...halted.values(), ...returns], remaining: [...halted.keys()] };
}

/**
 * Goes on asking for the pods of a drain that has halted, since what another drain deletes by force
 * can free them. Returns those that have left.
 */
function* askingUntil(
  world: World,
  refusals: Map<Pod, EvictionRefusal>,
  until: number,
): Task<Pod[]> {
  const { clock } = world;
  const since = clock.now;
  const pods = [...refusals.keys()];
  while (clock.now < until) {
    const asked = pods.filter(({ isTerminating }) => !isTerminating);
    const held = asked.filter((pod) => !tryToEvict(world, pod, refusals));
    if (held.length === 0) break;
    yield { since, everySeconds: RETRY_SECONDS, wasIdle: held.length === asked.length, until };
  }
  const freed = pods.filter(({ isTerminating }) => isTerminating);
  while (freed.some(({ isGone }) => !isGone)) yield clock.now + 1;
  return freed;
}

function tryToEvict(world: World, pod: Pod, refusals: Map<Pod, EvictionRefusal>): boolean {
  letOperatorStepIn(pod, world);
  const refusal = refusalToEvict(pod, world.budgets.statesFor(pod));
  if (!refusal) {
    world.delete(pod, 'evicted', `${pod.name} is evicted from ${pod.node}`);
    return true;
  }
  if (!refusals.has(pod)) {
    const message = `${pod.name} has to wait (${refusal.httpStatus}): ${refusal.message}`;
    world.journal.notePod('blocked', pod, message);
    world.journal.noteBlocked(pod);
  }
  refusals.set(pod, refusal);
  return false;
}

/** Whether a pod of its workload or its budgets is coming or going. Our times cannot prove a timeout then. */
function mayYetBeEvicted({ budgets }: World, pod: Pod): boolean {
  const isChanging = (other: Pod) =>
    other.isTerminating || (!other.isReady && !other.isStuck && !isFinished(other));
  const groups = [pod.owner?.pods ?? [], ...budgets.statesFor(pod).map(({ pods }) => pods)];
  return groups.some((pods) => [...pods].some(isChanging));
}
