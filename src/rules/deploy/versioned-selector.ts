import type { Workload } from '../../kube/workload.ts';
import type { Field } from '../../source/field.ts';
import { list } from '../../source/words.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const versionedSelector: Rule = {
  id: 'versioned-selector',
  operation: 'deploy',
  severities: ['warning'],
  what: 'A selector or claim template holds a label that changes with each release. Those are `helm.sh/chart`, a `chart` with a version in it, and `app.kubernetes.io/version`. A workload that has the version in its name, as in blue-green deploys, is left alone.',
  why: 'Selectors and claim templates cannot be changed. The first install works, and the first upgrade fails with "field is immutable".',
  example: `
  kind: Deployment
  spec:
    selector:
      matchLabels:
        app: web
-       helm.sh/chart: web-1.4.2
    template:
      metadata:
        labels: {app: web, helm.sh/chart: web-1.4.2}`,
  fix: {
    note: 'Taking the label out is itself a change of selector. For a live workload, delete the controller with `--cascade=orphan` and create it again, so that it adopts its pods.',
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      if (!workload.isLongRunning || workload.hook || workload.kind === 'ReplicationController')
        continue;
      const labels = fixedLabelsOf(workload).filter((label) => changesEachRelease(label, workload));
      const [first, ...others] = labels.map((label) => mark(label, 'changes with each release'));
      if (!first) continue;
      const keys = list([...new Set(labels.map(({ key }) => String(key)))]);
      yield {
        severity: 'warning',
        object: workload.object,
        message: `The next release of ${nameOf(workload)} will be refused if it changes ${keys}.`,
        marks: [first, ...others],
        detail: workload.spec.get('selector').isSet
          ? 'Selectors and claim templates cannot be changed once the object exists.'
          : "With no selector written, this API version copies all of the pods' labels into one.",
        help: 'keep version labels on the pods only. If it is live, recreate it with `kubectl delete --cascade=orphan` so that it adopts its pods',
      };
    }
  },
};

function fixedLabelsOf({ selectorField, spec }: Workload): Field[] {
  const claims = spec.get('volumeClaimTemplates').items();
  return [
    selectorField,
    selectorField.get('matchLabels'),
    ...claims.map((claim) => claim.get('metadata', 'labels')),
  ]
    .flatMap((labels) => labels.entries())
    .map(([, label]) => label);
}

function changesEachRelease(label: Field, { object }: Workload): boolean {
  const value = label.text() ?? '';
  if (label.key === 'helm.sh/chart' || label.key === 'chart') return /-v?\d+\.\d+/.test(value);
  if (label.key !== 'app.kubernetes.io/version' || /^(latest)?$/.test(value)) return false;
  return !object.name.replaceAll('.', '-').includes(value.replaceAll('.', '-'));
}
