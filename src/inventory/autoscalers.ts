import { mayEqual } from '../base/placeholder.ts';
import { annotationOf, isBuiltInGroup, type KubeObject, typeOf } from '../kube/objects/object.ts';
import type { Autoscaler } from '../kube/workloads/autoscaler.ts';
import type { Workload } from '../kube/workloads/workload.ts';

/** KEDA can be told to adopt an existing autoscaler, whose settings it then overwrites. */
export function isAdopted(autoscaler: KubeObject, scaledObjects: readonly KubeObject[]): boolean {
  return (
    autoscaler.kind === 'HorizontalPodAutoscaler' &&
    scaledObjects.some(({ field, namespace, name }) => {
      if (namespace !== autoscaler.namespace) return false;
      const chosen = field.get('spec', 'advanced', 'horizontalPodAutoscalerConfig', 'name').text();
      return (
        (chosen ?? `keda-hpa-${name}`) === autoscaler.name &&
        annotationOf(field, 'scaledobject.keda.sh/transfer-hpa-ownership').value === 'true'
      );
    })
  );
}

/** Whether filling in a placeholder could make a workload the target of an autoscaler. */
export function mayTarget({ object, target }: Autoscaler, workload: Workload): boolean {
  return (
    mayEqual(object.namespace, workload.object.namespace) &&
    mayEqual(target.name, workload.object.name) &&
    mayEqual(target.kind, workload.kind)
  );
}

/** Whether the object is a custom resource that scales something, by settings we do not read. */
export function isForeignAutoscaler(object: KubeObject): boolean {
  return (
    !isBuiltInGroup(object.group) &&
    typeOf(object) !== 'ScaledObject.keda.sh' &&
    object.field.get('spec', 'scaleTargetRef').isSet
  );
}
