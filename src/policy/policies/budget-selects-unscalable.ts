import { BUDGET, coversReplicas, needsScale } from '../cel/budget.ts';
import { titleOf } from '../cel/object.ts';
import { all, not, sentence } from '../cel/syntax.ts';
import {
  isFinishedForGood,
  isSelectedBy,
  makesPods,
  removesFinishedPods,
  type WorkloadRole,
} from '../cel/workload.ts';
import { against, between, type Guard } from '../guard.ts';

const rule = 'budget-selects-unscalable' as const;
const JOB: WorkloadRole = { name: 'job', kinds: ['Job', 'CronJob'] };
const DAEMON: WorkloadRole = { name: 'daemon', kinds: ['DaemonSet'] };

function breaksBudget(role: WorkloadRole) {
  return all(needsScale(BUDGET), isSelectedBy(role, 'budget.spec.selector'), makesPods(role));
}

function explanation({ name }: WorkloadRole) {
  return sentence`${titleOf('budget')} selects the pods of ${titleOf(name)}, which has no replica count, so the budget will allow no eviction and drains will hang`;
}

const ofJob = { rule, fault: all(breaksBudget(JOB), not(removesFinishedPods(JOB))) };
const ofDaemon = { rule, fault: breaksBudget(DAEMON) };

export const budgetSelectsUnscalable: readonly Guard[] = [
  ...between(JOB, BUDGET, {
    ...ofJob,
    provided: not(isFinishedForGood(JOB)),
    message: sentence`${explanation(JOB)}. Give those pods labels that the budget does not select.`,
  }),
  ...against(
    BUDGET,
    { ...JOB, kinds: ['Job'] },
    {
      ...ofJob,
      provided: isFinishedForGood(JOB),
      warnsOnly: true,
      message: sentence`${explanation(JOB)} if its finished pods are still there. Delete the Job.`,
    },
  ),
  // A DaemonSet's own pods are never evicted, so it does harm only beside another workload.
  ...against(DAEMON, BUDGET, {
    ...ofDaemon,
    provided: coversReplicas(BUDGET),
    message: sentence`${explanation(DAEMON)}. Narrow the selector of the budget.`,
  }),
  ...between(DAEMON, BUDGET, {
    ...ofDaemon,
    provided: not(coversReplicas(BUDGET)),
    warnsOnly: true,
    message: sentence`${explanation(DAEMON)} if it selects another workload too.`,
  }),
];
