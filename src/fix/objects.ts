import type { FieldChange } from '../base/change.ts';
import { getOrCreate } from '../base/collections.ts';
import { Field } from '../base/field.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { valueAfter } from '../yaml/edit/path-edit.ts';
import { plainEditOf } from '../yaml/edit/plain-editor.ts';

const objectsByField = new WeakMap<Inventory, ReadonlyMap<Field, KubeObject>>();

/** Returns the object that a field is part of. */
export function objectAround(field: Field, inventory: Inventory): KubeObject | undefined {
  const objects = getOrCreate(
    objectsByField,
    inventory,
    () => new Map(inventory.objects.map((object) => [object.field, object])),
  );
  let outer: Field | undefined = field;
  while (outer && !objects.has(outer)) outer = outer.parent;
  return outer && objects.get(outer);
}

/** Returns an object's value after some changes to it. */
export function changedValue({ field }: KubeObject, changes: readonly FieldChange[]): unknown {
  // The object may be an item of a List, and paths start at the root of the document.
  const depth = field.path.length;
  return changes.map(plainEditOf).reduce((value, edit) => {
    const to = edit.type === 'move' && { to: edit.to.slice(depth) };
    return valueAfter(value, { ...edit, path: edit.path.slice(depth), ...to });
  }, field.value);
}
