import { END, type FieldChange, set } from '../../base/change.ts';
import type { Field, Key } from '../../base/field.ts';
import { plainValueOf } from '../../yaml/edit/path-edit.ts';

/** A patch merges these lists of a pod item by item. Most others it replaces whole. */
const MERGED_BY_NAME = new Set<Key | undefined>(['containers', 'initContainers', 'env', 'volumes']);
const BUILT_IN_WORKLOAD = /^((apps|batch)\/)?v1$/;

/**
 * Returns what a strategic merge patch must be given in order to make a change to its object, or
 * `undefined` if it would have to repeat a list.
 */
export function inStrategicPatch(change: FieldChange, patch: Field): FieldChange[] | undefined {
  if (change.type === 'move') {
    const added = inStrategicPatch(set(change.to, change.value ?? change.field), patch);
    const removed = inStrategicPatch({ type: 'remove', field: change.field }, patch);
    return added && removed && [...added, ...removed];
  }
  const value = change.type === 'set' ? plainValueOf(change.value) : null;
  const [object, ...steps] = fieldsDownTo(change.field);
  const mergesLists = BUILT_IN_WORKLOAD.test(object?.get('apiVersion').text() ?? '');
  const names: FieldChange[] = [];
  let place = patch;
  for (const step of steps) {
    const { key = '', parent: list } = step;
    if (typeof key === 'string' || !list) {
      place = place.get(key);
      continue;
    }
    const isMerged = mergesLists && MERGED_BY_NAME.has(list.key);
    if (key === END && (isMerged || list.items().length === 0)) {
      place = place.get(END);
      continue;
    }
    if (!isMerged || step === change.field) return undefined;
    const written = place.items();
    const own = written.find((item) => item.valueAt('name') === step.valueAt('name'));
    // kustomize moves the items of a patch to the front, so those before this one are named too.
    const leading = list.items().slice(0, key + 1);
    const nameAt = (at: number) => leading[at]?.valueAt('name');
    if (!own && written.some((item, at) => item.valueAt('name') !== nameAt(at))) return undefined;
    const toName = own ? 0 : key + 1;
    for (let at = written.length; at < toName; at++)
      names.push(set(place.get(at, 'name'), nameAt(at)));
    place = own ?? place.get(key);
  }
  return [...names, set(place, value)];
}

function fieldsDownTo(field: Field | undefined): Field[] {
  return field ? [...fieldsDownTo(field.parent), field] : [];
}
