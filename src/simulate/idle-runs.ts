// A Job that has no running pod in the input is played as finished, though it may run during a drain.
import { list } from '../base/words.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { isDormant } from '../kube/workloads/workload.ts';
import { keyOf, referenceTo } from '../world/troubles.ts';
import type { OperationResult } from './result.ts';

/** Adds as risks the workloads that run to completion, and whose pods no drain could evict meanwhile. */
export function withIdleRuns(result: OperationResult, inventory: Inventory): OperationResult {
  const reported = new Set([...result.blocked, ...result.risks].map(keyOf));
  const risks = inventory.workloads
    .filter((each) => !each.isLongRunning && !isDormant(each) && inventory.hasPods(each))
    .flatMap((workload) => {
      const names = inventory.budgetsOf(workload).map(({ object }) => object.name);
      const reference = referenceTo(workload.object);
      if (names.length < 2 || reported.has(keyOf(reference))) return [];
      const reason = `blocks the drain of its node while it runs: the budgets ${list(names)} select its pods`;
      return { ...reference, reason };
    });
  return { ...result, risks: [...result.risks, ...risks] };
}
