import { remove, setIfAbsent } from '../../base/change.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Autoscaler } from '../../kube/workloads/autoscaler.ts';
import { triggersWithRemovedType } from '../../kube/workloads/keda.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { roomForMore } from '../../world/room.ts';
import { MAX_SIMULATED_REPLICAS } from '../../world/scene/assumed.ts';
import { remedyFor } from '../../world/scheduling-report.ts';
import { obstacleMark } from '../obstacle-mark.ts';
import { bypassesScheduler, explainNoRoom, placementOf } from '../placement.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { nameOf, quotaMark } from '../wording.ts';

export const autoscalerCannotGrow = defineRule({
  id: 'autoscaler-cannot-grow',
  operation: 'peak',
  stake: 'uptime',
  scope: 'autoscaled',
  needs: ['horizontalpodautoscalers', 'nodes', 'resourcequotas', 'resources'],
  severities: ['warning'],
  what: "A quota, the nodes or anti-affinity stop a workload short of its autoscaler's maximum, or the cluster has no metrics API. A KEDA ScaledObject also cannot grow while it is paused, or from KEDA 2.18 with `metadata.type` on a CPU or memory trigger. A pool that can add nodes counts with all that it may add.",
  why: 'The autoscaler asks for more pods and none is created, or none finds a node. It shows only as an event, at the busiest moment.',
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
  fix: {
    safety: 'unsafe',
    note: "Make room, or lower the maximum to what can really run. Only a trigger's `metadata.type` is fixed for you, with `metricType`, which needs KEDA 2.7.",
  },

  *check({ inventory }) {
    const hasMetrics = inventory.snapshot?.apiGroups?.includes('metrics.k8s.io');
    for (const workload of inventory.workloads) {
      for (const each of inventory.autoscalersOf(workload)) {
        if (each.object.kind !== 'ScaledObject') continue;
        for (const fault of [pausedCap(workload, each), removedTypeCap(workload, each)])
          if (fault) yield { severity: 'warning', object: each.object, ...fault };
      }
      const { autoscaler, floor, ceiling } = inventory.scaleOf(workload);
      if (!autoscaler || autoscaler.pause) continue;
      const common = { severity: 'warning', object: autoscaler.object } as const;
      const [metric] = autoscaler.utilisationMetrics;
      if (hasMetrics === false && metric) {
        yield {
          ...common,
          message: `${nameOf(workload)} will never scale on ${metric.resource}: the cluster has no metrics API.`,
          marks: [mark(metric.field, 'needs metrics.k8s.io')],
          help: 'install metrics-server',
        };
        continue;
      }
      // KEDA's default maximum of 100 is not a size that the user means to reach.
      if (!autoscaler.ceilingField.isSet || floor === undefined || ceiling === undefined) continue;
      const cap =
        quotaCap(workload, autoscaler, floor, ceiling, inventory) ??
        nodeCap(workload, autoscaler, ceiling, inventory);
      if (cap) yield { ...common, ...cap };
    }
  },
});

type Cap = Omit<Report, 'severity' | 'object'>;

function pausedCap(workload: Workload, { object, pause, ceiling }: Autoscaler): Cap | undefined {
  // A workload that is held at zero has been switched off, and meets no peak.
  if (!pause || (pause.type === 'in-place' ? workload.replicas : ceiling) === 0) return undefined;
  return {
    message: `${nameOf(workload)} will not grow at a peak: ${nameOf(object)} is paused.`,
    marks: [mark(pause.field, 'keeps KEDA from adding pods')],
    help: 'remove the annotation',
  };
}

function removedTypeCap(workload: Workload, { object }: Autoscaler): Cap | undefined {
  const triggers = triggersWithRemovedType(object);
  const [first, ...others] = triggers.map((trigger) =>
    mark(trigger.get('metadata', 'type'), 'was removed in KEDA 2.18'),
  );
  if (!first) return undefined;
  const help = "move metadata.type to the trigger's metricType";
  const changes = triggers.flatMap((trigger) => {
    const type = trigger.get('metadata', 'type');
    return [...setIfAbsent(trigger.get('metricType'), type, 'metadata'), ...remove(type)];
  });
  return {
    message: `From KEDA 2.18 on, ${nameOf(workload)} will not scale: KEDA refuses a trigger of ${nameOf(object)}.`,
    marks: [first, ...others],
    help,
    fix: {
      summary: help,
      changes,
      effect:
        'Where KEDA has been refusing the trigger, it starts to scale the workload, also down. `metricType` needs KEDA 2.7.',
    },
  };
}

function quotaCap(
  workload: Workload,
  { ceilingField }: Autoscaler,
  floor: number,
  ceiling: number,
  inventory: Inventory,
): Cap | undefined {
  const room = inventory.capacity.roomFor(workload.pod);
  if (!room || floor + room.pods >= ceiling) return undefined;
  return {
    message: `${nameOf(workload)} cannot grow past ${floor + room.pods} of its ${ceiling} pods: ${nameOf(room.limit.quota)} runs out of ${room.limit.name}.`,
    marks: [mark(ceilingField, 'cannot be reached'), quotaMark(room)],
    help: 'raise the quota, with room for a rollout on top, or lower the maximum',
  };
}

function nodeCap(
  workload: Workload,
  { ceilingField }: Autoscaler,
  ceiling: number,
  inventory: Inventory,
): Cap | undefined {
  const placement = inventory.nodeSet?.isComplete ? placementOf(inventory) : undefined;
  const placed = placement?.podsOf(workload).filter(({ node }) => node !== undefined) ?? [];
  const [sample] = placed;
  if (!placement || !sample || bypassesScheduler(workload, sample.requirements)) return undefined;
  // Each pod of a StatefulSet has a volume of its own, which says nothing of where the next can go.
  const { claims, template } = sample.requirements;
  const isProvisioned = template && claims.every(({ provisioning }) => provisioning);
  if (workload.controller === 'stateful' && claims.length > 0 && !isProvisioned) return undefined;
  const { pods, noRoom } = roomForMore(
    placement.world,
    { ...sample, requirements: template ?? sample.requirements },
    Math.min(ceiling, MAX_SIMULATED_REPLICAS) - placed.length,
  );
  if (!noRoom || noRoom.growingPool?.mayAutoscale) return undefined;
  return {
    message: `${nameOf(workload)} cannot grow past ${placed.length + pods} of its ${ceiling} pods: no node takes another.`,
    marks: [
      mark(ceilingField, 'cannot be reached'),
      obstacleMark(workload, noRoom, sample.requirements),
    ],
    detail: explainNoRoom(noRoom),
    help: `${remedyFor(noRoom.obstacles)}, or lower the maximum`,
  };
}
