import { mark, type Rule } from '../rule.ts';
import { nameOf, quotaMark } from '../wording.ts';

export const autoscalerCannotGrow: Rule = {
  id: 'autoscaler-cannot-grow',
  operation: 'peak',
  severities: ['warning'],
  what: "A quota stops a workload short of its autoscaler's maximum, even with everything else at its smallest.",
  why: 'The autoscaler asks for more pods and none is created. It shows only as a FailedCreate event, at the busiest moment.',
  example: `
  kind: Deployment
  ---
  kind: HorizontalPodAutoscaler
  spec: {minReplicas: 2, maxReplicas: 20}
  ---
  kind: ResourceQuota
  spec:
-   hard: {pods: 10}
+   hard: {pods: 25}`,
  fix: { note: 'Raise the quota, or lower the maximum to what can really run.' },

  *check({ inventory }) {
    for (const workload of inventory.workloads) {
      const { autoscaler, floor, ceiling } = inventory.scaleOf(workload);
      // KEDA's default maximum of 100 is nobody's plan.
      if (!autoscaler?.ceilingField.isSet || floor === undefined || ceiling === undefined) continue;
      const room = inventory.capacity.roomFor(workload.pod);
      if (!room || floor + room.pods >= ceiling) continue;
      yield {
        severity: 'warning',
        object: autoscaler.object,
        message: `${nameOf(workload)} cannot grow past ${floor + room.pods} of its ${ceiling} pods: ${nameOf(room.limit.quota)} runs out of ${room.limit.name}.`,
        marks: [mark(autoscaler.ceilingField, 'cannot be reached'), quotaMark(room)],
        help: 'raise the quota, with room for a rollout on top, or lower the maximum',
      };
    }
  },
};
