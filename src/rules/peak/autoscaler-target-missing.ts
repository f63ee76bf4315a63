import type { Inventory } from '../../inventory/inventory.ts';
import { type Autoscaler, cannotScale, SCALABLE_KINDS } from '../../kube/autoscaler.ts';
import { annotationOf, identity, titleOf } from '../../kube/object.ts';
import { groupBy } from '../../source/collections.ts';
import { isPlaceholder } from '../../source/placeholder.ts';
import { nearest } from '../../source/words.ts';
import { mark, type Report, type Rule } from '../rule.ts';
import { nameOf, titlesOf } from '../wording.ts';

export const autoscalerTargetMissing: Rule = {
  id: 'autoscaler-target-missing',
  operation: 'peak',
  severities: ['error', 'warning'],
  what: "An autoscaler's target cannot be scaled by it. It is an error when the kind is misspelt (all lower case does resolve) or has no replicas, or when two autoscalers share a target. It is a warning when the target is not in the unit.",
  why: 'The API server accepts the autoscaler, and only its status says that it does nothing. The workload meets the peak with the pods that it has.',
  example: `
  kind: StatefulSet
  ---
  kind: HorizontalPodAutoscaler
  spec:
    scaleTargetRef:
      apiVersion: apps/v1
-     kind: Statefulset
+     kind: StatefulSet
      name: web`,
  fix: {
    safety: 'safe',
    note: 'Correcting the spelling makes the autoscaler do what it was written to do.',
  },

  *check({ inventory }) {
    const known = inventory.autoscalers.filter(
      (each) => each.target.isKnown && !isTakenOver(each, inventory),
    );
    const byTarget = groupBy(known, ({ object, target }) =>
      identity(target.type, object.namespace, target.name),
    );
    for (const [first, ...rivals] of byTarget.values()) {
      const report =
        first &&
        (unscalable(first, inventory) ?? shared(first, rivals) ?? absent(first, inventory));
      if (report) yield report;
    }
  },
};

function unscalable({ object, target }: Autoscaler, inventory: Inventory): Report | undefined {
  if (!cannotScale(target)) return undefined;
  const meant = target.kind === 'DaemonSet' ? undefined : nearest(target.kind, SCALABLE_KINDS);
  const intended = inventory.find(meant ?? target.type, object.namespace, target.name);
  return {
    severity: 'error',
    object,
    workloads: intended ? inventory.workloadsOf(intended) : [],
    message: `${nameOf(object)} will never scale anything: ${meant ? `there is no kind ${target.kind}` : `a ${target.kind} cannot be scaled`}.`,
    marks: [mark(target.field.get('kind'), meant ? 'misspelt' : 'has no replica count')],
    help: meant
      ? `write ${meant}`
      : 'point it at a Deployment or a StatefulSet, with the apiVersion of the target',
  };
}

function shared(first: Autoscaler, rivals: readonly Autoscaler[]): Report | undefined {
  if (rivals.length === 0) return undefined;
  return {
    severity: 'error',
    object: first.object,
    message: `${titleOf(first.target)} will not be autoscaled: ${titlesOf([first, ...rivals])} share it.`,
    marks: [
      mark(first.target.field, 'scales it'),
      ...rivals.map(({ target }) => mark(target.field, 'and so does this')),
    ],
    detail: 'Kubernetes stops both with AmbiguousSelector, and KEDA refuses a second autoscaler.',
    help: 'keep one autoscaler, with all of the metrics',
  };
}

function absent({ object, target }: Autoscaler, inventory: Inventory): Report | undefined {
  if (isPlaceholder(target.name) || inventory.find(target.type, object.namespace, target.name))
    return undefined;
  const candidates = inventory
    .ofType(target.type)
    .filter(({ namespace }) => namespace === object.namespace);
  // A release or an application that was not looked into may well hold the target.
  const hasDelegate = inventory.objects.some(({ kind }) => kind === 'HelmRelease');
  if (hasDelegate || candidates.some(({ name }) => isPlaceholder(name))) return undefined;
  const meant = nearest(
    target.name,
    candidates.map(({ name }) => name),
  );
  return {
    severity: 'warning',
    object,
    workloads: candidates
      .filter(({ name }) => name === meant)
      .flatMap((each) => inventory.workloadsOf(each)),
    message: `${nameOf(object)} scales nothing unless ${titleOf(target)} is deployed from elsewhere.`,
    marks: [mark(target.field.get('name'), `no such ${target.kind} here`)],
    help: meant ? `did you mean ${meant}?` : 'correct the name, kind or namespace of the target',
  };
}

/** KEDA can be told to adopt an existing autoscaler instead of making its own. */
function isTakenOver({ object }: Autoscaler, inventory: Inventory): boolean {
  return (
    object.kind === 'HorizontalPodAutoscaler' &&
    inventory
      .ofType('ScaledObject.keda.sh')
      .some(
        ({ field }) =>
          annotationOf(field, 'scaledobject.keda.sh/transfer-hpa-ownership').value === 'true' &&
          field.get('spec', 'advanced', 'horizontalPodAutoscalerConfig', 'name').value ===
            object.name,
      )
  );
}
