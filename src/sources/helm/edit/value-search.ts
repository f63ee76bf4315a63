import { isDeepStrictEqual } from 'node:util';
import { END, type FieldChange } from '../../../base/change.ts';
import { formatPath, type Key, pathStartsWith } from '../../../base/field.ts';
import { plainValueOf, valueAfter, valueAt, withValue } from '../../../yaml/edit/path-edit.ts';
import { plainEditOf } from '../../../yaml/edit/plain-editor.ts';
import type { Difference } from './render-differences.ts';
import type { Trial, Trials } from './trials.ts';
import { candidatesFor, type CandidateSources, type Wish } from './value-candidates.ts';
import { spellingsOf, valuesAfter } from './value-edit.ts';

/** Each try runs helm once. */
const MOST_TRIES = 10;

/** An object of a release, and what is known of the templates that print it. */
export interface SearchedObject extends Omit<CandidateSources, 'wanted' | 'values'> {
  readonly key: string;
  readonly trials: Trials;
}

/** Changes come in turn, as when a field is set and then renamed. Only what it holds in the end can be wished for. */
function wishesOf(change: FieldChange, after: unknown): Wish[] {
  const fields = change.type === 'move' ? [change.to, change.field] : [change.field];
  return fields.map((field) => {
    if (change.type === 'set' && field.key === END)
      return { field, value: plainValueOf(change.value) };
    // The item that follows one which has gone takes its place.
    const isGone = change.type === 'remove' && typeof field.key === 'number';
    return { field, value: isGone ? undefined : valueAt(after, field.path) };
  });
}

/** Whether any value is worth a try, which can be told without helm. */
export function hasCandidates(
  changes: readonly FieldChange[],
  subject: SearchedObject,
  object: unknown,
): boolean {
  const wanted = changes.map(plainEditOf).reduce(valueAfter, object);
  const around = { ...subject, wanted, values: subject.merged.all };
  return changes
    .flatMap((change) => wishesOf(change, wanted))
    .some((wish) => candidatesFor(wish, around).length > 0);
}

/**
 * Looks for edits of values with which a release renders some changes to one object, and no others.
 * @returns The trial that shows it, and the changes that it makes. Those may be none.
 */
export async function searchValues(
  changes: readonly FieldChange[],
  subject: SearchedObject,
  start: Trial,
): Promise<{ trial: Trial; made: FieldChange[] }> {
  const after = changes
    .map(plainEditOf)
    .reduce(valueAfter, start.rendered.get(subject.key)?.field.value);
  const wishesFor = (change: FieldChange) => wishesOf(change, after);
  const search = new ValueSearch(changes.flatMap(wishesFor), subject, start);
  const trial = await search.run();
  const made = changes.filter((change) =>
    wishesFor(change).every((wish) => search.grants(trial, wish)),
  );
  // Half of a change, such as the new key of one that is renamed, must not be left behind.
  const pathsOf = (some: readonly FieldChange[]) =>
    some.flatMap(wishesFor).map(({ field }) => formatPath(field.path));
  const left = new Set(pathsOf(changes.filter((change) => !made.includes(change))));
  const isClean =
    made.length > 0 &&
    !pathsOf(made).some((path) => left.has(path)) &&
    (await search.sideEffectsOf(trial, made.flatMap(wishesFor))) !== 'other changes';
  return isClean ? { trial, made } : { trial: start, made: [] };
}

class ValueSearch {
  readonly #before: unknown;

  constructor(
    private readonly wishes: readonly Wish[],
    private readonly subject: SearchedObject,
    private readonly start: Trial,
  ) {
    this.#before = start.rendered.get(subject.key)?.field.value;
  }

  /** A template may print one key only while another is unset, so a wish that fails is tried again after the rest. */
  async run(): Promise<Trial> {
    let trial = this.start;
    const triedAt = new Map<Wish, Trial>();
    for (const wish of [...this.wishes, ...this.wishes]) {
      if (this.grants(trial, wish) || triedAt.get(wish) === trial) continue;
      triedAt.set(wish, trial);
      trial = (await this.#grant(wish, trial)) ?? trial;
    }
    return trial;
  }

  grants({ rendered }: Trial, wish: Wish): boolean {
    const object = rendered.get(this.subject.key)?.field.value;
    const reach = reachOf(wish);
    const actual = valueAt(object, reach);
    const wanted = valueAt(withValue(this.#before, wish.field.path, wish.value), reach);
    if (wish.field.key !== END) return object !== undefined && isDeepStrictEqual(actual, wanted);
    // A chart decides where in a list the items from its values go.
    const has = (item: unknown) =>
      Array.isArray(actual) && actual.some((each) => isDeepStrictEqual(each, item));
    return Array.isArray(wanted) && wanted.every(has);
  }

  /** One value may serve several workloads, which then all get the same change. */
  async sideEffectsOf(
    trial: Trial,
    wishes: readonly Wish[],
  ): Promise<'none' | 'shared' | 'other changes'> {
    const { key, trials } = this.subject;
    const isWished = ({ path }: Difference) =>
      wishes.some((wish) => pathStartsWith(path, reachOf(wish)));
    const surprises = await trials.surprisesBetween(
      this.start,
      trial,
      (each) => each.key === key && isWished(each),
    );
    // A Job or a bare pod cannot be changed once it is live.
    const isMutable = (of: string) =>
      !/^(Job|Pod)$/.test(this.start.rendered.get(of)?.kind ?? 'Job');
    const own = trial.rendered.get(key)?.field.value;
    const isShared = (each: Difference) =>
      isMutable(each.key) &&
      isWished(each) &&
      (Array.isArray(each.after) || isDeepStrictEqual(each.after, valueAt(own, each.path)));
    if (surprises.length === 0) return 'none';
    return surprises.every(isShared) ? 'shared' : 'other changes';
  }

  async #grant(wish: Wish, from: Trial): Promise<Trial | undefined> {
    const { trials } = this.subject;
    const wanted = this.wishes.reduce(
      (object, { field, value }) => withValue(object, field.path, value),
      this.#before,
    );
    const values = valuesAfter(from.edits, this.subject.merged);
    const candidates = candidatesFor(wish, { ...this.subject, wanted, values }).slice(
      0,
      MOST_TRIES,
    );
    let shared: Trial | undefined;
    for (const [index, edit] of candidates.entries()) {
      if (index === 1 && (await this.#areAllIdle(candidates.slice(1), wish, from))) break;
      for (const spelling of spellingsOf(edit, trials.values)) {
        const trial = await trials.with([...from.edits, spelling]);
        const effects =
          trial && this.grants(trial, wish) && (await this.sideEffectsOf(trial, this.wishes));
        if (effects === 'none') return trial;
        if (effects === 'shared') shared ??= trial;
      }
    }
    return shared;
  }

  /** Most fields that the likeliest value does not change are changed by none, which one render can show. */
  async #areAllIdle(edits: Trial['edits'], wish: Wish, from: Trial): Promise<boolean> {
    if (edits.length < 3) return false;
    const trial = await this.subject.trials.with([...from.edits, ...edits.toReversed()]);
    const partOf = ({ rendered }: Trial) =>
      valueAt(rendered.get(this.subject.key)?.field.value, reachOf(wish));
    return (
      trial !== undefined &&
      trial.rendered.has(this.subject.key) &&
      isDeepStrictEqual(partOf(trial), partOf(from))
    );
  }
}

/** Returns the path of what a wish changes. An item that comes or goes changes its whole list. */
function reachOf({ field, value }: Wish): readonly Key[] {
  const isItem = field.key === END || (typeof field.key === 'number' && value === undefined);
  return isItem ? field.path.slice(0, -1) : field.path;
}
