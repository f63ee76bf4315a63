import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../objects/object.ts';
import { formatPortion, parsePortion, type Portion, resolvePortion } from '../objects/portion.ts';
import { readSelector, type Selector } from '../objects/selector.ts';

export type BudgetLimit =
  | { readonly type: 'minAvailable' | 'maxUnavailable'; readonly portion: Portion }
  | { readonly type: 'neither' };

export interface Budget {
  readonly object: KubeObject;
  readonly selector: Selector | undefined;
  readonly selectorField: Field;
  /** The limit is undefined if it is invalid or a placeholder. */
  readonly limit: BudgetLimit | undefined;
  readonly limitField: Field;
  readonly alwaysEvictsUnhealthy: boolean;
}

export function readBudget(object: KubeObject): Budget {
  const spec = object.field.get('spec');
  const selectorField = spec.get('selector');
  const selector = readSelector(selectorField);
  // An empty selector means no pods in policy/v1beta1, and all of them in policy/v1.
  const selectsNone = selector?.length === 0 && object.apiVersion === 'policy/v1beta1';
  return {
    object,
    selector: selectsNone ? undefined : selector,
    selectorField,
    ...readLimit(spec),
    alwaysEvictsUnhealthy: spec.get('unhealthyPodEvictionPolicy').value === 'AlwaysAllow',
  };
}

function readLimit(spec: Field): Pick<Budget, 'limit' | 'limitField'> {
  const types = ['minAvailable', 'maxUnavailable'] as const;
  const [type, other] = types.filter((key) => spec.get(key).isSet);
  if (!type) return { limit: { type: 'neither' }, limitField: spec };
  const limitField = spec.get(type);
  const portion = parsePortion(limitField.value);
  const isValid = portion && !other && !(portion.isPercent && portion.amount > 100);
  return { limit: isValid ? { type, portion } : undefined, limitField };
}

/** Whether the controller must ask each pod's owner for its replica count. */
export function needsScale(limit: BudgetLimit): boolean {
  return (
    limit.type === 'maxUnavailable' || (limit.type === 'minAvailable' && limit.portion.isPercent)
  );
}

export interface CoveredPods {
  /** The number of pods that the budget selects, in any phase. */
  readonly total: number;
  readonly healthy: number;
  /** The replica counts of their controllers, added up. A bare pod adds nothing. */
  readonly scale: number;
}

export interface BudgetStatus {
  readonly expectedPods: number;
  readonly desiredHealthy: number;
  readonly currentHealthy: number;
  readonly disruptionsAllowed: number;
}

/** Mirrors the disruption controller (`getExpectedPodCount`). Both percentages round up. */
export function budgetStatus(limit: BudgetLimit, covered: CoveredPods): BudgetStatus {
  let expectedPods = 0;
  let desiredHealthy = 0;
  if (limit.type !== 'neither') {
    expectedPods = needsScale(limit) ? covered.scale : covered.total;
    const amount = resolvePortion(limit.portion, expectedPods, 'up');
    desiredHealthy = limit.type === 'minAvailable' ? amount : Math.max(0, expectedPods - amount);
  }
  const disruptionsAllowed = expectedPods === 0 ? 0 : Math.max(0, covered.healthy - desiredHealthy);
  return { expectedPods, desiredHealthy, currentHealthy: covered.healthy, disruptionsAllowed };
}

/** Whether the budget allows an eviction when a workload has this many replicas, all healthy. */
export function allowsEvictionAt(limit: BudgetLimit, replicas: number): boolean {
  const allHealthy = { total: replicas, healthy: replicas, scale: replicas };
  return budgetStatus(limit, allHealthy).disruptionsAllowed > 0;
}

export function formatLimit(limit: BudgetLimit): string {
  return limit.type === 'neither' ? 'no limit' : `${limit.type} ${formatPortion(limit.portion)}`;
}
