import type { Inventory } from '../../inventory/inventory.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import { isDormant, type Workload } from '../../kube/workloads/workload.ts';

/** Returns the workloads that have pods and that a budget selects. */
export function coveredBy(budget: Budget, inventory: Inventory): Workload[] {
  return inventory.workloadsOf(budget.object).filter((workload) => inventory.hasPods(workload));
}

/** A drain never evicts the pods of a DaemonSet, so no budget can block it over them. */
export function isEvicted(workload: Workload): boolean {
  return workload.controller !== 'daemon' && !isDormant(workload);
}

export const UPGRADE_FAILS =
  'A node group upgrade on EKS ends in PodEvictionFailure; GKE waits an hour, then deletes the pods anyway.';
