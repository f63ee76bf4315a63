import type { Field } from '../../base/field.ts';
import { count } from '../../base/words.ts';

/** Returns the number of pods that a workload is meant to have. */
export function sizeOf(workload: Field): number {
  return (
    workload.get('spec', 'replicas').count() ??
    workload.get('status', 'desiredNumberScheduled').count() ??
    0
  );
}

/** Explains why a workload is not fully rolled out and available. Returns undefined if it is. */
export function whyNotReady(workload: Field): string | undefined {
  if (!isObserved(workload)) return 'its controller has not seen the change';
  const statusCount = (...keys: readonly string[]) =>
    keys.map((key) => workload.get('status', key).count()).find((each) => each !== undefined) ?? 0;
  const wanted = sizeOf(workload);
  const updated = statusCount('updatedReplicas', 'updatedNumberScheduled');
  const available = statusCount('availableReplicas', 'numberAvailable');
  const all = statusCount('replicas', 'currentNumberScheduled');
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

/** Whether the workload owns the pod. Labels cannot tell, since a Job may have the same ones. */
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
