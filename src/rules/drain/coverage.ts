import type { Inventory } from '../../inventory/inventory.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import { isDormant, type Workload } from '../../kube/workloads/workload.ts';

/** Returns the workloads that have pods and that a budget selects. */
export function coveredBy(budget: Budget, inventory: Inventory): Workload[] {
  const selected = inventory.workloadsOf(budget.object);
  return selected.filter((workload) => {
    // An adopted pod is one of its controller's replicas, and must not count twice.
    const adopter = inventory.adopterOf(workload);
    return inventory.hasPods(workload) && !(adopter && selected.includes(adopter));
  });
}

/** A drain never evicts the pods of a DaemonSet, so no budget can block it over them. */
export function isEvicted(workload: Workload): boolean {
  return workload.controller !== 'daemon' && !isDormant(workload);
}

export const UPGRADE_FAILS =
  'A node group upgrade on EKS ends in PodEvictionFailure; GKE waits an hour, then deletes the pods anyway.';
