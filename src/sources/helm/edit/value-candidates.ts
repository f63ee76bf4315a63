import { END } from '../../../base/change.ts';
import { type Field, isMapping, type Key } from '../../../base/field.ts';
import { unlessRefused } from '../../../base/refusal.ts';
import { editDocument } from '../../../yaml/edit/edit.ts';
import { EditableDocument } from '../../../yaml/edit/editable-document.ts';
import { type PathEdit, valueAt } from '../../../yaml/edit/path-edit.ts';
import { nearestPresent } from '../../../yaml/edit/target.ts';
import type { MergedValues } from '../values/merged-values.ts';
import { isPrintedAs } from '../values/printed-value.ts';
import { ANY, type Reference, type Template, type Use } from '../values/references.ts';
import { GO_TEMPLATE } from './go-template.ts';
import { printsUnder } from './prints-under.ts';
import type { ValueEdit } from './value-edit.ts';

/** Only a small part of an object, such as a probe, is copied into the values whole. */
const MOST_COPIED_CHARACTERS = 400;
const SURENESS = { ownTemplate: 8, helper: 4, name: 0 };

/** One field of a rendered object, and what it is to hold. With `undefined` it is to go. */
export interface Wish {
  readonly field: Field;
  readonly value: unknown;
}

/** What the guesses for one object are made from. */
export interface CandidateSources {
  readonly merged: MergedValues;
  /** The template that printed the object, and those that it may have called. */
  readonly template: Template;
  readonly helpers: readonly Template[];
  /** What tells the object from the others of its chart, such as its name. */
  readonly names: readonly string[];
  /** The whole object as it is to be. */
  readonly wanted: unknown;
  /** The values of the whole release, with the edits that have been found so far. */
  readonly values: unknown;
}

/** A value that may print the part of an object at a depth of a field's path. */
interface Lead {
  readonly path: readonly Key[];
  readonly depth: number;
  readonly sureness: number;
}

/**
 * Guesses which edits of values may grant a wish, the likeliest first. No guess is trusted: each is
 * tried with helm. So a wrong one costs only time, and the search can cast its net wide.
 */
export function candidatesFor(wish: Wish, around: CandidateSources): ValueEdit[] {
  const { path } = wish.field;
  const leads = path.flatMap((key, at) =>
    typeof key === 'string' ? leadsFor(key, at + 1, wish, around) : [],
  );
  const closeness = closenessTo([...around.names, ...namesAlong(wish.field)]);
  const scored = leads.flatMap((lead) =>
    editsFrom(lead, wish, around).map((edit, variant) => ({
      edit,
      score: lead.sureness + closeness(edit.path) - variant - (path.length - lead.depth) / 2,
    })),
  );
  return likeliestFirst(scored);
}

/** Orders guesses by their scores, and keeps each edit once. */
export function likeliestFirst(scored: readonly { edit: ValueEdit; score: number }[]): ValueEdit[] {
  const ordered = scored.toSorted((a, b) => b.score - a.score).map(({ edit }) => edit);
  return [...new Map(ordered.map((edit) => [JSON.stringify(edit), edit])).values()];
}

function leadsFor(key: string, depth: number, { field }: Wish, around: CandidateSources): Lead[] {
  const { merged, template, helpers } = around;
  const lead = (sureness: number) => (path: readonly Key[]) => ({ path, depth, sureness });
  const fromUses = (uses: readonly Use[], sureness: number) => [
    ...uses
      .flatMap(({ references }) => references.flatMap((each) => pathsOf(each, merged)))
      .map(lead(sureness)),
    ...uses
      .flatMap(({ tails }) => tails.flatMap((each) => endingIn(each, field, merged)))
      .map(lead(SURENESS.helper)),
  ];
  return [
    ...fromUses(printsUnder(key, template), SURENESS.ownTemplate),
    ...fromUses(
      helpers.flatMap((helper) => printsUnder(key, helper)),
      SURENESS.helper,
    ),
    ...merged.named(key).map(({ path }) => lead(SURENESS.name)(path)),
  ];
}

/** Returns the paths that a reference stands for. What follows its last loop need not be set yet. */
export function pathsOf(reference: Reference, merged: MergedValues): (readonly Key[])[] {
  const loopsUntil = reference.lastIndexOf(ANY) + 1;
  const rest = reference.slice(loopsUntil).filter((key) => key !== ANY);
  if (loopsUntil > 0)
    return merged.at(reference.slice(0, loopsUntil)).map(({ path }) => [...path, ...rest]);
  return rest.length === 0 ? [] : [rest[0] === 'global' ? rest : [...merged.scope, ...rest]];
}

/** A helper is handed the values of one component, which has that key already or one of the field's neighbours. */
export function endingIn(tail: Reference, field: Field, merged: MergedValues): (readonly Key[])[] {
  const keys = tail.filter((key) => key !== ANY);
  const { present } = nearestPresent(field);
  const neighbours = (present === field ? (field.parent ?? field) : present)
    .entries()
    .map(([key]) => key);
  // The first keys may be those of a dictionary that the caller has made, as in `.values.pdb`.
  const endings = keys.map((_key, at) => keys.slice(at));
  const known = endings.flatMap(([first = '', ...rest]) =>
    merged.named(first).map(({ path }) => [...path, ...rest]),
  );
  const homes = neighbours.flatMap((key) => merged.named(key)).map(({ path }) => path.slice(0, -1));
  return known.length > 0
    ? known
    : [merged.scope, ...homes].flatMap((home) => endings.map((ending) => [...home, ...ending]));
}

/** Returns the edits below a lead: of the field alone, and of the whole part if the chart has a default for it. */
function editsFrom(
  { path, depth }: Lead,
  { field, value }: Wish,
  { merged, values, wanted }: CandidateSources,
): ValueEdit[] {
  const text = valueAt(values, path);
  if (typeof text === 'string' && text !== '' && depth < field.path.length)
    return editsWithin(text, field.path.slice(depth), value).map((edited) => ({
      path,
      value: edited,
    }));
  const narrow = below(path, field, depth, values).flatMap((each): ValueEdit[] => {
    const current = valueAt(values, each);
    if (each.at(-1) === END) return additionsTo(each.slice(0, -1), value, values);
    if (isEmpty(current)) return value === undefined ? [] : [{ path: each, value }];
    if (!field.isSet || !isPrintedAs(current, field.value)) return [];
    // Not every helm lets null in a chart's values.yaml take away the default of its sub-chart.
    const isOfSubchart =
      merged.scope.length > 0 && merged.layers.every(({ isDefault }) => isDefault);
    return [{ path: each, value: value ?? (isOfSubchart ? '' : undefined) }];
  });
  const part = valueAt(wanted, field.path.slice(0, depth));
  const mayBeWhole =
    depth < field.path.length &&
    isEmpty(valueAt(values, path)) &&
    field.path.slice(depth).every((key) => typeof key === 'string') &&
    JSON.stringify(part ?? null).length < MOST_COPIED_CHARACTERS;
  return mayBeWhole && part !== undefined ? [...narrow, { path, value: part }] : narrow;
}

/** A chart that passes a value through `tpl` keeps it as text, which holds YAML and actions. */
function editsWithin(text: string, path: readonly Key[], value: unknown): string[] {
  const edit: PathEdit =
    value === undefined ? { type: 'remove', path } : { type: 'set', path, value };
  return (
    unlessRefused(() => [editDocument(new EditableDocument(text, GO_TEMPLATE), edit).text]) ?? []
  );
}

/** Follows a field's path down from a value. An item is found by what it holds, since a template may print others first. */
function below(
  path: readonly Key[],
  field: Field,
  depth: number,
  all: unknown,
): (readonly Key[])[] {
  const key = field.path[depth];
  const current = valueAt(all, path);
  if (key === undefined) return [path];
  if (typeof current !== 'object' && !isEmpty(current)) return [];
  if (key === END) return [[...path, key]];
  if (typeof key === 'string')
    return Array.isArray(current) ? [] : below([...path, key], field, depth + 1, all);
  const item = ancestorAt(field, depth + 1).value;
  const name = valueAt(item, ['name']);
  if (Array.isArray(current)) {
    const index = current.findIndex((each) =>
      name === undefined ? isPrintedAs(each, item) : valueAt(each, ['name']) === name,
    );
    return index === -1 ? [] : below([...path, index], field, depth + 1, all);
  }
  // Charts also keep a list of named things as a mapping, or print the entries of one item.
  if (typeof name !== 'string' || valueAt(current, [name]) === undefined)
    return below(path, field, depth + 1, all);
  return field.key === 'value' ? [[...path, name]] : below([...path, name], field, depth + 1, all);
}

/** Variables are often a mapping in the values, and a list only once they are printed. */
function additionsTo(list: readonly Key[], item: unknown, all: unknown): ValueEdit[] {
  const current = valueAt(all, list);
  const [name, value] = ['name', 'value'].map((key) => valueAt(item, [key]));
  const asItem = isMapping(current) ? [] : [{ path: [...list, END], value: item }];
  const isPair = typeof name === 'string' && value !== undefined && !Array.isArray(current);
  return isPair ? [...asItem, { path: [...list, name], value }] : asItem;
}

function ancestorAt(field: Field, depth: number): Field {
  return field.parent && field.path.length > depth ? ancestorAt(field.parent, depth) : field;
}

export function isEmpty(value: unknown): boolean {
  if (typeof value !== 'object') return value === undefined || value === '';
  return value === null || Object.keys(value).length === 0;
}

function namesAlong(field: Field | undefined): string[] {
  const own = [field?.key, field?.valueAt('name')].filter((name) => typeof name === 'string');
  return field ? [...namesAlong(field.parent), ...own] : [];
}

/** Returns a measure of how many of a path's words are among some names, and how few are not. */
export function closenessTo(names: readonly string[]): (path: readonly Key[]) => number {
  const known = new Set(names.flatMap(wordsOfName));
  return (path) =>
    [...new Set(path.flatMap((key) => (typeof key === 'string' ? wordsOfName(key) : [])))]
      .map((word) => (known.has(word) ? 1 : -1))
      .reduce((sum, each) => sum + each, 0);
}

function wordsOfName(name: string): string[] {
  return name.match(/[A-Z]?[a-z\d]+|[A-Z]+/g)?.map((word) => word.toLowerCase()) ?? [];
}
