import { UNHEALTHY_POLICY_SINCE } from '../../kube/budget.ts';
import { isPlaceholder } from '../../source/placeholder.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { coveredBy, isEvicted } from './coverage.ts';

export const budgetHoldsUnhealthy: Rule = {
  id: 'budget-holds-unhealthy',
  operation: 'drain',
  severities: ['advice'],
  what: 'A PodDisruptionBudget would refuse to evict pods that are not ready. It is reported from Kubernetes 1.27, where the policy that frees them is on by default.',
  why: 'While a workload is below its budget, even its crash-looping pods cannot be evicted. One broken application then holds up the upgrade of a whole cluster.',
  example: `
  kind: Deployment
  spec: {replicas: 3}
  ---
  kind: PodDisruptionBudget
  spec:
    maxUnavailable: 1
+   unhealthyPodEvictionPolicy: AlwaysAllow`,
  fix: {
    safety: 'safe',
    note: 'Pods that are not ready serve no traffic, so evicting them loses none.',
  },

  *check({ inventory, kubeVersion }) {
    if (kubeVersion < UNHEALTHY_POLICY_SINCE) return;
    for (const budget of inventory.budgets) {
      const policy = budget.object.field.get('spec', 'unhealthyPodEvictionPolicy');
      const workloads = coveredBy(budget, inventory).filter(isEvicted);
      const [victim] = workloads;
      if (budget.alwaysEvictsUnhealthy || isPlaceholder(policy.value) || !victim) continue;
      yield {
        severity: 'advice',
        object: budget.object,
        workloads,
        message: `If the pods of ${nameOf(victim)} are failing, its budget blocks drains until they recover.`,
        marks: [mark(policy, 'unready pods are protected too')],
        help: 'set unhealthyPodEvictionPolicy: AlwaysAllow',
      };
    }
  },
};
