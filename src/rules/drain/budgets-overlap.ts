import { groupBy } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { isEvicted, UPGRADE_FAILS } from './coverage.ts';

export const budgetsOverlap = defineRule({
  id: 'budgets-overlap',
  operation: 'drain',
  scope: 'budgeted',
  needs: ['poddisruptionbudgets'],
  severities: ['error'],
  what: 'Two or more PodDisruptionBudgets select the same pods.',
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
      (each) => inventory.budgetsOf(each).length > 1 && isEvicted(each) && inventory.hasPods(each),
    );
    const byBudgets = groupBy(doublyCovered, (each) =>
      inventory
        .budgetsOf(each)
        .map(({ object }) => nameOf(object))
        .join(),
    );
    for (const workloads of byBudgets.values()) {
      const [affected] = workloads;
      const budgets = affected ? inventory.budgetsOf(affected) : [];
      const [first, ...others] = budgets;
      if (!affected || !first) continue;
      yield {
        severity: 'error',
        object: first.object,
        workloads,
        message: `Draining a node that runs ${nameOf(affected)} will fail: the budgets ${list(budgets.map(({ object }) => object.name))} ${budgets.length === 2 ? 'both' : 'all'} select its pods.`,
        marks: [
          mark(first.selectorField, `selects ${titleOf(affected.object)}`),
          ...others.slice(0, 3).map(({ selectorField }) => mark(selectorField, 'selects it too')),
        ],
        detail: `Kubernetes refuses to evict a pod that has more than one budget. ${UPGRADE_FAILS}`,
        help: 'delete one budget, or narrow its selector',
      };
    }
  },
});
