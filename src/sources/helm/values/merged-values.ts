import { groupBy } from '../../../base/collections.ts';
import { childOf, type Field, isMapping, type Key, pathStartsWith } from '../../../base/field.ts';
import type { ValuesLayer } from './chart-defaults.ts';
import { ANY, type Reference } from './references.ts';
import type { Setting } from './settings.ts';

/** A value that a template sees. Its path starts at the top of the release's values. */
export interface Value {
  readonly path: readonly Key[];
  readonly value: unknown;
  /** The keys on its path, and the names of the items on it. */
  readonly names: readonly Key[];
}

/** A search gives up after this many values, since YAML's aliases can multiply a small file. */
const MOST_VISITS = 100_000;

/** The values of a release as the templates of one chart or sub-chart see them, and where each is set. */
export class MergedValues {
  /** The values of the whole release. */
  readonly all: unknown;
  #byKey: ReadonlyMap<Key | undefined, Value[]> | undefined;

  constructor(
    readonly scope: readonly string[],
    readonly layers: readonly ValuesLayer[],
    private readonly settings: readonly Setting[],
  ) {
    let all: unknown = {};
    for (const layer of layers) all = merged(all, withValue({}, layer.scope, layer.root.value));
    for (const { path, text } of settings) all = withValue(all, path, text);
    this.all = all;
  }

  /** Returns the values that a path below `.Values` stands for. A parent's globals override a sub-chart's. */
  at(reference: Reference): Value[] {
    const depths = reference[0] === 'global' ? [...this.scope.keys()] : [];
    return (
      [...depths, this.scope.length]
        .map((depth) => this.#expand([...this.scope.slice(0, depth), ...reference]))
        .find((found) => found.length > 0) ?? []
    );
  }

  /** Returns every value in the scope that has a key, or none if there are too many to search. */
  named(key: Key): Value[] {
    return (this.#byKey ??= groupBy(this.#everything(), ({ path }) => path.at(-1))).get(key) ?? [];
  }

  #everything(): Value[] {
    const all = [...this.at([]), ...(this.scope.length > 0 ? this.#expand(['global']) : [])];
    // An array's iterator also visits what is added on the way.
    for (const each of all) {
      for (const child of childrenOf(each)) all.push(child);
      if (all.length > MOST_VISITS) return [];
    }
    return all;
  }

  /** Returns the last `--set` that gives a value or a part of it. */
  settingOf({ path }: Pick<Value, 'path'>): Setting | undefined {
    return this.settings.findLast(
      (each) => pathStartsWith(path, each.path) || pathStartsWith(each.path, path),
    );
  }

  /** Returns the field of the last layer that gives a value or a part of it. */
  writerOf({ path }: Value): { field: Field; isDefault: boolean } | undefined {
    return this.layers
      .filter(({ scope }) => pathStartsWith(path, scope))
      .map(({ root, scope, isDefault }) => ({
        field: root.get(...path.slice(scope.length)),
        // What a chart sets for its sub-chart is a choice, as the values of a release are.
        isDefault: isDefault && scope.length === this.scope.length,
      }))
      .findLast(({ field }) => field.isSet);
  }

  #expand(reference: Reference): Value[] {
    let found: Value[] = [{ path: [], value: this.all, names: [] }];
    for (const key of reference)
      found = found.flatMap((each) => (key === ANY ? childrenOf(each) : childAt(each, key)));
    return found.filter(({ value }) => value !== undefined && value !== null);
  }
}

function childrenOf(parent: Value): Value[] {
  const { value } = parent;
  const keys: Key[] = Object.keys(typeof value === 'object' && value !== null ? value : {});
  return keys.map((key) => childAt(parent, Array.isArray(value) ? Number(key) : key));
}

function childAt(parent: Value, key: Key): Value {
  const value = childOf(parent.value, key);
  const name = typeof key === 'string' ? key : childOf(value, 'name');
  return {
    path: [...parent.path, key],
    value,
    names: typeof name === 'string' ? [...parent.names, name] : parent.names,
  };
}

/** helm merges mappings key by key, and replaces anything else. */
function merged(lower: unknown, upper: unknown): unknown {
  if (!isMapping(lower) || !isMapping(upper)) return upper;
  const entries = Object.entries(upper).map(([key, value]) => [
    key,
    merged(childOf(lower, key), value),
  ]);
  return { ...lower, ...Object.fromEntries(entries) };
}

function withValue(holder: unknown, [key, ...rest]: readonly Key[], value: unknown): unknown {
  if (key === undefined) return value;
  const child = withValue(childOf(holder, key), rest, value);
  if (typeof key === 'string') return { ...(isMapping(holder) ? holder : {}), [key]: child };
  return Object.assign(Array.isArray(holder) ? [...holder] : [], { [key]: child });
}
