import { hookOf } from '../../kube/hook.ts';
import { fixedChanges } from '../../kube/immutable.ts';
import { annotationOf, type KubeObject } from '../../kube/object.ts';
import { mark, type Rule } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const immutableChange: Rule = {
  id: 'immutable-change',
  operation: 'deploy',
  severities: ['error', 'warning'],
  what: "With `--against`, a field that cannot change differs from the earlier version. Those are a workload's selector, a StatefulSet's claim templates, service name and pod management policy, a Job's template, a Service's cluster IP, a claim's class, modes and a smaller size, a binding's role, a StorageClass's settings, and an immutable ConfigMap's data. Hooks, and objects that Argo CD or Flux is told to replace, are left alone. A Job that deletes itself gives a warning, since it may be gone by then.",
  why: 'The API server refuses the update, and the release stops half applied. The usual way out, deleting the object and creating it again, is an outage.',
  example: `
  kind: Deployment
  spec:
    selector:
      matchLabels:
        app: web
-       tier: front
    template:
      metadata:
        labels: {app: web, tier: front}`,
  fix: {
    note: 'Undo the change, or plan it: label the pod template and roll, delete the controller with `--cascade=orphan`, then create it again so that it adopts the pods.',
  },

  *check({ inventory }) {
    for (const object of inventory.objects) {
      const before = inventory.unit.previous?.get(object);
      if (!before || isRecreated(object)) continue;
      const mayBeGone = before.field.get('spec', 'ttlSecondsAfterFinished').isSet;
      for (const change of fixedChanges(before, object)) {
        yield {
          severity: mayBeGone ? 'warning' : 'error',
          object,
          message: `Updating ${nameOf(object)} will be refused${mayBeGone ? ' while the earlier one exists' : ''}: ${change.what} cannot change.`,
          marks: [mark(change.field, 'differs from the earlier version')],
          detail: `It was ${describe(change.before)}, and is now ${describe(change.after)}.`,
          help: HELP[object.kind] ?? 'undo the change, or create the object under a new name',
        };
      }
    }
  },
};

const ORPHAN =
  'undo the change, or recreate it with `kubectl delete --cascade=orphan` once its pods have the new labels';
const HELP: Readonly<Record<string, string>> = {
  Deployment: ORPHAN,
  DaemonSet: ORPHAN,
  StatefulSet:
    'undo the change, or recreate it with `kubectl delete --cascade=orphan`, which keeps its pods and claims',
  Job: 'give the Job a new name for each release, or make it a hook',
};

function isRecreated(object: KubeObject): boolean {
  const annotation = (key: string) => annotationOf(object.field, key).text() ?? '';
  return (
    hookOf(object) !== undefined ||
    annotation('argocd.argoproj.io/sync-options').includes('Force=true') ||
    /^enabled$/i.test(annotation('kustomize.toolkit.fluxcd.io/force')) ||
    annotation('kapp.k14s.io/update-strategy').includes('replace')
  );
}

function describe(value: unknown): string {
  if (value === undefined || value === null) return 'not set';
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}
