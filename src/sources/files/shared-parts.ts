import { childOf, isMapping, type Mapping } from '../../base/field.ts';

/**
 * Replaces each part of a freshly parsed value by the same part of an earlier one, where the two are equal.
 * A cluster lists the pods of a workload in a row, and they differ in little more than their names.
 */
export function sharingParts(value: unknown, earlier: unknown): unknown {
  if (Array.isArray(value))
    return Array.isArray(earlier) && shareItems(value, earlier) ? earlier : value;
  return isMapping(value) && isMapping(earlier) && shareEntries(value, earlier) ? earlier : value;
}

/** Returns whether the lists are equal. */
function shareItems(items: unknown[], earlier: readonly unknown[]): boolean {
  let isEqual = items.length === earlier.length;
  for (let at = 0; at < items.length; at++) {
    items[at] = sharingParts(items[at], earlier[at]);
    isEqual &&= items[at] === earlier[at];
  }
  return isEqual;
}

/** Returns whether the mappings are equal. */
function shareEntries(mapping: Mapping, earlier: Mapping): boolean {
  let isEqual = true;
  let count = 0;
  for (const key in mapping) {
    count++;
    const part = mapping[key];
    if (typeof part !== 'object') isEqual &&= part === earlier[key];
    else {
      const other = childOf(earlier, key);
      if (sharingParts(part, other) === other) mapping[key] = other;
      else isEqual = false;
    }
  }
  return isEqual && count === Object.keys(earlier).length;
}
