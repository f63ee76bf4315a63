import { identity, type KubeObject, typeOf } from '../kube/object.ts';
import { readWorkload, templateOf, type Workload } from '../kube/workload.ts';
import { groupBy } from '../source/collections.ts';
import { type ObjectFinder, ownersOf } from './owners.ts';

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
  return rollUp(workloads, find).filter(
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
  return ownersOf(object, find).some(({ type, name }) => {
    const owner = find(type, object.namespace, name);
    return owner !== undefined && owner !== object && templateOf(owner) !== undefined;
  });
}

/** The pods of an operator, or of a controller that is not in the input, count as one workload under its name. */
function rollUp(workloads: readonly Workload[], find: ObjectFinder): Workload[] {
  const topOf = ({ kind, object }: Workload) =>
    kind === 'Pod' ? ownersOf(object, find).at(-1) : undefined;
  const byOwner = groupBy(workloads, (each) => {
    const top = topOf(each);
    return top ? identity(top.type, each.object.namespace, top.name) : each;
  });
  return [...byOwner.values()].flatMap(([first, ...others]) => {
    const top = first && topOf(first);
    if (!first || !top) return first ?? [];
    return {
      ...first,
      object: { ...first.object, kind: top.kind, name: top.name },
      replicas: 1 + others.length,
    };
  });
}
