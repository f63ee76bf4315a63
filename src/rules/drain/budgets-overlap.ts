import { groupBy } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import { titleOf } from '../../kube/objects/object.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { groupsCoveredBy, isEvicted, UPGRADE_FAILS, willOrMay } from './budget-coverage.ts';

export const budgetsOverlap = defineRule({
  id: 'budgets-overlap',
  operation: 'drain',
  stake: 'operation',
  scope: 'budgeted',
  needs: ['poddisruptionbudgets'],
  severities: ['error', 'warning'],
  what: 'Two or more PodDisruptionBudgets select the same pods. It is a warning where an operator may end the overlap.',
  why: 'The eviction API answers 500 for a pod under several budgets, however generous they are. `kubectl drain` does not retry it, and the node is never emptied.',
  example: `
  kind: Deployment
  spec: {replicas: 3}
  ---
  kind: PodDisruptionBudget
  spec: {maxUnavailable: 1}
- ---
- kind: PodDisruptionBudget
- metadata: {name: everything}
- spec: {maxUnavailable: 50%, selector: {}}`,
  fix: {
    note: "Only you know which budget is meant. A budget's selector, unlike a workload's, can be changed in place.",
  },

  *check({ inventory }) {
    const doublyCovered = inventory.workloads.filter(
      (each) =>
        budgetsOfOnePod(each, inventory).length > 1 && isEvicted(each) && inventory.hasPods(each),
    );
    const byBudgets = groupBy(doublyCovered, (each) =>
      budgetsOfOnePod(each, inventory)
        .map(({ object }) => nameOf(object))
        .join(),
    );
    for (const workloads of byBudgets.values()) {
      const [affected] = workloads;
      const budgets = affected ? budgetsOfOnePod(affected, inventory) : [];
      const [first, ...others] = budgets;
      if (!affected || !first) continue;
      // The overlap may be on a leader alone, and then ends once the operator can hand over.
      const isLasting = workloads.some(
        (each) => budgetsOfOnePod(each, inventory, 'healthy').length > 1,
      );
      yield {
        severity: isLasting ? 'error' : 'warning',
        object: first.object,
        workloads,
        message: `Draining a node that runs ${nameOf(affected)} ${isLasting ? willOrMay(workloads) : 'may'} fail: the budgets ${list(budgets.map(({ object }) => object.name))} ${budgets.length === 2 ? 'both' : 'all'} select its pods.`,
        marks: [
          mark(first.selectorField, `selects ${titleOf(affected.object)}`),
          ...others.slice(0, 3).map(({ selectorField }) => mark(selectorField, 'selects it too')),
        ],
        detail: `Kubernetes refuses to evict a pod that has more than one budget. ${UPGRADE_FAILS}`,
        help: others.some(({ object }) => inventory.operatorOf(object))
          ? `delete ${titleOf(first.object)}, since the operator keeps a budget of its own`
          : 'delete one budget, or narrow its selector',
      };
    }
  },
});

/** Returns the most budgets that select one pod of a workload, with the user's own first. */
function budgetsOfOnePod(
  workload: Workload,
  inventory: Inventory,
  when: 'now' | 'healthy' = 'now',
): readonly Budget[] {
  const all = inventory.budgetsOf(workload);
  if (all.length < 2 || !workload.operator) return all;
  // A leader that hands over has the budgets of the followers by the time it is evicted.
  const byGroup = workload.podGroups
    ?.filter(({ canHandOver, isWaiting }) => !canHandOver || (isWaiting && when === 'now'))
    .map((group) => all.filter((budget) => groupsCoveredBy(budget, workload)?.includes(group)));
  const [most = all] = byGroup?.toSorted((a, b) => b.length - a.length) ?? [];
  const rankOf = ({ object }: Budget) => (inventory.operatorOf(object) ? 1 : 0);
  return most.toSorted((a, b) => rankOf(a) - rankOf(b));
}
