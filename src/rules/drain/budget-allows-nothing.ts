import { replace, set } from '../../base/change.ts';
import { sum } from '../../base/collections.ts';
import { count } from '../../base/words.ts';
import type { Inventory, Scale } from '../../inventory/inventory.ts';
import {
  type Budget,
  type BudgetLimit,
  budgetStatus,
  type BudgetStatus,
  formatLimit,
} from '../../kube/disruption/budget.ts';
import { controllerOf } from '../../kube/objects/object.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, type Fix, mark, type Mark } from '../rule.ts';
import { nameOf, scaleMark } from '../wording.ts';
import {
  coveredBy,
  groupsCoveredBy,
  isEvicted,
  UPGRADE_FAILS,
  willOrMay,
} from './budget-coverage.ts';
import { leaderHoldingKarpenter } from './held-leader.ts';

/** Stands for an unknown replica count. A budget that blocks at this size blocks at any. */
const ANY_SIZE = 1_000_000;

export const budgetAllowsNothing = defineRule({
  id: 'budget-allows-nothing',
  operation: 'drain',
  stake: 'operation',
  scope: 'budgeted',
  needs: ['poddisruptionbudgets', 'replicas'],
  severities: ['error', 'warning'],
  what: 'A PodDisruptionBudget allows no eviction even when every pod that it selects is healthy. It is a warning where that holds only while an autoscaler is near its minimum, and where it holds a primary that its operator would move in a drain, on nodes of Karpenter with no `terminationGracePeriod`.',
  why: 'Every eviction is refused, for good, so the node cannot be drained. Percentages round up: `minAvailable: 80%` blocks anything up to four replicas. A budget with neither limit blocks as well.',
  example: `
  kind: Deployment
  spec: {replicas: 2}
  ---
  kind: PodDisruptionBudget
  spec:
-   minAvailable: 2
+   maxUnavailable: 1`,
  fix: {
    safety: 'unsafe',
    note: 'A drain can then take one pod at a time, which for a single replica is downtime. More replicas avoid that.',
  },

  *check({ inventory }) {
    for (const budget of inventory.budgets) {
      const { limit } = budget;
      const covered = coveredBy(budget, inventory).filter(({ isLongRunning }) => isLongRunning);
      const evicted = covered.filter(isEvicted);
      const [affected] = evicted;
      if (!limit || !affected) continue;
      // An operator takes the lead off a pod, and with it this budget, before that pod is evicted.
      const handsOver = evicted.every((each) =>
        groupsCoveredBy(budget, each)?.every((group) => group.canHandOver),
      );
      const scales = covered.map((each) => inventory.scaleOf(each));
      const unseen = hasPodsOfUnknownNumber(budget, inventory) ? ANY_SIZE : 0;
      const statusAt = (sizeOf: (scale: Scale) => number | undefined) => {
        const sizes = scales.map((each) => Math.max(1, sizeOf(each) ?? ANY_SIZE));
        const selected = covered.map((each, at) => podsSelected(budget, each, sizes[at] ?? 0));
        const total = unseen + sum(selected);
        const scale = unseen + sum(sizes.filter((_, at) => !isBare(covered[at])));
        return budgetStatus(limit, { total, healthy: total, scale });
      };
      const atFloor = statusAt(({ floor, ceiling }) => floor ?? ceiling);
      if (atFloor.disruptionsAllowed > 0) continue;
      if (handsOver) {
        yield* leaderHoldingKarpenter(budget, affected, inventory);
        continue;
      }
      const atCeiling = statusAt(({ ceiling }) => ceiling);
      // An autoscaler that a cluster did not let us list may add pods.
      const mayGrow =
        inventory.unlistedResources.includes('horizontalpodautoscalers') &&
        statusAt(() => undefined).disruptionsAllowed > 0;
      const isAlways = atCeiling.disruptionsAllowed === 0 && !mayGrow;
      const sizeMarks = scales
        .filter((each) => (isAlways ? each.ceiling : each.floor) !== undefined)
        .map(isAlways ? ceilingMark : scaleMark);
      const bound = isAlways ? 'at most' : 'as few as';
      const isFixed = scales.every(({ autoscaler }) => !autoscaler);
      yield {
        severity: isAlways ? 'error' : 'warning',
        object: budget.object,
        workloads: evicted,
        message: `Draining a node that runs ${nameOf(affected)} ${willOrMay(evicted)} hang${isAlways ? '' : ' while it is scaled down'}: its budget allows no eviction.`,
        marks: [mark(budget.limitField, 'leaves no pod to spare'), ...sizeMarks.slice(0, 3)],
        detail: `${arithmeticOf(limit, isAlways ? atCeiling : atFloor, covered, isFixed ? '' : `${bound} `)} ${UPGRADE_FAILS}`,
        help: helpFor(limit, covered),
        fix: covered.every(isBare) ? undefined : fixOf(budget, atFloor.currentHealthy),
      };
    }
  },
});

function isBare(workload: Workload | undefined): boolean {
  return workload?.kind === 'Pod' && !workload.operator;
}

/** Counts the pods that a budget selects of a workload that has `size` in all. */
function podsSelected(budget: Budget, workload: Workload, size: number): number {
  const groups = groupsCoveredBy(budget, workload);
  if (!groups || groups.length === workload.podGroups?.length) return size;
  return sum(groups.map((group) => group.size ?? ANY_SIZE));
}

/** Whether the budget may also select pods that we cannot count, which could leave it room. */
function hasPodsOfUnknownNumber({ selector, object }: Budget, inventory: Inventory): boolean {
  const possible = inventory.selectPossible(selector, object.namespace);
  return (
    possible.length > inventory.workloadsOf(object).length ||
    possible.some(
      (each) =>
        each.kind === 'Pod' &&
        controllerOf(each.object) !== undefined &&
        !(each.podGroups && each.object.isLive),
    ) ||
    possible
      .map((each) => inventory.adopterOf(each))
      .some((adopter) => adopter && !possible.includes(adopter)) ||
    possible.some((each) => each.lender?.keepsItsPods) ||
    (selector?.length === 0 && inventory.unseen.length > 0)
  );
}

function ceilingMark(scale: Scale): Mark {
  const { autoscaler, ceiling } = scale;
  if (!autoscaler || ceiling === undefined) return scaleMark(scale);
  return mark(autoscaler.ceilingField, `never runs more than ${count(ceiling, 'replica')}`);
}

function fixOf({ object }: Budget, fewestPods: number): Fix {
  const spec = object.field.get('spec');
  const [least, most] = [spec.get('minAvailable'), spec.get('maxUnavailable')];
  const changes = least.isSet ? replace(least, most, 1) : [set(most, 1, 'selector')];
  // Many charts can print no other limit than minAvailable.
  const otherwise = {
    summary: `leave one pod to spare, with minAvailable: ${fewestPods - 1}`,
    changes: [set(least, fewestPods - 1)],
    exclusive: least,
  };
  return {
    otherwise: least.isSet && !most.isSet && fewestPods < ANY_SIZE ? otherwise : undefined,
    summary: 'let one pod at a time be evicted, with maxUnavailable: 1',
    changes,
    exclusive: most,
  };
}

function helpFor(limit: BudgetLimit, covered: readonly Workload[]): string {
  if (covered.every(isBare))
    return 'run the pods as a Deployment or a StatefulSet, with maxUnavailable: 1';
  if (limit.type !== 'minAvailable') return 'set maxUnavailable: 1';
  const isAll = limit.portion.isPercent && limit.portion.amount === 100;
  return `use maxUnavailable: 1 instead${isAll ? '' : ', or run more replicas'}`;
}

function arithmeticOf(
  limit: BudgetLimit,
  { desiredHealthy: needed, currentHealthy: healthy }: BudgetStatus,
  covered: readonly Workload[],
  bound: string,
): string {
  if (limit.type === 'neither')
    return 'With neither minAvailable nor maxUnavailable, Kubernetes refuses every eviction.';
  if (needed === 0 && covered.every(isBare)) {
    return `${formatLimit(limit)} needs a replica count, and bare pods have none.`;
  }
  if (healthy >= ANY_SIZE) return `${formatLimit(limit)} needs every pod to stay.`;
  return `${formatLimit(limit)} needs ${count(needed, 'healthy pod')}, and there ${healthy === 1 ? 'is' : 'are'} ${bound}${healthy}.`;
}
