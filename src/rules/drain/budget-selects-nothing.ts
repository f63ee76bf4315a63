import { distance } from 'fastest-levenshtein';
import { set } from '../../base/change.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import { DEPLOYABLE_RESOURCES } from '../../kube/kinds/registry.ts';
import { typeOfResource } from '../../kube/objects/api-resource.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { formatSelector, meets, type Selector } from '../../kube/objects/selector.ts';
import { podLabelsField, type Workload } from '../../kube/workloads/workload.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf, unprotectedCause } from '../wording.ts';
import { budgetAllowsNothing } from './budget-allows-nothing.ts';
import { isEvicted } from './budget-coverage.ts';
import { budgetSelectsUnscalable } from './budget-selects-unscalable.ts';
import { mayHoldRelease } from './release-name.ts';

export const budgetSelectsNothing = defineRule({
  id: 'budget-selects-nothing',
  operation: 'drain',
  stake: 'uptime',
  scope: 'all',
  needs: ['poddisruptionbudgets'],
  firesOnAbsenceOf: 'pods',
  severities: ['warning', 'advice'],
  what: 'A PodDisruptionBudget selects no pod in its unit. It is a warning when it nearly matches a workload that has no budget: they share a name, or one label is missing or misspelt. Otherwise it is advice, since an operator may make pods that seatrial cannot see.',
  why: 'The workload looks protected and is not: a drain may evict all of its pods at once.',
  example: `
  kind: Deployment
  spec: {replicas: 3}
  ---
  kind: PodDisruptionBudget
  spec:
    maxUnavailable: 1
    selector:
-     matchLabels: {app: wbe}
+     matchLabels: {app: web}`,
  fix: {
    safety: 'unsafe',
    note: 'Once the budget selects the pods it starts to restrain drains, so check its limit too. Only a misspelt value is corrected.',
  },

  *check({ inventory }) {
    for (const budget of inventory.budgets) {
      const { object, selector, selectorField } = budget;
      if (inventory.selectPossible(selector, object.namespace).length > 0) continue;
      const meant = nearMissOf(budget, inventory);
      const unmet = (selector ?? []).filter(
        (each) => meant && meets(each, meant.pod.labels) === 'no',
      );
      const asked = selectorField.get('matchLabels', unmet[0]?.key ?? '');
      const own = mark(asked.isSet ? asked : selectorField, labelOf(budget));
      if (!meant) {
        yield {
          severity: 'advice',
          object,
          message: `${nameOf(object)} selects no pod that was seen.`,
          marks: [own],
          help: 'if no operator makes such pods, correct its selector or remove it',
        };
        continue;
      }
      const label =
        unmet.length > 0 ? `its pods lack ${formatSelector(unmet)}` : 'the labels of its pods';
      yield {
        severity: 'warning',
        object,
        workloads: [meant],
        message: `${nameOf(object)} protects nothing, so a drain can take every pod of ${titleOf(meant.object)} at once.`,
        marks: [own, mark(podLabelsField(meant), label)],
        help: `select the labels that the pods of ${titleOf(meant.object)} have`,
        fix: fixOf(budget, unmet, meant, inventory),
        causes: [unprotectedCause(meant)],
      };
    }
  },
});

function fixOf(
  { object, selectorField }: Budget,
  [missed, another]: Selector,
  meant: Workload,
  inventory: Inventory,
): Fix | undefined {
  if (!missed || another) return undefined;
  const asked = selectorField.get('matchLabels', missed.key);
  const actual = podLabelsField(meant).get(missed.key);
  const [written, value] = [asked.text(), actual.text()];
  if (!written || !value || !isMisspelling(written, value)) return undefined;
  // Names that differ in a number, as shard-1 and shard-2 do, are two workloads.
  if (written.replaceAll(/\d/g, '') === value.replaceAll(/\d/g, '')) return undefined;
  // In a chart, the label may hold the name of this one release.
  if (inventory.unitOf(object).release && mayHoldRelease(value, meant)) return undefined;
  return {
    summary: `select ${missed.key}=${value}`,
    changes: [set(asked, value)],
    avoids: [budgetAllowsNothing, budgetSelectsUnscalable],
  };
}

function labelOf({ selector, selectorField }: Budget): string {
  if (selector) return 'matches no pod here';
  return selectorField.isSet
    ? 'an empty selector selects nothing in policy/v1beta1'
    : 'a budget without a selector selects nothing';
}

/** Allows one wrong letter, or two swapped. With more, shop-db would pass for shop-web. */
function isMisspelling(written: string, actual: string): boolean {
  const [a, b] = [written.toLowerCase(), actual.toLowerCase()];
  const lettersOf = (word: string) => word.split('').toSorted().join('');
  return distance(a, b) <= (lettersOf(a) === lettersOf(b) ? 2 : 1);
}

function nearMissOf({ object, selector = [] }: Budget, inventory: Inventory): Workload | undefined {
  const isUnprotected = (workload: Workload) =>
    workload.isScalable &&
    // An operator labels the pods of all its resources alike, so the budget may be for an unseen one.
    !(workload.operator && inventory.unseen.some(({ code }) => code === 'made-by-operator')) &&
    isEvicted(workload) &&
    inventory.hasPods(workload) &&
    inventory.budgetsOf(workload).length === 0;
  const name = object.name.replace(/-(pdb|budget)$/, '');
  const namesake = DEPLOYABLE_RESOURCES.map(typeOfResource)
    .flatMap((type) => inventory.find(type, object.namespace, name) ?? [])
    .flatMap((each) => inventory.workloadsOf(each))
    .find(isUnprotected);
  if (namesake) return namesake;

  for (const missed of selector) {
    const rest = selector.filter((each) => each !== missed);
    const found = inventory.select(rest, object.namespace).find((workload) => {
      if (!isUnprotected(workload)) return false;
      // Another value altogether, such as another component's name, means another workload.
      const value = workload.pod.labels.get(missed.key);
      if (value !== undefined)
        return missed.operator === 'In' && missed.values.some((each) => isMisspelling(each, value));
      return (
        rest.length > 0 ||
        [...workload.pod.labels.values()].some((each) => missed.values.includes(each))
      );
    });
    if (found) return found;
  }
  return undefined;
}
