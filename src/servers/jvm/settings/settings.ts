import { totalSecondsIn } from '../../../base/duration.ts';
import type { Unseen } from '../../../base/unseen.ts';
import { UNKNOWN, type Word, type Written } from '../../../container/text.ts';

/** The values of one place, such as a file or the variables, by `keyOf` their names. */
export type Values = ReadonlyMap<string, Word>;

const PLACEHOLDER = /\$\{([^${}:]*)(?::([^${}]*))?\}/;
const MOST_PLACEHOLDERS = 32;

/** Makes the spellings of a name alike: `a.b-c`, `a.bC`, `A_BC` and `A_B_C`. */
export function keyOf(name: string): string {
  return name.toLowerCase().replaceAll(/[._-]/g, '');
}

/** A later value replaces an earlier one, and the items of a list, `a[0]` and `a[1]`, are joined. */
export function valuesOf(entries: Iterable<readonly [string, Word]>): Values {
  const values = new Map<string, Word>();
  for (const [name, word] of entries) {
    const key = keyOf(name.replace(/\[\d+\]$/, ''));
    const earlier = /\[[1-9]\d*\]$/.test(name) ? values.get(key) : undefined;
    values.set(key, earlier ? { ...earlier, value: `${earlier.value},${word.value}` } : word);
  }
  return values;
}

/** An application's settings, from all of the places that its framework reads. */
export class Settings {
  /**
   * @param places The strongest first.
   * @param isOpen Whether variables or flags that we cannot read may set more.
   * @param unread A place of settings that is out of sight, such as a config server.
   */
  constructor(
    private readonly places: readonly Values[],
    readonly isOpen: boolean,
    readonly unseen?: Unseen,
  ) {}

  /** Returns a setting with its placeholders filled in. Its value may hold UNKNOWN. */
  get(name: string): Word | undefined {
    const word = this.#written(name);
    if (!word) return undefined;
    let { value, at } = word;
    for (let count = 0; count < MOST_PLACEHOLDERS; count++) {
      const [whole, inner = '', fallback = UNKNOWN] = PLACEHOLDER.exec(value) ?? [];
      if (whole === undefined) return { value: value.trim(), at };
      const given = this.#written(inner);
      if (given && whole === value) at = given.at;
      // A placeholder is there to be set, so its default is no proof beside an unread Secret.
      value = value.replace(whole, () => given?.value ?? (this.isOpen ? UNKNOWN : fallback));
    }
    return { value: UNKNOWN, at };
  }

  is(name: string, value: string): boolean {
    return this.get(name)?.value.toLowerCase() === value;
  }

  list(name: string): string[] {
    const items = this.get(name)?.value.split(',') ?? [];
    return items.map((item) => item.trim()).filter(Boolean);
  }

  #written(name: string): Word | undefined {
    const key = keyOf(name);
    return this.places.find((values) => values.has(key))?.get(key);
  }
}

/** Reads "30s" or "PT1M30S". A bare number has the unit that its framework gives it. */
export function durationIn(
  word: Word | undefined,
  bareUnit: 'ms' | 's',
): Written<number> | undefined {
  const written = word?.value.toLowerCase().replace(/^pt/, '') ?? '';
  if (!word || !/^(\d+|(\d+(\.\d+)?(ms|[smhd]))+)$/.test(written)) return undefined;
  return { value: totalSecondsIn(written, bareUnit), at: word.at };
}
