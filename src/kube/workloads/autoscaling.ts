import type { Field } from '../../base/field.ts';
import { ONE, parseQuantity } from '../objects/quantity.ts';
import type { Container } from '../pods/container.ts';
import type { Pod } from '../pods/pod.ts';
import {
  containerResourceRequirements,
  podLevelRequirements,
  type ResourceRequirements,
} from '../pods/resources.ts';
import type { Autoscaler, UtilisationMetric } from './autoscaler.ts';

const DEFAULT_TOLERANCE = 0.1;
const SYNC_SECONDS = 15;
const DEFAULT_SCALE_DOWN_WINDOW_SECONDS = 300;
/** Without a cap, a slow policy and a huge load could take millions of steps. */
const MAX_STEPS = 1000;

/** Returns the replica count before bounds apply (replica_calculator.go), with all pods ready. */
export function replicasWanted(
  current: number,
  utilisationPercent: number,
  targetPercent: number,
  tolerance = DEFAULT_TOLERANCE,
): number {
  const ratio = Math.floor(utilisationPercent) / targetPercent;
  const isTolerated = 1 - tolerance <= ratio && ratio <= 1 + tolerance;
  return isTolerated ? current : Math.ceil(ratio * current);
}

/** Returns the containers that lack the metric's request. One is enough to break the metric. */
export function containersLackingRequest(
  pod: Pod,
  { resource, container }: UtilisationMetric,
  defaults: ResourceRequirements,
): Container[] {
  if (container === undefined && podLevelRequirements(pod).requests.has(resource)) return [];
  return pod.containers
    .filter(({ name }) => (container ?? name) === name)
    .filter((each) => !containerResourceRequirements(each, defaults).requests.has(resource));
}

export interface ScalingStep {
  readonly atSeconds: number;
  readonly replicas: number;
  /** The utilisation once the same load is spread over these replicas. */
  readonly utilisationPercent: number;
}

interface Move {
  readonly replicas: number;
  readonly afterSeconds: number;
}

/** Returns the steps that an autoscaler takes under a steady load, until it settles. */
export function scalingSteps(
  autoscaler: Autoscaler,
  from: number,
  utilisationPercent: number,
  targetPercent: number,
): ScalingStep[] {
  // A target that was scaled to zero by hand switches its autoscaler off.
  if (from === 0) return [];
  const { floor = 1, ceiling = Infinity, behaviour } = autoscaler;
  const withinBounds = (replicas: number) => Math.max(1, floor, Math.min(ceiling, replicas));
  const load = from * utilisationPercent;

  function moveFrom(current: number, isFirst: boolean): Move {
    // The autoscaler jumps to a bound whatever the metrics and policies say.
    if (withinBounds(current) !== current)
      return { replicas: withinBounds(current), afterSeconds: SYNC_SECONDS };
    const isUp = load / current > targetPercent;
    const tolerance = toleranceOf(behaviour.get(isUp ? 'scaleUp' : 'scaleDown'));
    const wanted = replicasWanted(current, load / current, targetPercent, tolerance);
    return moveTowards(withinBounds(wanted), current, behaviour, isFirst);
  }

  const steps: ScalingStep[] = [];
  const visited = new Set([from]);
  while (steps.length < MAX_STEPS) {
    const last = steps.at(-1);
    const { replicas, afterSeconds } = moveFrom(last?.replicas ?? from, !last);
    if (visited.has(replicas)) break;
    visited.add(replicas);
    const atSeconds = (last?.atSeconds ?? 0) + afterSeconds;
    steps.push({ atSeconds, replicas, utilisationPercent: Math.floor(load / replicas) });
  }
  return steps;
}

function toleranceOf(rules: Field): number | undefined {
  const written = rules.get('tolerance');
  const amount = written.isSet ? parseQuantity(written.value) : undefined;
  return amount === undefined ? undefined : Number(amount) / Number(ONE);
}

/** Moves as far as the policies allow. The first move waits out the stabilisation window. */
function moveTowards(wanted: number, current: number, behaviour: Field, isFirst: boolean): Move {
  const isUp = wanted > current;
  const rules = behaviour.get(isUp ? 'scaleUp' : 'scaleDown');
  // By default a step doubles the count, or reaches 4 (without `behavior`) or adds 4 (with it).
  const defaultGrowth = Math.max(current, behaviour.isSet ? 4 : 4 - current);
  const { pods, periodSeconds } = policyOf(rules, current) ?? {
    pods: isUp ? defaultGrowth : current,
    periodSeconds: SYNC_SECONDS,
  };
  const defaultWindow = isUp ? 0 : DEFAULT_SCALE_DOWN_WINDOW_SECONDS;
  const windowSeconds = rules.get('stabilizationWindowSeconds').count() ?? defaultWindow;
  return {
    replicas: isUp ? Math.min(wanted, current + pods) : Math.max(wanted, current - pods),
    afterSeconds: Math.max(SYNC_SECONDS, isFirst ? windowSeconds : periodSeconds),
  };
}

/** Returns the policy that `selectPolicy` picks, with its value as a number of pods. */
function policyOf(rules: Field, current: number) {
  const choice = rules.get('selectPolicy').value;
  if (choice === 'Disabled') return { pods: 0, periodSeconds: 0 };
  const slowestFirst = rules
    .get('policies')
    .items()
    .map((policy) => {
      const value = policy.get('value').count() ?? 0;
      return {
        pods: policy.get('type').value === 'Pods' ? value : Math.ceil((current * value) / 100),
        periodSeconds: policy.get('periodSeconds').count() ?? SYNC_SECONDS,
      };
    })
    .toSorted((a, b) => a.pods - b.pods);
  return slowestFirst.at(choice === 'Min' ? 0 : -1);
}
