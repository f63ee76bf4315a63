import type { Inventory } from '../../inventory/inventory.ts';
import {
  isDormant,
  isJob,
  removesFinishedPods,
  type Workload,
} from '../../kube/workloads/workload.ts';
import { requirementsOfTemplate } from './pod-requirements.ts';
import type { ControllerRecord, PodRecord, Subject } from './scene.ts';

/** More pods than this of one workload change no answer, and a typo must not fill the memory. */
export const MAX_SIMULATED_REPLICAS = 5000;

/** Models a workload that has no pods in the input, as it would be some time after being applied. */
export function assumeRunning(
  workload: Workload,
  subject: Subject,
  inventory: Inventory,
): { controller?: ControllerRecord; pod?: PodRecord } {
  const { kind, object, isLongRunning } = workload;
  const template = requirementsOfTemplate(workload, 'current', inventory);
  const { floor, ceiling } = inventory.scaleOf(workload);
  const replicas = ceiling === 0 ? 0 : Math.min(MAX_SIMULATED_REPLICAS, Math.max(1, floor ?? 1));
  const controller: ControllerRecord = {
    type:
      workload.controller === 'stateful' || workload.controller === 'daemon'
        ? workload.controller
        : 'replicas',
    kind: isJob(workload) ? 'Job' : kind,
    name: object.name,
    subject,
    template,
    replicas: isLongRunning ? replicas : 0,
    scale: workload.isScalable ? { owner: workload, replicas } : undefined,
    isAssumed: true,
  };
  const pod = {
    name: object.name,
    subject,
    requirements: template,
    field: workload.pod.field,
    node: undefined,
    isReady: false,
    isTerminating: false,
    isStuck: false,
    isStatic: false,
  };
  if (workload.controller === 'none')
    return isLongRunning ? { pod: { ...pod, controller: undefined, phase: 'Pending' } } : {};
  // The finished pod gets no node, since draining that node would remove it and hide its effect.
  const leavesPod = isJob(workload) && !removesFinishedPods(workload) && !isDormant(workload);
  return leavesPod
    ? { controller, pod: { ...pod, controller, phase: 'Succeeded' } }
    : { controller };
}
