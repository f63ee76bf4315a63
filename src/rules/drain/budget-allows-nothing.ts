import type { Inventory, Scale } from '../../inventory/inventory.ts';
import { type Budget, type BudgetLimit, budgetStatus, formatLimit } from '../../kube/budget.ts';
import { controllerOf } from '../../kube/object.ts';
import type { Workload } from '../../kube/workload.ts';
import { sum } from '../../source/collections.ts';
import { count } from '../../source/words.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf, scaleMark } from '../wording.ts';
import { coveredBy, isEvicted, UPGRADE_FAILS } from './coverage.ts';

/** Stands for a size that is not known: what blocks even at this size blocks at any. */
const ANY_SIZE = 1_000_000;

export const budgetAllowsNothing: Rule = {
  id: 'budget-allows-nothing',
  operation: 'drain',
  severities: ['error', 'warning'],
  what: 'A PodDisruptionBudget allows no eviction even when every pod that it selects is healthy. It is a warning where that holds only while an autoscaler is near its minimum.',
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
      const [victim] = evicted;
      if (!limit || !victim || hasPodsOfUnknownNumber(budget, inventory)) continue;
      const statusAt = (sizeOf: (scale: Scale) => number | undefined) => {
        const sizes = covered.map((each) =>
          Math.max(1, sizeOf(inventory.scaleOf(each)) ?? ANY_SIZE),
        );
        const scale = sum(sizes.filter((_, at) => covered[at]?.kind !== 'Pod'));
        return budgetStatus(limit, { total: sum(sizes), healthy: sum(sizes), scale });
      };
      const atFloor = statusAt(({ floor }) => floor);
      if (atFloor.disruptionsAllowed > 0) continue;
      const isAlways = statusAt(({ ceiling }) => ceiling).disruptionsAllowed === 0;
      const scales = covered
        .map((each) => inventory.scaleOf(each))
        .filter(({ floor }) => floor !== undefined);
      yield {
        severity: isAlways ? 'error' : 'warning',
        object: budget.object,
        workloads: evicted,
        message: `Draining a node that runs ${nameOf(victim)} will hang${isAlways ? '' : ' while it is scaled down'}: its budget allows no eviction.`,
        marks: [
          mark(budget.limitField, 'leaves no pod to spare'),
          ...scales.slice(0, 3).map(scaleMark),
        ],
        detail: `${arithmeticOf(limit, atFloor.desiredHealthy, atFloor.currentHealthy, covered)} ${UPGRADE_FAILS}`,
        help:
          limit.type === 'minAvailable'
            ? 'use maxUnavailable: 1 instead, or run more replicas'
            : 'set maxUnavailable: 1',
      };
    }
  },
};

/** Pods that it may or may not select, or whose controller we cannot see, could leave it room. */
function hasPodsOfUnknownNumber({ selector, object }: Budget, inventory: Inventory): boolean {
  const possible = inventory.selectPossible(selector, object.namespace);
  return (
    possible.length > inventory.workloadsOf(object).length ||
    possible.some((each) => each.kind === 'Pod' && controllerOf(each.object) !== undefined)
  );
}

function arithmeticOf(
  limit: BudgetLimit,
  needed: number,
  healthy: number,
  covered: readonly Workload[],
): string {
  if (limit.type === 'neither')
    return 'With neither minAvailable nor maxUnavailable, Kubernetes refuses every eviction.';
  if (needed === 0 && covered.every(({ kind }) => kind === 'Pod')) {
    return `${formatLimit(limit)} needs a replica count, and bare pods have none.`;
  }
  if (healthy >= ANY_SIZE) return `${formatLimit(limit)} needs every pod to stay.`;
  return `${formatLimit(limit)} needs ${count(needed, 'healthy pod')}, and there ${healthy === 1 ? 'is' : 'are'} ${healthy}.`;
}
