import type { Field } from '../base/field.ts';
import { count, list } from '../base/words.ts';
import type { Scale } from '../inventory/inventory.ts';
import { type KubeObject, titleOf } from '../kube/objects/object.ts';
import { formatQuantity } from '../kube/objects/quantity.ts';
import type { QuotaRoom } from '../kube/objects/quota.ts';
import { droppedBy } from '../kube/versions/dropped-fields.ts';
import { FEATURE_GATES, type FeatureGate } from '../kube/versions/feature-gates.ts';
import { formatKubeVersion } from '../kube/versions/version.ts';
import { podLabelsField, type Workload } from '../kube/workloads/workload.ts';
import { mark, type Mark } from './rule.ts';

/** Formats a name such as "Deployment shop/web", and leaves out the default namespace. */
export function nameOf(
  subject: Workload | Pick<KubeObject, 'kind' | 'namespace' | 'name'>,
): string {
  const { kind, namespace, name } = 'object' in subject ? subject.object : subject;
  return namespace === '' || namespace === 'default'
    ? `${kind} ${name}`
    : `${kind} ${namespace}/${name}`;
}

/** Formats a list such as "Deployment web and Job migrate". */
export function titlesOf(subjects: readonly { readonly object: KubeObject }[]): string {
  return list(subjects.map(({ object }) => titleOf(object)));
}

export function scaleMark({ field, floor, autoscaler }: Scale): Mark {
  const replicas = floor === undefined ? 'an unknown number of replicas' : count(floor, 'replica');
  const label = autoscaler ? `may scale down to ${replicas}` : `runs ${replicas}`;
  return mark(field, field.isSet ? label : `${label}, by default`);
}

export function droppedMark(gate: FeatureGate, field: Field): Mark {
  const { since } = FEATURE_GATES[gate];
  const until = since ? ` before Kubernetes ${formatKubeVersion(since)}` : '';
  return mark(field, `is dropped: the feature gate ${gate} is off by default${until}`);
}

/** Marks the fields that would have prevented a finding, had the API server kept them. */
export function droppedMarks(gate: FeatureGate, object: KubeObject, holder?: Field): Mark[] {
  return droppedBy(gate, object, holder).map((field) => droppedMark(gate, field));
}

export function quotaMark({ limit, used }: QuotaRoom): Mark {
  return mark(limit.field, `the workloads here already take ${formatQuantity(used, limit.name)}`);
}

/** Marks the pod labels of the first three workloads, as "the pods of NAME <ending>". */
export function podLabelMarks(workloads: readonly Workload[], ending: string): Mark[] {
  return workloads
    .slice(0, 3)
    .map((each) => mark(podLabelsField(each), `the pods of ${titleOf(each.object)} ${ending}`));
}

/** Returns the `causes` key shared by findings about two workloads with overlapping labels. */
export function sharedLabelsCause(a: Workload, b: Workload): string {
  return `shared labels: ${[nameOf(a), nameOf(b)].toSorted().join()}`;
}

/** Returns the `causes` key shared by findings about a workload that no budget protects. */
export function unprotectedCause(workload: Workload): string {
  return `unprotected: ${nameOf(workload)}`;
}
