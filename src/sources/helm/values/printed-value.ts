import { childOf, type Field, isMapping, type Key } from '../../../base/field.ts';
import { endOfLine } from '../../../base/text-edit.ts';
import { offsetsOfKey, PRINTED } from '../template-lines.ts';
import type { TemplateNode } from '../template-tree.ts';
import type { MergedValues, Value } from './merged-values.ts';
import { ANY, type Reference, type Template, type Use, usesOf } from './references.ts';

/** How far a field was followed in its template: the document's node, then one for each step of its path. */
export interface Trace {
  readonly file: Template;
  readonly nodes: readonly TemplateNode[];
}

/**
 * Finds the value that a rendered field was printed from, if exactly one can be it and equals it.
 * @param unfollowed Returns the templates that a trace does not enter, such as helpers and archives.
 */
export function valuePrintedAt(
  field: Field,
  { file, nodes }: Trace,
  values: () => MergedValues,
  unfollowed: () => readonly Template[],
): Value | undefined {
  const { path } = field;
  const node = nodes.at(-1);
  const rest = path.slice(Math.max(0, nodes.length - 1));
  const prints = node ? printsOf(node, file) : [];
  const equalTo = (reference: Reference) =>
    values()
      .at(reference)
      .filter(({ value }) => isPrintedAs(value, field.value));

  // An action may print its items after others, so an item's position in the values is not known.
  const below = rest.map((key) => (typeof key === 'number' ? ANY : key));
  for (const reference of prints.flatMap(({ references }) => references)) {
    const found = equalTo([...reference, ...below]);
    if (found.length > 0) return onlyAmong(found, field);
  }
  const key = path.at(-1);
  const isTraced = node !== undefined && rest.length === 0;
  if (typeof key !== 'string' || (isTraced && !prints.some(({ isOpaque }) => isOpaque)))
    return undefined;

  const lines = [file, ...unfollowed()].flatMap((template) => linesWithKey(key, template));
  const mayBeLiteral = lines.some(({ text }) => isPrintedAs(text, field.value));
  if (mayBeLiteral) return undefined;
  const fits = (each: Value) => !isForAnotherPart(each, field);
  const references = lines.flatMap((line) => line.prints).flatMap((each) => each.references);
  const printed = references.flatMap(equalTo).filter(fits);
  if (printed.length > 0) return onlyAmong(printed, field);
  const namesakes = values()
    .named(key)
    .filter((each) => isPrintedAs(each.value, field.value) && fits(each));
  return onlyAmong(namesakes, field);
}

function printsOf(node: TemplateNode, template: Template): Use[] {
  const own = node.value.includes(PRINTED) ? [node] : [];
  return [...own, ...node.children.filter(({ type }) => type === 'printed')].flatMap(({ start }) =>
    printsFrom(start, template),
  );
}

/** Returns the actions from an offset to the end of its line. */
function printsFrom(offset: number, template: Template): Use[] {
  const end = endOfLine(template.text, offset);
  return usesOf(template).filter(
    ({ start, isCondition }) => !isCondition && start >= offset && start < end,
  );
}

function linesWithKey(key: string, template: Template): { text: string; prints: Use[] }[] {
  const { text } = template;
  return offsetsOfKey(key, text).map((at) => {
    const written = text.slice(at + key.length + 1, endOfLine(text, at));
    return {
      text: written.replaceAll(/["']|\s#.*/g, '').trim(),
      prints: written.includes('{{') ? printsFrom(at, template) : [],
    };
  });
}

/** A template may quote a number, or print a string without quotes. */
export function isPrintedAs(value: unknown, rendered: unknown): boolean {
  if (Array.isArray(value))
    return (
      Array.isArray(rendered) &&
      value.length === rendered.length &&
      value.every((item, at) => isPrintedAs(item, rendered[at]))
    );
  if (isMapping(value)) {
    if (!isMapping(rendered)) return false;
    const keys = [...Object.keys(value), ...Object.keys(rendered)];
    return keys.every((key) => isPrintedAs(childOf(value, key), childOf(rendered, key)));
  }
  return textOf(value) === textOf(rendered);
}

function textOf(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Of several equal values, as in a `range`, only one may bear the names of the object and its parts. */
function onlyAmong(found: readonly Value[], field: Field): Value | undefined {
  const distinct = [...new Map(found.map((each) => [JSON.stringify(each.path), each])).values()];
  if (distinct.length < 2) return distinct[0];
  const names = `-${namesAround(field).join('-')}-`;
  const isShared = (name: Key) => distinct.every((each) => each.names.includes(name));
  const named = distinct.filter((each) =>
    each.names.some((name) => !isShared(name) && names.includes(`-${name}-`)),
  );
  return named.length === 1 ? named[0] : undefined;
}

function namesAround(field: Field | undefined): string[] {
  if (!field) return [];
  const own = [field.key, field.valueAt('name'), field.valueAt('metadata', 'name')];
  return [...namesAround(field.parent), ...own.filter((name) => typeof name === 'string')];
}

/** Whether a value lies under a key that the object has elsewhere, as that of another probe does. */
function isForAnotherPart({ path }: Value, field: Field): boolean {
  let object = field;
  while (object.parent) object = object.parent;
  const own = field.path;
  const others = new Set(path.filter((key) => typeof key === 'string' && !own.includes(key)));
  return [...object.descendants()].some(
    ({ key = '', value }) => others.has(key) && isMapping(value),
  );
}
