import type { FieldChange } from '../base/change.ts';
import { Field } from '../base/field.ts';
import { Refusal } from '../base/refusal.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { titleOf } from '../kube/objects/object.ts';
import { immutablePartOf } from '../kube/validation/immutable.ts';
import { changedValue, objectAround } from './objects.ts';

/** @throws Refusal If the field comes from no manifest, or is immutable in a cluster. */
export function requireChangeable(change: FieldChange, inventory: Inventory): void {
  const object = objectAround(change.field, inventory);
  if (!object) throw new Refusal('This is only described here. Change it where it is made.');
  if (inventory.isReadFromCluster(object))
    throw new Refusal(
      `${titleOf(object)} was read from a cluster. Change the manifest that it comes from.`,
    );
  const field = new Field(changedValue(object, [change]), object.field.origin);
  const part = immutablePartOf(
    object,
    { ...object, field },
    change.field.path.slice(object.field.path.length),
  );
  if (part === undefined) return;
  const hints = [
    part !== 'spec.selector' &&
      'Make the change by hand, and delete the live one before you apply it.',
    change.field.path.some((key) => key === 'labels' || key === 'selector') &&
      '`seatrial migrate` changes the labels and selector of a running workload without downtime.',
  ];
  throw new Refusal(
    `${part} of ${titleOf(object)} is immutable, and it may be live. ${hints.filter(Boolean).join(' ')}`,
  );
}
