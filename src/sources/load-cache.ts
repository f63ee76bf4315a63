import { getOrCreate } from '../base/collections.ts';
import type { LoadContext, LoadOptions } from './context.ts';

/** Makes a cache whose entries last for one load. All the contexts of a load share its options. */
export function cachePerLoad<Value>(): (
  context: LoadContext,
  key: string,
  make: () => Value,
) => Value {
  const byLoad = new WeakMap<LoadOptions, Map<string, Value>>();
  return ({ options }, key, make) =>
    getOrCreate(
      getOrCreate(byLoad, options, () => new Map<string, Value>()),
      key,
      make,
    );
}
