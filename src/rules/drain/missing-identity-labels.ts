import { set } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { list } from '../../base/words.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { IDENTITY_KEYS, labelValueFault } from '../../kube/objects/labels.ts';
import { isDormant, podLabelsField, type Workload } from '../../kube/workloads/workload.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { INSTANCE, mayHoldRelease } from './release-name.ts';

const OLDER_LABELS: Readonly<Record<string, string>> = {
  'app.kubernetes.io/name': 'app',
  [INSTANCE]: 'release',
};

export const missingIdentityLabels = defineRule({
  id: 'missing-identity-labels',
  operation: 'drain',
  stake: 'upkeep',
  scope: 'all',
  needs: ['selector'],
  severities: ['advice'],
  what: 'Pods lack one of the labels `app.kubernetes.io/name`, `instance` and `component`.',
  why: 'Together the three say which application, which installation of it and which part. With them a budget or Service can select one workload exactly, whatever Jobs and second releases are added later.',
  example: `
  kind: Deployment
  spec:
    template:
      metadata:
        labels:
          app: web
+         app.kubernetes.io/name: shop
+         app.kubernetes.io/instance: shop-eu
+         app.kubernetes.io/component: web`,
  fix: {
    safety: 'unsafe',
    note: 'Add them to the pod template only, since a live selector cannot change. That starts a rollout. In a chart of your own, no value that holds the release name is written.',
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      const missing = IDENTITY_KEYS.filter((key) => !workload.pod.labels.has(key));
      if (missing.length === 0 || isDormant(workload)) continue;
      const written = podLabelsField(workload);
      if ([written.value, ...workload.pod.labels.keys()].some(isPlaceholder)) continue;
      yield {
        severity: 'advice',
        object: workload.object,
        message: `The pods of ${nameOf(workload)} lack ${list(missing)}.`,
        marks: [mark(written, 'what budgets and Services have to go by')],
        help: `add ${missing.length === 1 ? 'it' : 'them'} to the pods' labels, and select by name, instance and component in new objects`,
        fix: fixOf(workload, missing, inventory),
      };
    }
  },
});

/** Gives each missing label the value of its older equivalent, or else a name of the workload. */
function fixOf(
  workload: Workload,
  missing: readonly string[],
  inventory: Inventory,
): Fix | undefined {
  const { object, selectorField } = workload;
  const labels = podLabelsField(workload);
  // An old API version makes its selector from these labels.
  if (selectorField.key === 'labels') return undefined;
  const { release } = inventory.unitOf(object);
  // A vendor's chart is changed through the release, where the name of that release may stand.
  const releaseName = release?.isChartElsewhere ? release.name : undefined;
  const sourceOf = (key: string) => {
    const older = labels.get(OLDER_LABELS[key] ?? 'component');
    if (older.text()) return older;
    if (release && !(key in OLDER_LABELS)) return componentNameOf(workload, inventory);
    if (release && releaseName === undefined) return undefined;
    return release && key === INSTANCE ? releaseName : object.field.get('metadata', 'name');
  };
  const changes = missing.flatMap((key) => {
    const source = sourceOf(key);
    const value = typeof source === 'string' ? source : source?.text();
    if (!value || labelValueFault(value) !== undefined) return [];
    const isForAllReleases = release && releaseName === undefined;
    return isForAllReleases && mayHoldRelease(value, workload)
      ? []
      : set(labels.get(key), source, 'spec');
  });
  if (changes.length < missing.length) return undefined;
  return {
    summary: `add ${list(missing)} to its pods`,
    changes,
    // Other releases may share the values or the patch, and must not be labelled as this one.
    ...(releaseName !== undefined && { exclusive: labels }),
  };
}

/** A chart names its objects after the release, so only a container of its own can name the component. */
function componentNameOf(workload: Workload, { workloads }: Inventory): Field | undefined {
  const [first] = workload.pod.containers;
  if (!first) return undefined;
  const isTaken = workloads.some(
    (other) =>
      other !== workload &&
      other.pod.labels.get(INSTANCE) === workload.pod.labels.get(INSTANCE) &&
      other.pod.containers[0]?.name === first.name,
  );
  return isTaken ? undefined : first.field.get('name');
}
