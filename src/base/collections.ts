export function append<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Stands in for `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Key, Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function getOrCreate<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = create()));
  return value;
}

/** This bounds the memory of a program that uses the library for long. */
const MOST_REMEMBERED = 50_000;

/** Makes a pure function of a short text, such as the name of an image, work out each answer once. */
export function remembered<Value>(workOut: (text: string) => Value): (text: string) => Value {
  const answers = new Map<string, { readonly value: Value }>();
  return (text) => {
    let answer = answers.get(text);
    if (!answer) {
      if (answers.size === MOST_REMEMBERED) answers.clear();
      answers.set(text, (answer = { value: workOut(text) }));
    }
    return answer.value;
  };
}

const RECENT_SLOTS = 1024;

/**
 * Like `remembered`, for a few words that come up again and again as fresh strings. A Map would hash
 * each of those in full. Here three characters pick a slot, and a word pushes out the one before it.
 */
export function rememberedBriefly<Value>(
  workOut: (text: string) => Value,
): (text: string) => Value {
  const recent = Array.from<{ readonly text: string; readonly value: Value } | undefined>({
    length: RECENT_SLOTS,
  });
  return (text) => {
    const { length } = text;
    if (length === 0) return workOut(text);
    const slot =
      (length * 961 +
        text.charCodeAt(0) * 31 +
        text.charCodeAt(length >> 1) * 131 +
        text.charCodeAt(length - 1) * 7) %
      RECENT_SLOTS;
    let answer = recent[slot];
    if (answer?.text !== text) answer = recent[slot] = { text, value: workOut(text) };
    return answer.value;
  };
}

/** Does the same as `lists.flat()`, which is several times slower on Node 20. */
export function concatenated<Item>(lists: readonly (readonly Item[])[]): Item[] {
  // A list that has grown by `push` holds room for 17 items.
  if (lists.length === 1) return lists[0]?.slice() ?? [];
  const all: Item[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return all;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return Array.isArray(items) && items.length < 2 ? items.slice() : [...new Set(items)];
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** Orders text the same way in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Compares by the first rank, and breaks ties by each later one in turn. */
export function compareRanks(a: readonly number[], b: readonly number[]): number {
  return a.map((rank, at) => rank - (b[at] ?? 0)).find(Boolean) ?? 0;
}

/** Gives an object a property whose value is worked out when it is first read. */
export function withLazy<Holder extends object, Key extends keyof Holder>(
  holder: Holder,
  key: Key,
  make: () => Holder[Key],
): Holder {
  let made: { value: Holder[Key] } | undefined;
  return Object.defineProperty(holder, key, { get: () => (made ??= { value: make() }).value });
}
