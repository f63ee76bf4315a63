import { set } from '../../base/change.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import {
  type Budget,
  type BudgetLimit,
  formatLimit,
  needsScale,
} from '../../kube/disruption/budget.ts';
import { labelValueFault } from '../../kube/objects/labels.ts';
import { titleOf } from '../../kube/objects/object.ts';
import {
  isDormant,
  isJob,
  podLabelsField,
  removesFinishedPods,
  type Workload,
} from '../../kube/workloads/workload.ts';
import { livePlacementOf } from '../placement.ts';
import { defineRule, type Fix, mark, type Report } from '../rule.ts';
import { nameOf, podLabelMarks, sharedLabelsCause, titlesOf } from '../wording.ts';
import { coveredBy, isEvicted, UPGRADE_FAILS, willOrMay } from './budget-coverage.ts';

export const budgetSelectsUnscalable = defineRule({
  id: 'budget-selects-unscalable',
  operation: 'drain',
  stake: 'operation',
  scope: 'budgeted',
  needs: ['poddisruptionbudgets', 'annotations'],
  severities: ['error', 'warning'],
  what: 'A PodDisruptionBudget selects the pods of a Job, CronJob or DaemonSet, hooks included. With `maxUnavailable` or a percentage it is an error, or a warning if finished pods are removed (by `hook-succeeded` or a TTL) or the Job runs only on request. With a whole number for `minAvailable` it is a warning if the budget also covers another workload. It also fires where a cluster reports that the owner of the pods of an operator has no replica count.',
  why: "`maxUnavailable` and percentages need the replica count of every selected pod's owner. These owners have none, so the whole budget fails and allows no eviction, and one finished pod is enough. A whole number does not fail, but counts a running Job's pod as a healthy replica and lets too many real ones go.",
  example: `
  kind: Deployment
  spec: {replicas: 3}
  ---
  kind: PodDisruptionBudget
  spec:
    maxUnavailable: 1
    selector:
      matchLabels: {app: web}
  ---
  kind: Job
  spec:
    template:
      metadata:
-       labels: {app: web}
+       labels: {app: web-migrate}`,
  fix: {
    safety: 'unsafe',
    note: "Relabelling the Job's pods also takes them out of any network policy that selected them. Pods of earlier runs keep their labels, and must be deleted.",
  },

  *check({ inventory }) {
    for (const budget of inventory.budgets) {
      const { limit } = budget;
      const covered = coveredBy(budget, inventory);
      const failed = failedOnOperatorPods(budget, covered, inventory);
      if (failed) yield failed;
      const unscalable = covered.filter((each) => isJob(each) || each.controller === 'daemon');
      const others = covered.filter((each) => !unscalable.includes(each) && each.isLongRunning);
      if (!limit || limit.type === 'neither' || unscalable.length === 0) continue;
      const affected = others.length > 0 ? others : unscalable.filter(isEvicted);
      const consequence = needsScale(limit)
        ? blockedDrain(limit, affected, unscalable)
        : miscountedPods(limit.portion.amount, others, unscalable);
      if (!consequence) continue;
      yield {
        ...consequence,
        object: budget.object,
        workloads: affected,
        marks: marksOf(budget, others, unscalable),
        help: helpFor(others, unscalable),
        ...(unscalable.every(isJob) &&
          others.length > 0 && { helpUnder: () => helpFor(others, unscalable) }),
        fix:
          others.length > 0 && unscalable.every(isJob)
            ? relabellingFix(budget, unscalable)
            : undefined,
        causes: others.flatMap((other) => unscalable.map((each) => sharedLabelsCause(other, each))),
      };
    }
  },
});

/** Only a cluster knows whether an operator's resource has a replica count, and the budget's status says so. */
function failedOnOperatorPods(
  budget: Budget,
  covered: readonly Workload[],
  inventory: Inventory,
): Report | undefined {
  const operated = covered.find(({ operator, isLongRunning }) => operator && isLongRunning);
  const placement = operated && budget.object.isLive ? livePlacementOf(inventory) : undefined;
  if (!operated || !placement) return undefined;
  const state = placement
    .podsOf(operated)
    .slice(0, 1)
    .flatMap((pod) => placement.world.budgets.statesFor(pod))
    .find((each) => each.budget === budget);
  if (!state?.failure || state.culprit) return undefined;
  const workloads = covered.filter(isEvicted);
  return {
    severity: 'error',
    object: budget.object,
    workloads,
    message: `Draining a node that runs ${nameOf(operated)} ${willOrMay(workloads)} hang: its budget cannot be worked out.`,
    marks: [mark(budget.limitField, 'needs a replica count')],
    detail: `The budget's status says that Kubernetes finds none for the owner of these pods, so it allows no evictions. ${UPGRADE_FAILS}`,
    help: 'use a whole number as minAvailable',
  };
}

type Consequence = Pick<Report, 'severity' | 'message' | 'detail'>;

function blockedDrain(
  limit: BudgetLimit,
  affected: readonly Workload[],
  unscalable: readonly Workload[],
): Consequence | undefined {
  const lasting = unscalable.find((each) => !removesFinishedPods(each) && !isDormant(each));
  const [culprit, firstAffected] = [lasting ?? unscalable[0], affected[0]];
  if (!culprit || !firstAffected) return undefined;
  const when = affected.includes(culprit)
    ? 'until its pod has finished'
    : `while a pod of ${titleOf(culprit.object)} exists`;
  const staying =
    lasting && isJob(lasting) && !affected.includes(lasting)
      ? ' Its finished pods stay, and still count.'
      : '';
  return {
    severity: lasting ? 'error' : 'warning',
    message: `Draining a node that runs ${nameOf(affected.includes(culprit) ? culprit : firstAffected)} ${willOrMay(affected)} hang ${when}.`,
    detail: `${formatLimit(limit)} needs a replica count, and a ${culprit.kind} has none, so Kubernetes allows no evictions.${staying}${lasting ? ` ${UPGRADE_FAILS}` : ''}`,
  };
}

function miscountedPods(
  minAvailable: number,
  others: readonly Workload[],
  unscalable: readonly Workload[],
): Consequence | undefined {
  const [firstAffected] = others;
  const counted = unscalable.filter((each) => !isDormant(each));
  if (!firstAffected || counted.length === 0 || minAvailable === 0) return undefined;
  return {
    severity: 'warning',
    message: `A drain can take more pods of ${nameOf(firstAffected)} than its budget means to allow.`,
    detail: `The budget counts each running pod of ${titlesOf(counted)} as a healthy replica.`,
  };
}

function helpFor(others: readonly Workload[], unscalable: readonly Workload[]): string {
  if (others.length === 0) return 'remove the budget, or give it a whole number for minAvailable';
  return unscalable.every(isJob)
    ? `give the pods of ${titlesOf(unscalable)} labels that the budget does not select`
    : `narrow the selector of the budget to ${titlesOf(others)}`;
}

/** The labels that say which part of an application a pod is, the most specific first. */
const PART_LABELS = [
  'app.kubernetes.io/component',
  'component',
  'app',
  'app.kubernetes.io/name',
  'name',
];

function relabellingFix({ selector = [] }: Budget, jobs: readonly Workload[]): Fix | undefined {
  const required = selector.filter(({ operator }) => operator === 'In');
  const label =
    PART_LABELS.flatMap((key) => required.filter((each) => each.key === key))[0] ?? required[0];
  if (!label) return undefined;
  const changes = jobs.flatMap((job) => {
    const { name, field } = job.object;
    const written = podLabelsField(job).get(label.key);
    const isOwnName = !label.values.includes(name) && labelValueFault(name) === undefined;
    return written.isSet
      ? set(written, isOwnName ? field.get('metadata', 'name') : `${written.text()}-job`)
      : [];
  });
  return { summary: `give the pods of ${titlesOf(jobs)} another value for ${label.key}`, changes };
}

function marksOf(
  budget: Budget,
  others: readonly Workload[],
  unscalable: readonly Workload[],
): Report['marks'] {
  const written = budget.selectorField.get('matchLabels');
  const label =
    others.length > 0
      ? `selects not only ${titlesOf(others)} but also ${titlesOf(unscalable)}`
      : `selects ${titlesOf(unscalable)}`;
  return [
    mark(written.isSet ? written : budget.selectorField, label),
    ...podLabelMarks(unscalable, 'have these labels'),
  ];
}
