import { set } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { readLabels } from '../../kube/objects/labels.ts';
import { formatSelector, meets, readLabelSelector } from '../../kube/objects/selector.ts';
import { podLabelsField, type Workload } from '../../kube/workloads/workload.ts';
import { defineRule, type Fix, mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { versionIn } from './versioned-selector.ts';

export const selectorMismatch = defineRule({
  id: 'selector-mismatch',
  operation: 'deploy',
  stake: 'operation',
  scope: 'long-running',
  needs: ['selector'],
  severities: ['error'],
  what: "A workload's selector is missing, empty, or does not match its own pod template.",
  why: 'The API server refuses the object, so nothing is deployed. API versions before apps/v1beta2 copied a missing selector from the template; apps/v1 does not.',
  example: `
  kind: Deployment
  spec:
    selector:
-     matchLabels: {app: web-api}
+     matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}`,
  fix: {
    safety: 'safe',
    note: "Where the selector is missing, copy the template's labels into it. If the workload is already live, its selector cannot change: correct the template instead.",
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      if (workload.object.group !== 'apps' && workload.object.group !== 'extensions') continue;
      const fault = faultOf(workload, inventory);
      if (fault) yield { severity: 'error', object: workload.object, ...fault };
    }
  },
});

function faultOf(
  workload: Workload,
  inventory: Inventory,
): Omit<Report, 'severity' | 'object'> | undefined {
  const { selector, selectorField } = workload;
  const refused = () => `The API server will refuse ${nameOf(workload)}`;
  if (!selector || selector.length === 0) {
    if (isHiddenByText(selectorField)) return undefined;
    const state = selector ? 'empty' : 'missing';
    return {
      message: `${refused()}: its selector is ${state}.`,
      marks: [mark(selectorField, `the selector is ${state}`)],
      help: 'set spec.selector.matchLabels to the labels of the pod template',
      fix: fixOf(workload, inventory),
    };
  }
  // The API server compares with the template as written, before a controller adds labels.
  const written = podLabelsField(workload);
  const labels = readLabels(written);
  const unmet = selector.filter((requirement) => meets(requirement, labels) === 'no');
  const [first] = unmet;
  if (!first || isHiddenByText(written) || [...labels.keys()].some(isPlaceholder)) return undefined;
  const asked = selectorField.get('matchLabels', first.key);
  const found = labels.get(first.key);
  const actual = found === undefined ? `no ${first.key}` : `${first.key}=${found}`;
  return {
    message: `${refused()}: its selector does not match its own pods.`,
    marks: [
      mark(asked.isSet ? asked : selectorField, `asks for ${formatSelector(unmet)}`),
      mark(written.get(first.key), `the pods have ${actual}`),
    ],
    help: 'give the pod template the labels that the selector asks for',
  };
}

/** Leaves version labels out of the selector, since they would get the next release refused. */
function fixOf(workload: Workload, inventory: Inventory): Fix | undefined {
  const labels = podLabelsField(workload);
  const stable = labels.entries().filter(([key, field]) => versionIn({ key, field }) === undefined);
  if (stable.length === 0) return undefined;
  const matchLabels =
    stable.length === labels.entries().length ? labels : Object.fromEntries(stable);
  const selector = readLabelSelector(labels).filter(({ key }) =>
    stable.some(([own]) => own === key),
  );
  const stranger = inventory
    .selectPossible(selector, workload.pod.namespace)
    .find((each) => each !== workload);
  return {
    ...(stranger && {
      isUnsafe: true,
      effect: `The selector then matches the pods of ${nameOf(stranger)} too, and may take over those that have no owner.`,
    }),
    summary: 'select the labels of its pods',
    changes: [set(workload.spec.get('selector', 'matchLabels'), matchLabels, 'template')],
  };
}

/** Whether the field or an ancestor is text (a placeholder or an invalid value), not a mapping. */
function isHiddenByText(field: Field | undefined): boolean {
  return field !== undefined && (field.text() !== undefined || isHiddenByText(field.parent));
}
