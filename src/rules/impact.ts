import type { Inventory } from '../inventory/inventory.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { Operation, Rule } from './rule.ts';

const WHEN_POD_STARTS: readonly Operation[] = ['deploy', 'drain', 'restart', 'upgrade'];
const WHEN_POD_STOPS: readonly Operation[] = ['deploy', 'drain', 'upgrade'];

/** Returns every operation that a rule's finding can break, for any workload. */
export function operationsBrokenBy({
  operation,
  breaks,
}: Pick<Rule, 'operation' | 'breaks'>): readonly Operation[] {
  if (breaks === 'pod-starts') return WHEN_POD_STARTS;
  if (breaks === 'pod-stops') return WHEN_POD_STOPS;
  return breaks ?? (operation === 'drain' ? ['drain', 'upgrade'] : [operation]);
}

/** Narrows those operations to the ones in which it happens to one workload. */
export function operationsBrokenFor(
  workload: Workload,
  fault: Pick<Rule, 'operation' | 'breaks'>,
  inventory: Inventory,
): readonly Operation[] {
  // A pod with no Service loses no requests, so how it stops is judged once, under deploy.
  if (fault.breaks === 'pod-stops' && inventory.trafficServicesOf(workload).length === 0)
    return ['deploy'];
  return operationsBrokenBy(fault).filter(
    (operation) => operation === fault.operation || appliesTo(workload, operation, inventory),
  );
}

/** Whether an operation means anything for a workload. */
export function appliesTo(workload: Workload, operation: Operation, inventory: Inventory): boolean {
  // Even a workload with no pods is applied, in an API version that may go.
  if (operation === 'deploy' || operation === 'upgrade') return true;
  if (!inventory.hasPods(workload)) return false;
  // A drain leaves a DaemonSet's pods where they are.
  if (operation === 'drain') return workload.controller !== 'daemon';
  return operation !== 'peak' || workload.isLongRunning;
}
