import { count, list } from '../base/words.ts';
import type { Scale } from '../inventory/inventory.ts';
import { type KubeObject, titleOf } from '../kube/objects/object.ts';
import { formatQuantity } from '../kube/objects/quantity.ts';
import type { QuotaRoom } from '../kube/objects/quota.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { mark, type Mark } from './rule.ts';

/** "Deployment shop/web". The default namespace goes without saying. */
export function nameOf(
  subject: Workload | Pick<KubeObject, 'kind' | 'namespace' | 'name'>,
): string {
  const { kind, namespace, name } = 'object' in subject ? subject.object : subject;
  return namespace === '' || namespace === 'default'
    ? `${kind} ${name}`
    : `${kind} ${namespace}/${name}`;
}

/** "Deployment web and Job migrate" */
export function titlesOf(subjects: readonly { readonly object: KubeObject }[]): string {
  return list(subjects.map(({ object }) => titleOf(object)));
}

export function scaleMark({ field, floor, autoscaler }: Scale): Mark {
  const replicas = floor === undefined ? 'an unknown number of replicas' : count(floor, 'replica');
  const label = autoscaler ? `may scale down to ${replicas}` : `runs ${replicas}`;
  return mark(field, field.isSet ? label : `${label}, by default`);
}

export function quotaMark({ limit, used }: QuotaRoom): Mark {
  return mark(limit.field, `the workloads here already take ${formatQuantity(used, limit.name)}`);
}

/** The cause of findings that come from one workload's pods carrying another's labels. */
export function sharedLabels(a: Workload, b: Workload): string {
  return `shared labels: ${[nameOf(a), nameOf(b)].toSorted().join()}`;
}
