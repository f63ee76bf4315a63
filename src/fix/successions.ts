import { groupBy } from '../base/collections.ts';
import { nameOf } from '../rules/wording.ts';
import type { Situated } from './footprint.ts';
import type { Analysed } from './indexed-analysis.ts';

/** Pairs each workload with what it is after some fixes. */
export function* successionsBetween(
  before: Analysed,
  after: Analysed,
): Generator<[was: Situated, is: Situated]> {
  for (const [index, { inventory }] of before.units.entries()) {
    const later = after.units[index]?.inventory;
    const successors = groupBy(later?.workloads ?? [], nameOf);
    for (const workload of inventory.workloads) {
      const successor = successors.get(nameOf(workload))?.shift();
      if (later && successor)
        yield [
          { workload, inventory },
          { workload: successor, inventory: later },
        ];
    }
  }
}
