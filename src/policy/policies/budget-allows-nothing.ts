import { BUDGET } from '../cel/budget.ts';
import { titleOf } from '../cel/object.ts';
import { amountOf, resolved } from '../cel/portion.ts';
import { all, choose, not, sentence } from '../cel/syntax.ts';
import { isSelectedBy, makesPods, type WorkloadRole } from '../cel/workload.ts';
import { between, type Guard } from '../guard.ts';

const rule = 'budget-allows-nothing' as const;
const WORKLOAD: WorkloadRole = { name: 'workload', kinds: ['Deployment', 'StatefulSet'] };

const isCovered = all(isSelectedBy(WORKLOAD, 'budget.spec.selector'), makesPods(WORKLOAD));

const blocksAtAnySize = choose(
  'has(budget.spec.maxUnavailable)',
  `${amountOf('budget.spec.maxUnavailable')} == 0`,
  `string(budget.spec.?minAvailable.orValue('100%')) == '100%'`,
);

const blocksAtThisSize = all(
  'has(budget.spec.minAvailable)',
  `${resolved('budget.spec.minAvailable', 'workload.spec.replicas', 'up')} >= workload.spec.replicas`,
);

export const budgetAllowsNothing: readonly Guard[] = [
  ...between(WORKLOAD, BUDGET, {
    rule,
    fault: all(blocksAtAnySize, isCovered),
    message: sentence`${titleOf('budget')} lets no pod of ${titleOf('workload')} be evicted, however many there are, so drains will hang. Set maxUnavailable: 1.`,
  }),
  ...between(WORKLOAD, BUDGET, {
    rule,
    fault: all(blocksAtThisSize, not(blocksAtAnySize), isCovered),
    warnsOnly: true,
    message: sentence`${titleOf('budget')} needs every pod of ${titleOf('workload')} (replicas: ${'string(workload.spec.replicas)'}), so drains will hang unless an autoscaler or another workload adds pods. Use maxUnavailable: 1 instead.`,
  }),
];
