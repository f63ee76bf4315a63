import type { Field } from '../source/field.ts';
import type { Autoscaler } from './autoscaler.ts';

const TOLERANCE = 0.1;
const SYNC_SECONDS = 15;
const DEFAULT_SCALE_DOWN_WINDOW_SECONDS = 300;

/** What the utilisation calls for, before any bound (replica_calculator.go). All pods are taken to be ready. */
export function replicasWanted(
  current: number,
  utilisationPercent: number,
  targetPercent: number,
): number {
  const ratio = Math.floor(utilisationPercent) / targetPercent;
  return Math.abs(1 - ratio) <= TOLERANCE + Number.EPSILON ? current : Math.ceil(ratio * current);
}

export interface ScalingStep {
  readonly atSeconds: number;
  readonly replicas: number;
  /** With the same load spread over these replicas. */
  readonly utilisationPercent: number;
}

/** What an autoscaler does under a steady load, until it comes to rest. */
export function scalingSteps(
  autoscaler: Autoscaler,
  from: number,
  utilisationPercent: number,
  targetPercent: number,
): ScalingStep[] {
  const { floor = 1, ceiling = Infinity, object } = autoscaler;
  const spec = object.field.get('spec');
  const behaviour =
    object.kind === 'ScaledObject'
      ? spec.get('advanced', 'horizontalPodAutoscalerConfig', 'behavior')
      : spec.get('behavior');
  const load = from * utilisationPercent;
  const steps: ScalingStep[] = [];
  // A target that was scaled to zero by hand switches its autoscaler off.
  for (let replicas = from, atSeconds = 0; replicas > 0;) {
    const isOutOfBounds = replicas > ceiling || replicas < floor;
    const wanted = isOutOfBounds
      ? replicas
      : replicasWanted(replicas, load / replicas, targetPercent);
    const bounded = Math.max(Math.max(1, floor), Math.min(ceiling, wanted));
    const pace = isOutOfBounds
      ? { replicas: bounded, seconds: SYNC_SECONDS }
      : paceOf(behaviour, replicas, bounded, steps.length === 0);
    if (pace.replicas === replicas || steps.some((step) => step.replicas === pace.replicas)) break;
    [replicas, atSeconds] = [pace.replicas, atSeconds + pace.seconds];
    steps.push({ atSeconds, replicas, utilisationPercent: Math.floor(load / replicas) });
  }
  return steps;
}

/** How far the scaling policies let it go in one move, and how long that takes. */
function paceOf(
  behaviour: Field,
  current: number,
  wanted: number,
  isFirst: boolean,
): { replicas: number; seconds: number } {
  const isUp = wanted > current;
  const rules = behaviour.get(isUp ? 'scaleUp' : 'scaleDown');
  const window =
    rules.get('stabilizationWindowSeconds').count(isUp ? 0 : DEFAULT_SCALE_DOWN_WINDOW_SECONDS) ??
    0;
  const written = rules
    .get('policies')
    .items()
    .map((policy) => {
      const value = policy.get('value').count() ?? 0;
      const share = (current * value) / 100;
      return {
        pods: policy.get('type').value === 'Pods' ? value : Math.ceil(share),
        seconds: policy.get('periodSeconds').count() ?? SYNC_SECONDS,
      };
    });
  const byDefault = isUp ? Math.max(current, behaviour.isSet ? 4 : 4 - current) : current;
  const choice = rules.get('selectPolicy').value;
  const [policy] = written.toSorted((a, b) =>
    choice === 'Min' ? a.pods - b.pods : b.pods - a.pods,
  );
  const most = choice === 'Disabled' ? 0 : (policy?.pods ?? byDefault);
  return {
    replicas: isUp ? Math.min(wanted, current + most) : Math.max(wanted, current - most),
    seconds: Math.max(SYNC_SECONDS, isFirst ? window : (policy?.seconds ?? 0)),
  };
}
