import { groupBy } from '../../base/collections.ts';
import type { Key } from '../../base/field.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Unit } from '../../inventory/unit.ts';
import { templateOf } from '../../kube/kinds/registry.ts';
import { identityOf, type KubeObject, typeOf } from '../../kube/objects/object.ts';
import { dataOf } from '../../kube/pods/settings.ts';
import type { Comparison } from '../../workspace/against.ts';
import { mayBeUnreadIn } from '../../workspace/earlier/doubt.ts';
import type { Entry, Pair } from '../../workspace/earlier/pairing.ts';
import { renderAgain } from '../../workspace/earlier/second-render.ts';
import { differ, differences } from './differences.ts';

/** Leads from each of today's objects to its earlier version, and tells real differences from random ones. */
export class Counterparts {
  /** Today's objects whose earlier version may be in what could not be read. */
  readonly uncompared: readonly Entry[];
  /** The earlier objects that are known to be no more. */
  readonly gone: readonly Entry[];
  readonly #byPlace: ReadonlyMap<string, Pair>;
  readonly #uncompared: ReadonlySet<string>;
  readonly #mayRemain: ReadonlySet<string>;
  readonly #twins = new Map<KubeObject, KubeObject>();
  readonly #changedUnits = new Set<Unit>();

  private constructor(
    private readonly comparison: Comparison,
    secondRenders: ReadonlyMap<Unit, readonly KubeObject[]>,
  ) {
    const { current, earlier } = comparison;
    for (const [unit, objects] of secondRenders) {
      const byIdentity = new Map(objects.map((object) => [identityOf(object), object]));
      for (const object of unit.objects) {
        const twin = byIdentity.get(identityOf(object));
        if (twin) this.#twins.set(object, twin);
      }
    }
    const isNamedAtRandom = ({ unit, object }: Entry) =>
      secondRenders.has(unit) && !this.#twins.has(object);
    const pairs = [...comparison.pairs, ...pairsByKind(comparison, isNamedAtRandom)];
    this.#byPlace = new Map(pairs.map((pair) => [pair.now.place, pair]));

    const paired = new Set(pairs.map(({ before }) => before.object));
    const unpaired = current.entries.filter(({ place }) => !this.#byPlace.has(place));
    const isUnread = mayBeUnreadIn(current.side, earlier.side);
    const missing = groupBy(
      earlier.entries.filter(({ object }) => !paired.has(object)),
      isUnread,
    );
    this.gone = missing.get(false) ?? [];
    this.#mayRemain = new Set(missing.get(true)?.map(({ place }) => place));
    this.uncompared = unpaired.filter(mayBeUnreadIn(earlier.side, current.side));
    this.#uncompared = new Set(this.uncompared.map(({ place }) => place));

    for (const { unit } of unpaired) this.#changedUnits.add(unit);
    for (const { now, before } of comparison.pairs) {
      const [twin, old] = [this.#twins.get(now.object), before.object];
      if (
        twin &&
        realDifferences(now.object.field.value, old.field.value, twin.field.value).length > 0
      )
        this.#changedUnits.add(now.unit);
    }
  }

  /** Renders a chart again only if its pods or their settings seem to have changed. */
  static async of(comparison: Comparison): Promise<Counterparts> {
    const { current, pairs } = comparison;
    const before = new Map(pairs.map((pair) => [pair.now, pair.before.object]));
    const compared = new Set(pairs.map(({ now }) => now.unit));
    const suspects = current.entries.filter((entry) => {
      if (entry.unit.rendering !== 'may-vary' || !compared.has(entry.unit)) return false;
      const old = before.get(entry);
      return !old || differ(podsAndSettingsOf(entry.object), podsAndSettingsOf(old));
    });
    const units = new Set(suspects.map(({ unit }) => unit));
    return new Counterparts(comparison, await renderAgain(current.side, units));
  }

  placeNow(inventory: Inventory, object: KubeObject): string {
    return this.comparison.current.side.placeOf(inventory.unitOf(object), object);
  }

  placeBefore(inventory: Inventory, object: KubeObject): string {
    return this.comparison.earlier.side.placeOf(inventory.unitOf(object), object);
  }

  /** Returns where one of today's objects is in the earlier version, if it is there at all. */
  formerPlaceOf(inventory: Inventory, object: KubeObject): string {
    const place = this.placeNow(inventory, object);
    return this.#byPlace.get(place)?.before.place ?? place;
  }

  pairOf(inventory: Inventory, object: KubeObject): Pair | undefined {
    return this.#byPlace.get(this.placeNow(inventory, object));
  }

  isUncompared(inventory: Inventory, object: KubeObject): boolean {
    return this.#uncompared.has(this.placeNow(inventory, object));
  }

  /** Whether an earlier object that is missing today may be in what could not be read. */
  mayRemain(inventory: Inventory, object: KubeObject): boolean {
    return this.#mayRemain.has(this.placeBefore(inventory, object));
  }

  /** Returns the same object from a second render of today's chart, if there was one. */
  twinOf(object: KubeObject): KubeObject | undefined {
    return this.#twins.get(object);
  }

  /** Whether a chart that was rendered twice differs from its earlier self in more than what is random. */
  hasChanged(unit: Unit): boolean {
    return this.#changedUnits.has(unit);
  }
}

/** Returns where today's value differs from the earlier one, and does not differ from its own second render. */
export function realDifferences(now: unknown, before: unknown, again: unknown): Key[][] {
  const random = new Set([...differences(now, again)].map((path) => path.join('\0')));
  return [...differences(now, before)].filter((path) => !random.has(path.join('\0')));
}

function podsAndSettingsOf(object: KubeObject): unknown {
  return templateOf(object)?.value ?? Object.fromEntries(dataOf(object) ?? []);
}

/** Pairs each object that has a new name in every render with one of its kind that its unit has lost. */
function pairsByKind(
  { current, earlier, pairs }: Comparison,
  isNamedAtRandom: (entry: Entry) => boolean,
): Pair[] {
  const paired = new Set(pairs.flatMap(({ now, before }) => [now, before]));
  const keyOf = ({ unitKey, object }: Entry) => `${unitKey} ${typeOf(object)}`;
  const lost = groupBy(
    earlier.entries.filter((entry) => !paired.has(entry)),
    keyOf,
  );
  return current.entries
    .filter((entry) => !paired.has(entry) && isNamedAtRandom(entry))
    .flatMap((now) => {
      const before = lost.get(keyOf(now))?.shift();
      return before ? { now, before, isSure: false } : [];
    });
}
