import { concatenated, groupBy } from '../base/collections.ts';
import type { Unit } from '../inventory/unit.ts';
import { makesPods } from '../kube/kinds/registry.ts';
import { identityOf } from '../kube/objects/object.ts';
import { environmentOf } from '../sources/environment-name.ts';
import { differ } from '../sources/files/rivals.ts';

/** Joins the units that land in one cluster, so that rules can compare their objects. */
export function joinEnvironments(units: readonly Unit[]): Unit[] {
  const groups = groupBy(units, (unit) => (unit.standsAlone ? unit : (unit.environment ?? unit)));
  return [...groups.values()].flatMap(compatibleGroupsOf).flatMap(joined);
}

/** Of two objects with one name only one would be checked, so the units that hold them stay apart. */
function compatibleGroupsOf(units: readonly Unit[]): Unit[][] {
  if (units.length === 1) return [[...units]];
  const groups: { units: Unit[]; objects: Map<unknown, Unit['objects'][number]> }[] = [];
  for (const unit of units) {
    const named = unit.objects.filter(
      ({ kind, field }) =>
        kind !== 'Namespace' && (field.get('spec').isSet || kind === 'ConfigMap'),
    );
    let group = groups.find(({ objects }) =>
      named.every((object) => {
        const other = objects.get(identityOf(object) ?? object);
        return !other || (!makesPods(object) && !differ(object, other));
      }),
    );
    if (!group) groups.push((group = { units: [], objects: new Map() }));
    group.units.push(unit);
    for (const object of named) group.objects.set(identityOf(object) ?? object, object);
  }
  return groups.map((group) => group.units);
}

function joined(units: readonly Unit[]): readonly Unit[] {
  const [first, second] = units;
  if (!first || !second) return units;
  const all = <Item>(pick: (unit: Unit) => Iterable<Item> | undefined) =>
    concatenated(units.map((unit) => [...(pick(unit) ?? [])]));
  const renderings = new Set(units.map(({ rendering }) => rendering));
  const isCompared = units.some(({ previous }) => previous);
  return [
    {
      name: environmentOf(first),
      environment: first.environment,
      objects: all(({ objects }) => objects),
      parts: new Map(all((unit) => unit.objects.map(({ field }) => [field.origin, unit] as const))),
      followed: new Set(all(({ followed }) => followed)),
      notFollowed: all(({ notFollowed }) => notFollowed),
      ...(isCompared && { previous: new Map(all(({ previous }) => previous)) }),
      ...(renderings.has('repeatable') && { rendering: 'repeatable' }),
      ...(renderings.has('may-vary') && { rendering: 'may-vary' }),
    },
  ];
}
