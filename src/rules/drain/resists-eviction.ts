import type { Inventory } from '../../inventory/inventory.ts';
import { type OptOut, optOutsOfPod } from '../../kube/disruption/opt-outs.ts';
import { annotationOf, controllerOf } from '../../kube/objects/object.ts';
import { isMirror } from '../../kube/pods/pod-status.ts';
import { isDormant, type Workload } from '../../kube/workloads/workload.ts';
import { removeAnnotation } from '../annotation-change.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';

function effectOf({ remover, isRetired }: OptOut): string {
  if (remover === 'cluster-autoscaler') return 'The cluster autoscaler will never remove';
  return `${isRetired ? 'Older releases of ' : ''}Karpenter will not replace`;
}

export const resistsEviction = defineRule({
  id: 'resists-eviction',
  operation: 'drain',
  stake: 'operation',
  scope: 'long-running',
  needs: ['annotations', 'termination', 'placement'],
  severities: ['warning', 'advice'],
  what: "A long-running pod has no controller and none that will adopt it, or opts out of a node autoscaler's evictions. Jobs may opt out, since they end by themselves. A DaemonSet's opt-out counts only for Karpenter, which then replaces none of its nodes. A bare pod is advice if it looks like a sample or a tool: a file of its own holds it, and it has no Service, claim or opt-out.",
  why: '`kubectl drain` stops at a bare pod unless it is forced, and then nothing recreates the pod. An opt-out on a pod that never ends keeps its node from ever being consolidated or upgraded.',
  example: `
  kind: Deployment
  spec:
    template:
      metadata:
        annotations:
-         karpenter.sh/do-not-disrupt: "true"`,
  fix: {
    safety: 'unsafe',
    note: 'A node autoscaler can then evict the pods. A PodDisruptionBudget protects them one at a time, so the annotation is removed only where there is one, or from a DaemonSet.',
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      const { object, pod } = workload;
      if (!workload.isLongRunning || isDormant(workload) || !inventory.hasPods(workload)) continue;
      // The mirror of a static pod belongs to its kubelet, and drains skip it.
      if (isMirror(object.field)) continue;
      const [optOut] = optOutsOfPod(pod.field, workload.controller === 'daemon');
      if (workload.kind === 'Pod' && !controllerOf(object) && !inventory.adopterOf(workload)) {
        yield {
          severity: optOut || isMeantToStay(workload, inventory) ? 'warning' : 'advice',
          object,
          message: `Draining the node of ${nameOf(workload)} needs --force, and then the pod is gone for good.`,
          marks: [mark(object.field.get('kind'), 'no controller will recreate it')],
          help: 'run it as a Deployment or a StatefulSet',
        };
        continue;
      }
      if (!optOut) continue;
      yield {
        severity: 'warning',
        object,
        message: `${effectOf(optOut)} a node that runs ${nameOf(workload)}.`,
        marks: [mark(annotationOf(pod.field, optOut.key), 'on a pod that never ends')],
        help: `remove the annotation${workload.controller === 'daemon' ? '' : ', and protect the workload with a PodDisruptionBudget'}`,
        fix: fixOf(workload, optOut, inventory),
      };
    }
  },
});

function fixOf(workload: Workload, { key }: OptOut, inventory: Inventory): Fix | undefined {
  if (workload.controller !== 'daemon' && inventory.budgetsOf(workload).length === 0)
    return undefined;
  return {
    summary: `remove the annotation ${key}`,
    changes: removeAnnotation(workload.pod.field, key),
  };
}

/** Whether a bare pod runs in a cluster, is part of a release, or has clients or data that would miss it. */
function isMeantToStay(workload: Workload, inventory: Inventory): boolean {
  const { object, pod } = workload;
  const { rendering, environment } = inventory.unitOf(object);
  return (
    object.isLive ||
    inventory.isReadFromCluster(object) ||
    (rendering ?? environment) !== undefined ||
    inventory.servicesOf(workload).length > 0 ||
    pod.spec
      .get('volumes')
      .items()
      .some((volume) => volume.get('persistentVolumeClaim').isSet)
  );
}
