import { childOf, isMapping, type Key } from '../../base/field.ts';

/** Yields the innermost paths at which two values differ. What is empty equals what is absent. */
export function* differences(one: unknown, other: unknown, path: Key[] = []): Generator<Key[]> {
  if (one === other || (isEmpty(one) && isEmpty(other))) return;
  if (Array.isArray(one) && Array.isArray(other) && one.length === other.length) {
    for (const index of one.keys()) yield* differences(one[index], other[index], [...path, index]);
  } else if (isMapping(one ?? {}) && isMapping(other ?? {})) {
    for (const key of new Set([...Object.keys(one ?? {}), ...Object.keys(other ?? {})]))
      yield* differences(childOf(one, key), childOf(other, key), [...path, key]);
  } else yield path;
}

export function differ(one: unknown, other: unknown): boolean {
  return !differences(one, other).next().done;
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}
