import { isDeepStrictEqual } from 'node:util';
import { type Addition, END, type FieldChange } from '../../base/change.ts';
import type { Field } from '../../base/field.ts';
import { mapFields } from '../../yaml/edit/path-edit.ts';
import { nearestPresent } from '../../yaml/edit/target.ts';
import { counterpart } from './patches.ts';

/**
 * Turns a change to a patched object into one to what its chart rendered.
 * Returns `undefined` if a patch has a say in the field.
 */
export function beforePatches(
  change: FieldChange | Addition,
  before: Field,
): FieldChange | Addition | undefined {
  const counterpartOf = (field: Field) => {
    const { present, rest } = nearestPresent(field);
    return counterpart(before, rootOf(field).value, present.path)?.get(...rest);
  };
  const copied = (value: unknown) =>
    mapFields(
      value,
      (each) => (each.origin === change.field.origin && counterpartOf(each)) || each,
    );
  if (change.type === 'add') return { ...change, field: before, value: copied(change.value) };
  const field = counterpartOf(change.field);
  if (!field || (field.key !== END && !isDeepStrictEqual(field.value, change.field.value)))
    return undefined;
  if (change.type === 'set') return { ...change, field, value: copied(change.value) };
  if (change.type === 'remove') return { ...change, field };
  const to = counterpartOf(change.to);
  return to && { ...change, field, to };
}

function rootOf(field: Field): Field {
  return field.parent ? rootOf(field.parent) : field;
}
