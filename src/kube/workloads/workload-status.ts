import type { Field } from '../../base/field.ts';
import { count } from '../../base/words.ts';

/** The size that a workload is meant to have. */
export function sizeOf(workload: Field): number {
  return (
    workload.get('spec', 'replicas').count() ??
    workload.get('status', 'desiredNumberScheduled').count() ??
    0
  );
}

/** Why a workload's status does not show it whole, if it does not. */
export function unreadinessOf(workload: Field): string | undefined {
  if (!isObserved(workload)) return 'its controller has not seen the change';
  const figure = (...keys: readonly string[]) =>
    keys.map((key) => workload.get('status', key).count()).find((each) => each !== undefined) ?? 0;
  const wanted = sizeOf(workload);
  const updated = figure('updatedReplicas', 'updatedNumberScheduled');
  const available = figure('availableReplicas', 'numberAvailable');
  const all = figure('replicas', 'currentNumberScheduled');
  if (updated === wanted && available === wanted && all === wanted) return undefined;
  return `it wants ${count(wanted, 'pod')} and has ${all}, of which ${updated} up to date and ${available} available`;
}

/** Whether an object's status is about its latest spec. */
export function isObserved(object: Field): boolean {
  return (
    (object.get('status', 'observedGeneration').count() ?? 0) >=
    (object.get('metadata', 'generation').count() ?? 0)
  );
}

/** Whether a pod is that workload's, and not, say, that of a Job with the same labels. */
export function isPodOf(workload: Field, pod: Field): boolean {
  const [kind, name] = [workload.get('kind').text(), workload.get('metadata', 'name').text()];
  const hash = pod.get('metadata', 'labels', 'pod-template-hash').text();
  const [ownerKind, ownerName] =
    kind === 'Deployment' ? ['ReplicaSet', `${name}-${hash}`] : [kind, name];
  return pod
    .get('metadata', 'ownerReferences')
    .items()
    .some(
      (owner) => owner.get('kind').value === ownerKind && owner.get('name').value === ownerName,
    );
}
