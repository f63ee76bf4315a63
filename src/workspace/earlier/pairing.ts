import { groupBy } from '../../base/collections.ts';
import type { Unit } from '../../inventory/unit.ts';
import { identity, type KubeObject, typeOf } from '../../kube/objects/object.ts';
import type { Side } from './side.ts';

/** An object in one of its units. */
export interface Entry {
  readonly object: KubeObject;
  readonly unit: Unit;
  readonly place: string;
  readonly name: string;
  readonly unitKey: string;
  readonly environment: string | undefined;
  readonly file: string | undefined;
}

export interface Pair {
  readonly now: Entry;
  readonly before: Entry;
  /** Whether it is certain that applying the one updates the other. */
  readonly isSure: boolean;
}

export function entriesOf(side: Side, units: readonly Unit[]): Entry[] {
  const names = new Map<string, string>();
  return units.flatMap((unit) =>
    unit.objects.map((object) => {
      const written = object.field.origin.writtenIn?.name;
      if (written !== undefined && !names.has(written)) names.set(written, side.nameOf(written));
      return {
        object,
        unit,
        place: side.placeOf(unit, object),
        name: identity(typeOf(object), object.namespace, object.name),
        unitKey: side.keyOfUnit(unit),
        environment: side.environmentOf(unit),
        file: written === undefined ? undefined : names.get(written),
      };
    }),
  );
}

/** Each way gives a key to the entries that it can pair. The strictest comes first. */
const WAYS: readonly ((entry: Entry) => string | undefined)[] = [
  ({ place, file }) => `${place} ${file}`,
  ({ name, environment, file }) => file && `${name} ${environment} ${file}`,
  ({ place }) => place,
  // In one cluster, an object that moves to another release is still the same one.
  ({ name, environment, unit }) =>
    environment === undefined || unit.standsAlone ? undefined : `${name} ${environment}`,
];

/** Finds the earlier version of each object. Two environments are never paired with each other. */
export function pairEntries(current: readonly Entry[], earlier: readonly Entry[]): Pair[] {
  const pairs: Pair[] = [];
  let open = current;
  const pairBy = (keyOf: (typeof WAYS)[number], among: readonly Entry[], isSure: boolean) => {
    if (open.length === 0) return;
    const byKey = groupBy(among, keyOf);
    byKey.delete(undefined);
    open = open.filter((now) => {
      const candidates = byKey.get(keyOf(now)) ?? [];
      const before = candidates.at(-1);
      const isOne = (other: Entry) =>
        other.object === before?.object || other.place === before?.place;
      if (!before || !candidates.every(isOne) || areInTwoEnvironments(now, before)) return true;
      pairs.push({ now, before, isSure });
      return false;
    });
  };
  for (const way of WAYS) pairBy(way, earlier, true);

  // What is left may be in a folder that was renamed, or in a new overlay that replaces another.
  const taken = new Set(pairs.map(({ before }) => before.object));
  const isOneToOne = [current, earlier].every((all) =>
    all.every(({ unit }) => unit === all[0]?.unit),
  );
  const byName = groupBy(open, ({ name }) => name);
  const left = earlier.filter(({ object }) => !taken.has(object));
  pairBy(({ name }) => (byName.get(name)?.length === 1 ? name : undefined), left, isOneToOne);
  pairBy(({ name, unit }) => `${name} ${unit.name.split('/').at(-1)}`, left, false);
  return pairs;
}

function areInTwoEnvironments({ environment: one }: Entry, { environment: other }: Entry): boolean {
  return one !== undefined && other !== undefined && one !== other;
}
