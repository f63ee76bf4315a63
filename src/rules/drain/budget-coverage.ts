import type { Inventory } from '../../inventory/inventory.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import { selects } from '../../kube/objects/selector.ts';
import type { PodGroup } from '../../kube/workloads/operator.ts';
import { isDormant, mayBeMovedByOperator, type Workload } from '../../kube/workloads/workload.ts';

/** Returns the workloads that have pods and that a budget selects. */
export function coveredBy(budget: Budget, inventory: Inventory): Workload[] {
  const selected = inventory.workloadsOf(budget.object);
  return selected.filter((workload) => {
    // An adopted pod is one of its controller's replicas, and must not count twice.
    const adopter = inventory.adopterOf(workload);
    return inventory.hasPods(workload) && !(adopter && selected.includes(adopter));
  });
}

/** Returns those of an operator's pods that a budget selects, or undefined if all pods are alike. */
export function groupsCoveredBy(
  { selector }: Budget,
  { podGroups }: Workload,
): PodGroup[] | undefined {
  return podGroups?.filter(({ labels, size }) => size !== 0 && selects(selector, labels));
}

/** Words how sure it is that a budget holds the pods of these workloads. */
export function willOrMay(workloads: readonly Workload[]): 'will' | 'may' {
  return mayBeMovedByOperator(workloads) ? 'may' : 'will';
}

/** A drain never evicts the pods of a DaemonSet, so no budget can block it over them. */
export function isEvicted(workload: Workload): boolean {
  return workload.controller !== 'daemon' && !isDormant(workload);
}

export const UPGRADE_FAILS =
  'A node group upgrade on EKS ends in PodEvictionFailure; GKE waits an hour, then deletes the pods anyway.';
