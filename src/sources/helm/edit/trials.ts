import { getOrCreate } from '../../../base/collections.ts';
import type { RenderedFor } from '../template-origin.ts';
import { byKey, type Difference, differencesBetween, type Rendered } from './render-differences.ts';
import { changedValuesOf, type ValueEdit, type ValuesInUse } from './value-edit.ts';

/** What a release renders with some of its values edited. */
export interface Trial {
  readonly edits: readonly ValueEdit[];
  readonly rendered: Rendered;
}

/** The workloads of one release often try the same values. Each trial holds a whole render. */
const MOST_REMEMBERED = 12;

const recent = new WeakMap<RenderedFor, Map<string, Promise<Trial | undefined>>>();
const unedited = new WeakMap<RenderedFor, Promise<Rendered | undefined>[]>();

/** Tries edits of values on one release, with helm itself. */
export class Trials {
  constructor(
    private readonly release: RenderedFor,
    readonly values: ValuesInUse,
  ) {}

  /** Returns the trial with no edits, which the searches in one release share. */
  async first(): Promise<Trial | undefined> {
    const rendered = await this.#unedited(0);
    return rendered && { edits: [], rendered };
  }

  /** Returns `undefined` if the chart refuses the values. */
  with(edits: readonly ValueEdit[]): Promise<Trial | undefined> {
    const made = getOrCreate(
      recent,
      this.release,
      () => new Map<string, Promise<Trial | undefined>>(),
    );
    const [oldest = ''] = made.keys();
    if (made.size > MOST_REMEMBERED) made.delete(oldest);
    const key = JSON.stringify([this.values.merged.scope, edits]);
    return getOrCreate(made, key, () => this.#render(edits));
  }

  async #render(edits: readonly ValueEdit[]): Promise<Trial | undefined> {
    const objects = await this.release.renderWith(changedValuesOf(edits, this.values));
    return objects && { edits, rendered: byKey(objects) };
  }

  /** Returns the differences that are not expected, less those that any two renders have, such as a random password. */
  async surprisesBetween(
    before: Trial,
    after: Trial,
    isExpected: (difference: Difference) => boolean,
  ): Promise<Difference[]> {
    const found = differencesBetween(before.rendered, after.rendered).filter(
      (each) => !isExpected(each),
    );
    if (found.length === 0) return found;
    const [one = new Map(), other = one] = await Promise.all([
      this.#unedited(0),
      this.#unedited(1),
    ]);
    // An object with a random name has a new key each time, so only its template and kind are compared.
    const placeOf = ({ key, path }: Difference) =>
      path.length > 0 ? `${key} ${path.join()}` : key.replace(/,[^,]*$/, '');
    const random = new Set(differencesBetween(one, other).map(placeOf));
    return found.filter((each) => !random.has(placeOf(each)));
  }

  #unedited(index: number): Promise<Rendered | undefined> {
    const renders = getOrCreate(unedited, this.release, () => []);
    return (renders[index] ??= this.#render([]).then((trial) => trial?.rendered));
  }
}
