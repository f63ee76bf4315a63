import { BUDGET, coversPods } from '../cel/budget.ts';
import { mayReplace, titleOf } from '../cel/object.ts';
import { includes } from '../cel/selector.ts';
import { all, any, not, sentence } from '../cel/syntax.ts';
import { against, type Guard, type Role } from '../guard.ts';

const RIVAL: Role = { ...BUDGET, name: 'rival' };

const includesRival = includes('budget.spec.selector', 'rival.spec.selector');
const overlap = {
  rule: 'budgets-overlap' as const,
  fault: all(
    'has(budget.spec.selector) && has(rival.spec.selector)',
    any(includesRival, includes('rival.spec.selector', 'budget.spec.selector')),
  ),
};

// A budget narrower than its rival may select none of the pods that the rival has counted.
const isProven = all(coversPods(RIVAL), includesRival, not(mayReplace('budget', 'rival')));

export const budgetsOverlap: readonly Guard[] = [
  ...against(BUDGET, RIVAL, {
    ...overlap,
    provided: isProven,
    message: sentence`${titleOf('budget')} selects the pods that ${titleOf('rival')} already has, and a pod under two budgets cannot be evicted. Delete one, or narrow its selector.`,
  }),
  ...against(BUDGET, RIVAL, {
    ...overlap,
    provided: not(isProven),
    warnsOnly: true,
    message: sentence`The selectors of ${titleOf('budget')} and ${titleOf('rival')} overlap. While both exist, a pod that they share cannot be evicted.`,
  }),
];
