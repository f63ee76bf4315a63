import { getOrCreate } from '../../base/collections.ts';
import { placeholderIn } from '../../base/placeholder.ts';
import { installerOf } from '../../inventory/installer.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Unit } from '../../inventory/unit.ts';
import type { Workload } from '../../kube/workloads/workload.ts';

/** Yields the workloads that are installed in an order, with a placeholder that may hide what they wait for. */
export function* ordersInDoubt(inventory: Inventory): Iterable<[Workload, string]> {
  const found = new Map<Unit, string>();
  for (const workload of inventory.workloads) {
    if (!installerOf(workload.object, inventory)) continue;
    const unit = inventory.unitOf(workload.object);
    const text = getOrCreate(found, unit, () => wholePlaceholderIn(unit));
    if (text !== '') yield [workload, text];
  }
}

/** A script is full of `$`, so only a value that is nothing but a placeholder counts. A chart leaves none open. */
function wholePlaceholderIn({ objects, release }: Unit): string {
  for (const { field } of release ? [] : objects)
    for (const { value } of field.descendants())
      if (typeof value === 'string' && placeholderIn(value) === value && !value.startsWith('$('))
        return value;
  return '';
}
