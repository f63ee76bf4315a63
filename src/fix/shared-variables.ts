import { isFieldChange } from '../base/change.ts';
import { groupBy } from '../base/collections.ts';
import type { Origin } from '../base/field.ts';
import { partsOf, type Unit, type VariableUse } from '../inventory/unit.ts';
import { nameOf } from '../rules/wording.ts';
import type { Analysed, Regression, TrackedFinding } from './indexed-analysis.ts';

/** Finds an object that no longer gets what a variable gave it, although no fix was meant for it. */
export function sharedVariableChangeOf(
  tried: readonly TrackedFinding[],
  before: Analysed,
  after: Analysed,
): Regression | undefined {
  for (const [index, { inventory }] of before.units.entries()) {
    const later = after.units[index]?.inventory;
    const lost = later ? lostUses(inventory.unit, later.unit) : [];
    if (lost.length === 0) continue;
    const own = tried.filter((each) => each.inventory.unit.name === inventory.unit.name);
    const changed = new Set(own.flatMap(originsChangedBy));
    for (const [name, uses] of groupBy(lost, (use) => use.name)) {
      const stray = uses.find(({ object }) => !changed.has(object.field.origin));
      // A fix also reaches its object through one other, such as the HelmRelease that has its values.
      if (!stray || (own.length > 0 && uses.length === 1)) continue;
      const unit = inventory.unit.name;
      const description = `${nameOf(stray.object)} of ${unit} would change too, as it shares the variable ${name}.`;
      return { unit, description };
    }
  }
  return undefined;
}

function lostUses(before: Unit, after: Unit): VariableUse[] {
  const usesIn = (unit: Unit) => partsOf(unit).flatMap(({ variableUses }) => variableUses ?? []);
  const keyOf = ({ object, name, text }: VariableUse) => `${nameOf(object)} ${name} ${text}`;
  const left = groupBy(usesIn(after), keyOf);
  return usesIn(before).filter((use) => !left.get(keyOf(use))?.pop());
}

function originsChangedBy({ report }: TrackedFinding): Origin[] {
  const changes = report.fix?.changes.filter(isFieldChange) ?? [];
  return [report.object, ...changes].map(({ field }) => field.origin);
}
