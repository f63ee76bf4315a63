// An operator moves its leader once the node is tainted, and Karpenter taints no node that a budget holds.
import { getOrCreate } from '../../base/collections.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { isKarpenterPool, waitsForPods } from '../../inventory/karpenter-pools.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import { DISRUPTED_TAINT } from '../../kube/nodes/karpenter-disruption.ts';
import { readTolerations, toleratesTaint } from '../../kube/nodes/taint.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { type NodePoolView, nodePoolViewsOf, viewsOpenTo } from '../peak/node-pools.ts';
import { mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';

const waitingPools = new WeakMap<Inventory, NodePoolView[]>();

/** Reports a budget that always holds a leader, if the leader can run where Karpenter waits for budgets. */
export function leaderHoldingKarpenter(
  budget: Budget,
  workload: Workload,
  inventory: Inventory,
): Report[] {
  const views = getOrCreate(waitingPools, inventory, () =>
    nodePoolViewsOf(inventory.nodeSet).filter(
      ({ pool }) => isKarpenterPool(pool) && waitsForPods(pool),
    ),
  );
  const [view] = viewsOpenTo(workload, views);
  const role = workload.operator?.leader?.title;
  const tolerations = readTolerations(workload.pod.spec.get('tolerations'));
  // Karpenter asks no budget about a pod that tolerates its taint.
  if (!view || !role || toleratesTaint(tolerations, DISRUPTED_TAINT)) return [];
  const help = `give ${view.title} a terminationGracePeriod, or drain the node of the ${role} yourself in each upgrade`;
  return [
    {
      severity: 'warning',
      object: budget.object,
      workloads: [workload],
      breaks: ['upgrade'],
      message: `In an upgrade, Karpenter will not replace a node of ${view.title} that runs the ${role} of ${nameOf(workload)}.`,
      marks: [mark(budget.limitField, `always holds the ${role}`)],
      detail: `The operator moves the ${role} only once its node is being drained, and Karpenter begins no drain while a budget allows no eviction. The node stays until it expires.`,
      help,
      helpUnder: () => help,
    },
  ];
}
