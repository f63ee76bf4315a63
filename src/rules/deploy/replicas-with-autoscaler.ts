import { removeBecauseOf } from '../../base/change.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { defineRule, mark } from '../rule.ts';
import { nameOf } from '../wording.ts';

export const replicasWithAutoscaler = defineRule({
  id: 'replicas-with-autoscaler',
  operation: 'deploy',
  stake: 'uptime',
  scope: 'autoscaled',
  needs: ['horizontalpodautoscalers', 'replicas'],
  severities: ['warning'],
  what: 'A manifest sets `replicas` on a workload that an autoscaler manages. Objects read back from a cluster always have the field, and are not reported. Neither is a field that an Argo CD Application ignores with `RespectIgnoreDifferences`. With its `Replace=true`, a manifest without the field is reported too.',
  why: 'Each `kubectl apply` or Helm 3 upgrade puts the written number back, so a deploy at peak drops most of the pods until the autoscaler catches up. Server-side apply fails with a conflict instead.',
  example: `
  kind: Deployment
  spec:
-   replicas: 2
  ---
  kind: HorizontalPodAutoscaler
  spec: {minReplicas: 2, maxReplicas: 20}`,
  fix: {
    safety: 'unsafe',
    note: 'The first apply without the field drops the workload to one pod, once. Avoid that by first removing it with `kubectl apply edit-last-applied`, or make the change at a quiet time.',
  },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      const { object, spec } = workload;
      const replicas = spec.get('replicas');
      const { autoscaler } = inventory.scaleOf(workload);
      if (!autoscaler || object.isLive) continue;
      const { sync } = inventory.unitOf(object);
      const isReplaced = sync?.replaces(object) ?? false;
      if ((!replicas.isSet && !isReplaced) || sync?.keeps(object, replicas)) continue;
      const { floor, ceiling } = autoscaler;
      if (floor !== undefined && floor === ceiling && floor === workload.replicas) continue;
      yield {
        severity: 'warning',
        object,
        message: `Each deploy of ${nameOf(workload)} resets it to ${workload.replicas ?? 'a fixed number of'} ${workload.replicas === 1 ? 'pod' : 'pods'}, whatever the load.`,
        marks: [
          mark(
            replicas,
            replicas.isSet
              ? "overwrites the autoscaler's choice"
              : 'has no replicas, so Replace=true sets it to 1',
          ),
          mark(
            autoscaler.ceilingField,
            `${titleOf(autoscaler.object)} may have scaled it ${ceiling ? `to ${ceiling}` : 'up'}`,
          ),
        ],
        ...(isReplaced
          ? {
              help: 'remove replicas and Replace=true, or put /spec/replicas in ignoreDifferences with RespectIgnoreDifferences=true',
            }
          : {
              help: 'remove replicas; the first deploy after that drops to one pod, once',
              fix: {
                summary: 'remove replicas',
                changes: removeBecauseOf(autoscaler.object.field, replicas),
              },
            }),
      };
    }
  },
});
