import { type FieldChange, set } from '../../../base/change.ts';
import { isMapping, pathStartsWith } from '../../../base/field.ts';
import { plainValueOf, valueAt } from '../../../yaml/edit/path-edit.ts';
import { offsetsOfKey } from '../template-lines.ts';
import { usesOf } from '../values/references.ts';
import type { Difference } from './render-differences.ts';
import type { Trial } from './trials.ts';
import { closenessTo, likeliestFirst, pathsOf } from './value-candidates.ts';
import type { ValueEdit } from './value-edit.ts';
import { type SearchedObject, searchValues } from './value-search.ts';

/** Each try runs helm once. */
const MOST_TRIES = 2;

/**
 * Looks for a switch with which a chart prints its own version of a block that is to be added, such as
 * a startup probe. That version is taken if values can give it all the numbers of the wanted one.
 */
export async function searchBlockSwitch(
  change: FieldChange,
  subject: SearchedObject,
  start: Trial,
): Promise<Trial | undefined> {
  const { key, trials } = subject;
  const { path } = change.field;
  const isInBlock = (each: Difference) => each.key === key && pathStartsWith(each.path, path);
  for (const edit of blockSwitchesFor(change, subject).slice(0, MOST_TRIES)) {
    const trial = await trials.with([...start.edits, edit]);
    const block = trial?.rendered.get(key)?.field.get(...path);
    if (!trial || !block?.isSet) continue;
    if ((await trials.surprisesBetween(start, trial, isInBlock)).length > 0) continue;
    const needed = numbersOf(change)
      .filter(([name, number]) => block.valueAt(name) !== number)
      .map(([name, number]) => set(block.get(name), number));
    const completed = await searchValues(needed, subject, trial);
    if (completed.made.length === needed.length) return completed.trial;
  }
  return undefined;
}

/** Returns the edits that turn on a value which is false, in the last condition before a block's key. */
export function blockSwitchesFor(
  change: FieldChange,
  { template, helpers, merged, names }: SearchedObject,
): ValueEdit[] {
  const { key, isSet } = change.field;
  if (isSet || typeof key !== 'string' || numbersOf(change).length === 0) return [];
  const conditions = [template, ...helpers].flatMap((each) =>
    offsetsOfKey(key, each.text).flatMap(
      (at) => usesOf(each).findLast(({ isCondition, start }) => isCondition && start < at) ?? [],
    ),
  );
  const closeness = closenessTo([...names, key]);
  return likeliestFirst(
    conditions
      .flatMap(({ references }) => references.flatMap((each) => pathsOf(each, merged)))
      .filter((path) => valueAt(merged.all, path) === false)
      .map((path) => ({ edit: { path, value: true }, score: closeness(path) })),
  );
}

function numbersOf(change: FieldChange): [name: string, number: unknown][] {
  const block = change.type === 'set' ? plainValueOf(change.value) : undefined;
  return Object.entries(isMapping(block) ? block : {}).filter(
    ([, each]) => typeof each === 'number',
  );
}
