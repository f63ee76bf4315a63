import { addObject, remove, set } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import type { InspectedUnit } from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { budgetStatus, readBudget } from '../../kube/disruption/budget.ts';
import { selects } from '../../kube/objects/selector.ts';
import { apiVersionIn } from '../../kube/versions/api-versions.ts';
import { isGateOn } from '../../kube/versions/feature-gates.ts';
import type { KubeVersion } from '../../kube/versions/version.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { runsOwnImage } from '../containers.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf, scaleMark, unprotectedCause } from '../wording.ts';
import { budgetSelectsUnscalable } from './budget-selects-unscalable.ts';

const WORK_FIELDS = ['command', 'args', 'env', 'envFrom'];

export const noBudget = defineRule({
  id: 'no-budget',
  operation: 'drain',
  stake: 'uptime',
  scope: 'long-running',
  needs: ['services', 'poddisruptionbudgets', 'replicas'],
  mightFire: (workload, { inventory }) =>
    workload.isLongRunning && workload.controller !== 'daemon' && inventory.hasPods(workload),
  firesOnAbsenceOf: 'poddisruptionbudgets',
  severities: ['warning'],
  what: 'A workload behind a Service, or a worker, always has two or more replicas and no PodDisruptionBudget. A worker gets no requests from a Service, and runs your own image or is given a command or variables. One that declares a port counts only if it is autoscaled, has a liveness probe or has a Service for its metrics.',
  why: 'A drain evicts all the pods of a node at once, and goes on to the next node without waiting for their replacements. The replicas that were meant to keep the service up can all be down together.',
  example: `
  kind: Deployment
  spec: {replicas: 3}
  ---
  kind: Service
+ ---
+ kind: PodDisruptionBudget
+ spec: {maxUnavailable: 1}`,
  fix: {
    safety: 'unsafe',
    note: 'Drains then wait for this workload, and hang if its pods cannot become ready elsewhere.',
  },

  *check(context) {
    const { inventory, kubeVersion } = context;
    const protectedWorkloads = new Set(
      inventory.budgets.flatMap(({ selector, object }) =>
        inventory.selectPossible(selector, object.namespace),
      ),
    );
    for (const workload of inventory.workloads) {
      if (!workload.isLongRunning || protectedWorkloads.has(workload)) continue;
      const scale = inventory.scaleOf(workload);
      if ((scale.floor ?? 0) < 2) continue;
      const isServing = inventory.trafficServicesOf(workload).length > 0;
      if (!isServing && !isWorker(workload, context)) continue;
      const { at, label } = scaleMark(scale);
      yield {
        severity: 'warning',
        object: workload.object,
        message: `A drain can take every pod of ${nameOf(workload)} at once${isServing ? '' : ', and its work stops until they are back'}.`,
        marks: [mark(at, `${label}, and no budget selects them`)],
        help: 'add a PodDisruptionBudget with maxUnavailable: 1',
        helpUnder: ({ remedies }) => remedies.addBudget,
        fix: fixOf(workload, scale.floor ?? 0, inventory, kubeVersion),
        causes: [unprotectedCause(workload)],
      };
    }
  },
});

/** Tells a worker from a placeholder that does nothing, and from a sample server that nothing calls. */
function isWorker(workload: Workload, unit: InspectedUnit): boolean {
  const { inventory } = unit;
  // Only an operator knows whether its pods that nothing calls are there to stay up.
  if (workload.operator) return false;
  const { containers } = workload.pod;
  const hasWork =
    runsOwnImage(workload, unit) ||
    containers.some(({ field }) => WORK_FIELDS.some((key) => field.get(key).isSet));
  const isLookedAfter =
    inventory.autoscalersOf(workload).length > 0 ||
    inventory.servicesOf(workload).length > 0 ||
    containers.some(({ liveness }) => liveness);
  return hasWork && (isLookedAfter || containers.every(({ ports }) => ports.length === 0));
}

function fixOf(
  { object, selectorField, pod }: Workload,
  replicas: number,
  inventory: Inventory,
  kubeVersion: KubeVersion,
): Fix | undefined {
  if (!selectorField.isSet || inventory.find('PodDisruptionBudget', object.namespace, object.name))
    return undefined;
  const metadata = object.field.get('metadata');
  const isLabelSelector =
    selectorField.key === 'selector' && object.kind !== 'ReplicationController';
  const budget = {
    apiVersion: apiVersionIn(kubeVersion, 'PodDisruptionBudget'),
    kind: 'PodDisruptionBudget',
    metadata: { name: metadata.get('name'), namespace: metadata.get('namespace') },
    spec: {
      maxUnavailable: 1,
      unhealthyPodEvictionPolicy: isGateOn('PDBUnhealthyPodEvictionPolicy', kubeVersion)
        ? 'AlwaysAllow'
        : undefined,
      selector: isLabelSelector ? selectorField : { matchLabels: selectorField },
    },
  };
  const adopt = (field: Field) => {
    const { selector, limit } = readBudget({ ...object, ...budget, field });
    if (!selects(selector, pod.labels)) return undefined;
    const spec = field.get('spec');
    const allHealthy = { total: replicas, healthy: replicas, scale: replicas };
    const allowed = limit ? budgetStatus(limit, allHealthy).disruptionsAllowed : 0;
    return allowed > 0 && allowed < replicas
      ? []
      : [set(spec.get('maxUnavailable'), 1), ...remove(spec.get('minAvailable'))];
  };
  return {
    summary: 'add a PodDisruptionBudget that lets a pod go',
    changes: [addObject(object.field, budget, adopt)],
    avoids: [budgetSelectsUnscalable],
  };
}
