import { Field, type Key } from '../../../base/field.ts';
import { wordsIn } from '../../../base/redaction/known-words.ts';
import type { TemplateOrigin } from '../template-origin.ts';

/** What these keys hold may be a credential. */
const MAY_BE_SECRET = new Set<Key>(['command', 'args', 'env', 'httpHeaders', 'data', 'stringData']);
/** A shorter word is more likely a number or a flag that a fix happens to use too. */
const SHORTEST_SECRET = 4;

export function maybeSecretPartsOf(field: Field): Field[] {
  return [...field.descendants()].filter(
    ({ path, value }) =>
      value !== undefined &&
      typeof value !== 'object' &&
      path.some((key) => MAY_BE_SECRET.has(key)),
  );
}

/**
 * Returns the words of a rendered object that may be a credential of its release, since the chart does
 * not have them. They may come from a Secret, a pipe or `--set`, and must not be copied into a file.
 */
export function privateWordsOf(origin: TemplateOrigin): Set<string> {
  const { release, rendered, source } = origin;
  const object = new Field(rendered, origin);
  const layers = release?.values.seenBy(source).layers ?? [];
  const known = wordsOfValue([
    object.valueAt('metadata', 'name'),
    release?.values.chart.templates.files.map(({ text }) => text),
    layers.filter(({ isDefault }) => isDefault).map(({ root }) => root.value),
  ]);
  const printed = wordsOfValue(maybeSecretPartsOf(object).map(({ value }) => value));
  return new Set([...printed].filter((word) => word.length >= SHORTEST_SECRET && !known.has(word)));
}

/** Returns the words of a value's keys and scalars. */
export function wordsOfValue(value: unknown): Set<string> {
  // An escape such as `\n` would join the word after it.
  return wordsIn(JSON.stringify(value ?? '').replaceAll(/\\./g, ' '));
}
