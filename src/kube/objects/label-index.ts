import { append, getOrCreate, unique } from '../../base/collections.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import type { Labels } from './labels.ts';
import { match, type Match, type Requirement, type Selector } from './selector.ts';

interface Entry<Item> {
  readonly item: Item;
  readonly labels: Labels;
  readonly order: number;
}

interface Selection<Item> {
  readonly certain: readonly Item[];
  readonly possible: readonly Item[];
}

type Groups<Item> = readonly (readonly Entry<Item>[])[];

interface KeyEntries<Item> {
  readonly all: Entry<Item>[];
  readonly byValue: Map<string, Entry<Item>[]>;
  readonly ofUnknownValue: Entry<Item>[];
}

/** Finds the items that a selector selects, starting from its rarest label to avoid a full scan. */
export class LabelIndex<Item> {
  readonly #all: Entry<Item>[] = [];
  readonly #byKey = new Map<string, KeyEntries<Item>>();
  /** Results are cached because several rules ask about each selector. */
  readonly #selections = new Map<Selector, Selection<Item>>();

  add(item: Item, labels: Labels): void {
    if (this.#selections.size > 0) this.#selections.clear();
    const entry = { item, labels, order: this.#all.length };
    this.#all.push(entry);
    for (const [key, value] of labels) {
      const entries = getOrCreate(this.#byKey, key, () => ({
        all: [],
        byValue: new Map(),
        ofUnknownValue: [],
      }));
      entries.all.push(entry);
      if (isPlaceholder(value)) entries.ofUnknownValue.push(entry);
      else append(entries.byValue, value, entry);
    }
  }

  /** Returns the items that are certainly selected, in the order in which they were added. */
  select(selector: Selector): readonly Item[] {
    return this.#selection(selector).certain;
  }

  /** Returns the items that are selected, or would be for some value of a placeholder. */
  selectPossible(selector: Selector): readonly Item[] {
    return this.#selection(selector).possible;
  }

  #selection(selector: Selector): Selection<Item> {
    return getOrCreate(this.#selections, selector, () => {
      const candidates = this.#candidates(selector);
      const itemsThat = (test: (result: Match) => boolean) =>
        candidates.filter(({ labels }) => test(match(selector, labels))).map(({ item }) => item);
      const certain = itemsThat((result) => result === 'yes');
      const isAll = certain.length === candidates.length;
      return { certain, possible: isAll ? certain : itemsThat((result) => result !== 'no') };
    });
  }

  #candidates(selector: Selector): readonly Entry<Item>[] {
    let fewest: Groups<Item> = [this.#all];
    let fewestCount = this.#all.length;
    for (const requirement of selector) {
      if (fewestCount <= 1) break;
      const groups = this.#groupsMeeting(requirement);
      const count = groups.reduce((total, group) => total + group.length, 0);
      if (count >= fewestCount) continue;
      fewest = groups;
      fewestCount = count;
    }
    if (fewest.length <= 1) return fewest[0] ?? [];
    return unique(fewest.flat()).toSorted((a, b) => a.order - b.order);
  }

  #groupsMeeting({ key, operator, values }: Requirement): Groups<Item> {
    if ((operator !== 'In' && operator !== 'Exists') || isPlaceholder(key)) return [this.#all];
    const entries = this.#byKey.get(key);
    if (!entries) return [];
    if (operator === 'Exists' || values.some(isPlaceholder)) return [entries.all];
    const groups = values.map((value) => entries.byValue.get(value) ?? []);
    return entries.ofUnknownValue.length > 0 ? [entries.ofUnknownValue, ...groups] : groups;
  }
}
