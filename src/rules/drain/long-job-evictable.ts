import { set } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import {
  DO_NOT_DISRUPT,
  isSafeToEvict,
  optOutsOfPod,
  SAFE_TO_EVICT,
  secondsUndisrupted,
} from '../../kube/disruption/opt-outs.ts';
import { annotationOf } from '../../kube/objects/object.ts';
import { isDormant, isJob, jobSpecOf, type Workload } from '../../kube/workloads/workload.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';

const HOUR = 3600;
const KARPENTER_OPT_OUT = `${DO_NOT_DISRUPT}: "true"`;

export const longJobEvictable = defineRule({
  id: 'long-job-evictable',
  operation: 'drain',
  stake: 'requests',
  scope: 'all',
  needs: ['annotations', 'placement', 'termination'],
  mightFire: (workload, { inventory }) =>
    isJob(workload) &&
    deadlineOf(workload).isSet &&
    (hasKarpenter(inventory) || workload.pod.spec.get('nodeSelector').isSet),
  severities: ['warning', 'advice'],
  what: "A Job's deadline lets it run for more than an hour, and neither an annotation nor a budget keeps a node autoscaler from evicting its pods. It is a warning where Karpenter is seen to run the nodes: there is a NodePool, or the pods select one of its labels.",
  why: 'Karpenter and the cluster autoscaler evict running pods to pack nodes more tightly. The Job then starts that work again, and by default each eviction counts against its `backoffLimit`.',
  example: `
  kind: Job
  spec:
    activeDeadlineSeconds: 21600
    template:
+     metadata:
+       annotations:
+         karpenter.sh/do-not-disrupt: "true"
      spec:
        nodeSelector: {karpenter.sh/nodepool: batch}`,
  fix: {
    safety: 'unsafe',
    note: 'The node then stays until the Job ends. A Job that saves its progress needs neither.',
  },

  *check({ inventory }) {
    let hasKarpenterPools: boolean | undefined;
    for (const workload of inventory.workloads) {
      if (!isJob(workload) || isDormant(workload)) continue;
      const deadline = deadlineOf(workload);
      const seconds = deadline.count() ?? 0;
      if (seconds <= HOUR || hasDecided(workload, inventory)) continue;
      const isSeen = (hasKarpenterPools ??= hasKarpenter(inventory)) || selectsKarpenter(workload);
      yield {
        severity: isSeen ? 'warning' : 'advice',
        object: workload.object,
        message: `${isSeen ? 'Karpenter' : 'A node autoscaler'} may evict ${nameOf(workload)} in the middle of a long run, and its work then starts again.`,
        marks: [mark(deadline, `may run for ${Math.round(seconds / 60)} minutes`)],
        help: `annotate its pods with ${KARPENTER_OPT_OUT}${isSeen ? '' : ` or ${SAFE_TO_EVICT}: "false"`}`,
        // Which annotation is right depends on the autoscaler.
        fix: isSeen
          ? {
              summary: `annotate its pods with ${KARPENTER_OPT_OUT}`,
              changes: [set(annotationOf(workload.pod.field, DO_NOT_DISRUPT), 'true', 'spec')],
            }
          : undefined,
      };
    }
  },
});

function deadlineOf(workload: Workload): Field {
  const ofPod = workload.pod.spec.get('activeDeadlineSeconds');
  return ofPod.isSet ? ofPod : jobSpecOf(workload).get('activeDeadlineSeconds');
}

/** Whether an annotation or a budget already says that the Job's pods must stay, or that they may go. */
function hasDecided(workload: Workload, inventory: Inventory): boolean {
  const { field } = workload.pod;
  return (
    optOutsOfPod(field, false).length > 0 ||
    secondsUndisrupted(field) !== undefined ||
    isSafeToEvict(field) ||
    inventory.budgetsOf(workload).length > 0
  );
}

function hasKarpenter(inventory: Inventory): boolean {
  return inventory.ofType('NodePool.karpenter.sh', 'Provisioner.karpenter.sh').length > 0;
}

function selectsKarpenter({ pod }: Workload): boolean {
  return pod.spec
    .get('nodeSelector')
    .entries()
    .some(([key]) => key.startsWith('karpenter.'));
}
