import { type Change, END, firstOf, remove, rewrite, set } from '../../../base/change.ts';
import { type Field, fieldOf, type Key, pathStartsWith } from '../../../base/field.ts';
import { withLineEndsOf } from '../../../base/text-edit.ts';
import { EditableDocument, PLAIN_YAML } from '../../../yaml/edit/editable-document.ts';
import { childLines } from '../../../yaml/edit/emit.ts';
import { valueAt, withValue } from '../../../yaml/edit/path-edit.ts';
import type { ChangedValues } from '../template-origin.ts';
import type { ValuesLayer } from '../values/chart-defaults.ts';
import type { MergedValues } from '../values/merged-values.ts';
import type { ReleaseValues } from '../values/release-values.ts';
import { wordsOfValue } from './private-words.ts';

/** Matches what stands for no values in a file, which must go before any are added. */
const EMPTY_MAPPING = /^(?:\{\s*\}|null|~)[ \t]*(?=#|$)/m;

/** A change to one of a release's values. Its path starts at the top of them, and may end with END. */
export interface ValueEdit {
  readonly path: readonly Key[];
  /** With `undefined` the value is removed. */
  readonly value: unknown;
}

/** The values of a release, and how one of its templates sees them. */
export interface ValuesInUse {
  readonly release: ReleaseValues;
  readonly merged: MergedValues;
}

/** What decides where edits are written. */
interface WritingContext extends ValuesInUse {
  /** Whether the edits go with one of the template, which reaches every release of the chart. */
  readonly isForAllReleases?: boolean;
  /** Whether the edits copy what this release renders, such as a probe's check, which another may have changed. */
  readonly copiesRender: boolean;
  /** The words that may only be written into a layer that has them already. */
  readonly privateWords: ReadonlySet<string>;
}

/** A layer replaces a list whole, so it must hold all of the first list on the way to a value. */
function upToList(path: readonly Key[]): readonly Key[] {
  const index = path.findIndex((key) => typeof key === 'number');
  return index === -1 ? path : path.slice(0, index);
}

export function valuesAfter(edits: readonly ValueEdit[], { all }: MergedValues): unknown {
  return edits.reduce((values, { path, value }) => withValue(values, path, value), all);
}

/** Returns the entry with which the deploying object sets exactly this value by `--set`. */
function assignmentFor({ path, value }: ValueEdit, { release, merged }: ValuesInUse) {
  const setting = merged.settingOf({ path });
  const isScalar = value !== undefined && typeof value !== 'object';
  return isScalar && setting?.path.length === path.length
    ? release.assignmentOf(setting)
    : undefined;
}

function writes({ root, scope }: ValuesLayer, path: readonly Key[]): boolean {
  return pathStartsWith(path, scope) && root.valueAt(...path.slice(scope.length)) !== undefined;
}

/** helm lets null take away only a chart's default. Any other value must go from the layer that sets it. */
function removesOwnValue({ path, value }: ValueEdit, { layers }: MergedValues): boolean {
  const isWhole = upToList(path).length === path.length;
  return (
    value === undefined &&
    isWhole &&
    layers.some((layer) => !layer.isDefault && writes(layer, path))
  );
}

/** Returns a layer of values that makes the edits when it is laid over the release's own. */
function layerOf(edits: readonly ValueEdit[], values: ValuesInUse): unknown {
  const { merged } = values;
  const after = valuesAfter(edits, merged);
  const hasDefault = ({ path }: ValueEdit) =>
    merged.layers.some((layer) => layer.isDefault && writes(layer, path));
  return edits
    .filter(
      (edit) =>
        !assignmentFor(edit, values) && (!removesOwnValue(edit, merged) || hasDefault(edit)),
    )
    .map(({ path }) => upToList(path))
    .reduce<unknown>((layer, path) => withValue(layer, path, valueAt(after, path) ?? null), {});
}

/** Returns what helm must be given in order to render the release as if the edits were made. */
export function changedValuesOf(edits: readonly ValueEdit[], values: ValuesInUse): ChangedValues {
  const { given, chart } = values.release;
  const removals = edits.filter((edit) => removesOwnValue(edit, values.merged));
  const own = given.values.map((each) => {
    const root = chart.defaults.layerOf(each)[0]?.root;
    const paths = removals
      .map(({ path }) => path)
      .filter((path) => root?.valueAt(...path) !== undefined);
    if (paths.length === 0) return each;
    return fieldOf(paths.reduce((rest, path) => withValue(rest, path, undefined), root?.value));
  });
  const settings = edits.flatMap((edit) => {
    const assignment = assignmentFor(edit, values);
    return assignment ? `${assignment.key}=${JSON.stringify(edit.value)}` : [];
  });
  return { layers: [...own, fieldOf(layerOf(edits, values))], settings };
}

/** Returns the changes that write the edits where the release's values are written, if each has such a place. */
export function changesFor(
  edits: readonly ValueEdit[],
  values: WritingContext,
): Change[] | undefined {
  const { given, chart } = values.release;
  const last = given.values.at(-1);
  const empty = typeof last === 'string' ? chart.defaults.emptyFile(last) : undefined;
  const ways = edits.map((edit) => waysToWrite(edit, edits, values));
  if (ways.some(({ length }) => length === 0)) return undefined;
  const each = ways.flatMap((own) => firstOf(...own));
  if (
    !empty ||
    values.isForAllReleases ||
    privateWordsIn(layerOf(edits, values), values).length > 0 ||
    edits.some((edit) => assignmentFor(edit, values) ?? removesOwnValue(edit, values.merged))
  )
    return each;
  const lines = childLines(layerOf(edits, values), new EditableDocument('', PLAIN_YAML).style);
  const fill = rewrite({ locate: () => empty.at(0, empty.text.length) }, (text) => {
    const kept = text.replace(EMPTY_MAPPING, '').trimEnd();
    const filled = [...(kept === '' ? [] : [kept]), ...lines, ''].join('\n');
    return withLineEndsOf(text, {
      start: 0,
      end: text.length,
      text: filled.replaceAll('\r\n', '\n'),
    });
  });
  return firstOf(fill, each);
}

/**
 * Returns the ways to take a value away, the best first. Charts read an empty text as they read null. It
 * spares a layer that other releases share, and unlike null it survives a patch and the API server.
 */
export function spellingsOf(edit: ValueEdit, { merged, release }: ValuesInUse): ValueEdit[] {
  const { path, value } = edit;
  const isScalar = typeof valueAt(merged.all, path) !== 'object';
  if (value !== undefined || !isScalar || upToList(path).length < path.length) return [edit];
  const last = merged.layers.findLast(({ isDefault }) => !isDefault);
  const lower = merged.layers.filter((layer) => layer !== last && writes(layer, path));
  const isInObject = last
    ? last.root.parent !== undefined
    : release.given.inlineValues !== undefined;
  const isBlankBetter = lower.some(({ isDefault }) => isInObject || !isDefault);
  return isBlankBetter ? [{ path, value: '' }, edit] : [edit];
}

/**
 * Returns the layers that can take an edit, the best first. A release's last layer is its environment's
 * own. The chart's values.yaml comes first only for a release that has none, beside an edit of the
 * template, and for a fault within a list or text of its own, which a release would have to copy whole.
 */
function rootsFor(
  edit: ValueEdit,
  all: readonly ValueEdit[],
  { merged, release, isForAllReleases, copiesRender }: WritingContext,
): Field[] {
  const { layers } = merged;
  const outer = upToList(edit.path);
  const writerAt = layers.findLastIndex((layer) => writes(layer, outer));
  const writer = layers[writerAt];
  const isCopy =
    outer.length < edit.path.length ||
    (typeof edit.value === 'string' && edit.value.includes('\n'));
  // What a release sets may come from a Secret, so it is never copied into another file.
  if (isCopy && writer?.isDefault === false) return [writer.root];
  // A layer below the one that sets the value would be overruled.
  const usable = layers.filter(({ scope }, at) => at >= writerAt && scope.length === 0);
  const losesValue = (layer: ValuesLayer) =>
    all.some((each) => removesOwnValue(each, merged) && writes(layer, each.path));
  // A key's successor takes its place, and what a template generates serves many releases.
  const rankOf = (layer: ValuesLayer) =>
    losesValue(layer) ? 0 : layer.root.origin.isGenerated ? 2 : 1;
  const own = usable
    .filter(({ isDefault }) => !isDefault)
    .toReversed()
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map(({ root }) => root);
  const { inlineValues, releaseName } = release.given;
  const inline = inlineValues?.isSet === false ? [inlineValues] : [];
  const namesRelease =
    typeof edit.value === 'string' &&
    releaseName !== undefined &&
    `${edit.value}-`.startsWith(`${releaseName}-`);
  const defaults = usable
    .filter(({ isDefault }) => isDefault && !namesRelease)
    .map(({ root }) => root);
  const isDefaultsText = isCopy && writer !== undefined && edit.path.at(-1) !== END;
  return (own.length === 0 && !copiesRender) || isDefaultsText || isForAllReleases
    ? [...defaults, ...own, ...inline]
    : [...own, ...inline, ...defaults];
}

function privateWordsIn(value: unknown, { privateWords }: WritingContext): string[] {
  return [...wordsOfValue(value)].filter((word) => privateWords.has(word));
}

function waysToWrite(
  edit: ValueEdit,
  all: readonly ValueEdit[],
  values: WritingContext,
): Change[][] {
  const assignment = assignmentFor(edit, values);
  if (assignment) {
    const isText = typeof assignment.at.value === 'string';
    return [[set(assignment.at, isText ? String(edit.value) : edit.value)]];
  }
  const { layers } = values.merged;
  const outer = upToList(edit.path);
  const setsIt = (layer: ValuesLayer) => writes(layer, outer);
  const removalWith = (root: Field) => {
    const others = layers.filter((layer) => layer.root !== root && setsIt(layer));
    if (others.some(({ isDefault }) => isDefault)) return [set(root.get(...edit.path), null)];
    return [root, ...others.map((layer) => layer.root)].flatMap((each) =>
      remove(each.get(...edit.path)),
    );
  };
  const whole = valueAt(valuesAfter(all, values.merged), outer);
  const copied = privateWordsIn(whole, values);
  const roots = rootsFor(edit, all, values).filter((root) =>
    copied.every((word) => wordsOfValue(root.value).has(word)),
  );
  return roots.map((root) => {
    const field = root.get(...edit.path);
    const isInList = outer.length < edit.path.length;
    if (isInList && !root.get(...outer).isSet) return [set(root.get(...outer), whole)];
    if (edit.value !== undefined) return [set(field, edit.value)];
    if (isInList) return remove(field);
    // The defaults of a chart in an archive are not among the layers.
    return layers.some(setsIt) ? removalWith(root) : [set(field, null)];
  });
}
