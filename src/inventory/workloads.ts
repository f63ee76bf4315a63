import { controllerOf, identity, type KubeObject, typeOf } from '../kube/object.ts';
import { readWorkload, templateOf, type Workload } from '../kube/workload.ts';

export type ObjectFinder = (
  type: string,
  namespace: string,
  name: string,
) => KubeObject | undefined;

/** The top owners among some objects: a Deployment, but not its ReplicaSets and their pods. */
export function findWorkloads(objects: readonly KubeObject[], find: ObjectFinder): Workload[] {
  const lenders = new Set<string>();
  const workloads = objects.flatMap((object) => {
    if (!templateOf(object) || hasWorkloadOwner(object, find)) return [];
    const reference = object.field.get('spec', 'workloadRef');
    if (!reference.isSet) return readWorkload(object) ?? [];
    const name = reference.get('name').text() ?? '';
    const lender = find('Deployment', object.namespace, name);
    if (lender) lenders.add(identity('Deployment', object.namespace, name));
    return (lender && readWorkload(object, lender)) ?? [];
  });
  // A Deployment that lends its template to an Argo Rollout is judged as that Rollout.
  return workloads.filter(
    ({ object }) => !lenders.has(identity(typeOf(object), object.namespace, object.name)),
  );
}

/** Argo scales down the Deployment whose template a Rollout borrows only if it is asked to. */
export function runsBesideLender({ object, spec }: Workload, find: ObjectFinder): boolean {
  const reference = spec.get('workloadRef');
  const lender = find('Deployment', object.namespace, reference.get('name').text() ?? '');
  return (
    lender !== undefined &&
    lender.field.get('spec', 'replicas').value !== 0 &&
    !/^(onsuccess|progressively)$/.test(reference.get('scaleDown').text() ?? '')
  );
}

function hasWorkloadOwner(object: KubeObject, find: ObjectFinder): boolean {
  const reference = controllerOf(object);
  if (!reference) return false;
  // `kubectl get deploy,pods` leaves out the ReplicaSet between them, but its name leads on.
  const owner =
    find(reference.type, object.namespace, reference.name) ??
    (reference.type === 'ReplicaSet'
      ? find('Deployment', object.namespace, reference.name.replace(/-[a-z\d]+$/, ''))
      : undefined);
  return owner !== undefined && owner !== object && templateOf(owner) !== undefined;
}
