import { getOrCreate } from '../base/collections.ts';
import type { Inventory } from '../inventory/inventory.ts';

const answers = new WeakMap<Inventory, boolean>();

/** Whether the input has pods that are on nodes. Cached, since rules ask for each workload. */
export function showsPlacement(inventory: Inventory): boolean {
  return getOrCreate(answers, inventory, () =>
    inventory.ofType('Pod').some(({ field }) => field.get('spec', 'nodeName').isSet),
  );
}
