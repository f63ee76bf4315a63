import { type Change, remove, set, setIfAbsent } from '../../../base/change.ts';
import type { Field } from '../../../base/field.ts';
import type { Inventory } from '../../../inventory/inventory.ts';
import type { KubeObject } from '../../../kube/objects/object.ts';
import { LARGEST_INT32 } from '../../../kube/objects/portion.ts';

/** Converts to apps/v1. Defaults are from `pkg/apis/{extensions,apps}/v1beta1/defaults.go`. */
export function convertWorkload(object: KubeObject, inventory: Inventory): Change[] {
  const { field, apiVersion } = object;
  const spec = field.get('spec');
  // An autoscaler that no longer finds its target would start to scale, which is no safe change.
  const retargeted = inventory
    .workloadsOf(object)
    .flatMap((workload) => inventory.autoscalersOf(workload))
    .map(({ target }) => target.field.get('apiVersion'))
    .filter(({ value }) => /^(extensions|apps)\/v1beta/.test(String(value)))
    .map((written) => set(written, 'apps/v1'));
  if (apiVersion === 'apps/v1beta2') return retargeted;

  const labels = spec.get('template', 'metadata', 'labels');
  const copies = [
    ...setIfAbsent(field.get('metadata', 'labels'), labels),
    ...setIfAbsent(spec.get('selector'), { matchLabels: labels }, 'template'),
  ];
  return [
    ...(labels.isSet ? copies : []),
    ...oldDefaultsOf(object, spec),
    ...remove(spec.get('rollbackTo')),
    ...remove(spec.get('templateGeneration')),
    ...retargeted,
  ];
}

function oldDefaultsOf({ kind, group }: KubeObject, spec: Field): Change[] {
  const keep = (path: readonly string[], value: unknown) =>
    setIfAbsent(spec.get(...path), value, 'template');
  if (kind === 'ReplicaSet') return [];
  if (kind !== 'Deployment') return keep(['updateStrategy', 'type'], 'OnDelete');
  if (group === 'apps') return keep(['revisionHistoryLimit'], 2);
  const limits =
    spec.get('strategy', 'type').value === 'Recreate' ? [] : ['maxSurge', 'maxUnavailable'];
  return [
    ...limits.flatMap((limit) => keep(['strategy', 'rollingUpdate', limit], 1)),
    // The largest number is how Kubernetes writes that there is no limit.
    ...keep(['progressDeadlineSeconds'], LARGEST_INT32),
    ...keep(['revisionHistoryLimit'], LARGEST_INT32),
  ];
}

/** batch/v2alpha1 kept every finished Job. */
export function convertCronJob({ field, apiVersion }: KubeObject): Change[] {
  const limits =
    apiVersion === 'batch/v2alpha1' ? ['successfulJobsHistoryLimit', 'failedJobsHistoryLimit'] : [];
  return limits.flatMap((limit) =>
    setIfAbsent(field.get('spec', limit), LARGEST_INT32, 'jobTemplate'),
  );
}
