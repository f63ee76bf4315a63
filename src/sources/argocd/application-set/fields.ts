import { Field, isMapping, type Mapping } from '../../../base/field.ts';
import { InputError } from '../../../base/problem.ts';
import { locationOf, SourceFile } from '../../../base/source-file.ts';
import { parseSingleDocument } from '../../../yaml/split-documents.ts';
import { AssembledOrigin } from './assembled-origin.ts';

export type Entry = readonly [key: string, field: Field];

/** Returns a computed value, all of which counts as written at another field. */
export function valueAt(value: unknown, at: Field): Field {
  return new Field(value, { locate: () => at.locate() });
}

/** Builds a mapping whose children keep their own places. Of equal keys, the last counts. */
export function mappingOf(entries: readonly Entry[], at: Field): Field {
  const children = new Map(entries);
  const value = Object.fromEntries([...children].map(([key, child]) => [key, child.value]));
  return new Field(
    value,
    new AssembledOrigin((key) => (typeof key === 'string' ? children.get(key) : undefined), at),
  );
}

/** Builds a list whose items keep their own places. */
export function listOf(items: readonly Field[], at: Field): Field {
  return new Field(
    items.map(({ value }) => value),
    new AssembledOrigin((key) => (typeof key === 'number' ? items[key] : undefined), at),
  );
}

/** Merges mappings at every depth. Any other value of `over` replaces that of `base`. */
export function merged(
  base: Field,
  over: Field,
  isAbsent: (value: unknown) => boolean = (value) => value === undefined,
): Field {
  if (isAbsent(over.value)) return base;
  if (!isMapping(base.value) || !isMapping(over.value)) return over;
  const changed = over
    .entries()
    .map(([key, child]): Entry => [key, merged(base.get(key), child, isAbsent)]);
  return mappingOf([...base.entries(), ...changed], base);
}

/** Sets or, with `undefined`, removes some values at any depth. */
export function withValues(field: Field, values: Mapping): Field {
  const changed = Object.entries(values).map(([key, value]): Entry => {
    const child = field.get(key);
    return [key, isMapping(value) ? withValues(child, value) : valueAt(value, child)];
  });
  return mappingOf([...field.entries(), ...changed], field);
}

/** Lists the scalars under keys such as "a.b.0", as Argo CD flattens parameters. */
export function flattened(field: Field): Entry[] {
  const children = [
    ...field.entries(),
    ...field.items().map((item, index): Entry => [String(index), item]),
  ];
  return children.flatMap(([key, child]): Entry[] =>
    typeof child.value === 'object' && child.value !== null
      ? flattened(child).map(([rest, leaf]) => [`${key}.${rest}`, leaf])
      : [[key, child]],
  );
}

/** Prints a scalar as Go's `%v` does. Argo CD reads each number as a float. */
export function goText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return String(value);
  if (typeof value !== 'number') return '<nil>';
  const size = Math.abs(value);
  const isPlain = size === 0 || (size >= 1e-4 && size < 1e6);
  return isPlain ? String(value) : value.toExponential().replace(/(?<=e[-+])(?=\d$)/, '0');
}

/** Returns the error for a set from which Argo CD would generate nothing. */
export function refusal(why: string, at: Field): InputError {
  return new InputError(
    `Argo CD would not expand this ApplicationSet: ${why}.`,
    locationOf(at.locate()),
  );
}

/** @throws InputError */
export function parsedAt(text: string, at: Field): Field {
  try {
    return valueAt(parseSingleDocument(new SourceFile('', text)).value, at);
  } catch (error) {
    throw error instanceof InputError ? refusal('this text does not give valid YAML', at) : error;
  }
}
