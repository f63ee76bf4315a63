import { compareText } from '../../../base/collections.ts';
import { isMapping, type Mapping } from '../../../base/field.ts';
import { LIMITS } from '../../../base/limits.ts';

/** Its message never holds a value. */
export class TemplateError extends Error {
  /** @param code Whether Go would not parse it, Go would stop at it, or only we cannot evaluate it. */
  constructor(
    readonly code: 'invalid' | 'fails' | 'unsupported',
    message: string,
  ) {
    super(message);
  }
}

export const tooLarge = () => new TemplateError('unsupported', 'a template past our limits');
const wrongType = () => new TemplateError('fails', 'a value of the wrong type');

export function isTrue(value: unknown): boolean {
  return typeof value === 'object' && value !== null
    ? Object.keys(value).length > 0
    : Boolean(value);
}

export function asText(value: unknown): string {
  if (typeof value !== 'string') throw wrongType();
  return value;
}

export function asList(value: unknown): unknown[] {
  if (!Array.isArray(value)) throw wrongType();
  return value;
}

export function asMapping(value: unknown): Mapping {
  if (value === null) return {};
  if (!isMapping(value)) throw wrongType();
  return value;
}

/** Sprig takes whatever is no number for zero. */
export function asInteger(value: unknown): number {
  return typeof value === 'object' ? 0 : Math.trunc(Number(value)) || 0;
}

/** Bounds a number that says how much to make. */
export function asCount(value: unknown): number {
  if (asInteger(value) > LIMITS.releases) throw tooLarge();
  return Math.max(0, asInteger(value));
}

export function sortedEntriesOf(mapping: Mapping): [string, unknown][] {
  return Object.entries(mapping).toSorted(([a], [b]) => compareText(a, b));
}

/** Sets a key even if it is `__proto__`. */
export function put(mapping: Mapping, key: string, value: unknown): Mapping {
  const property = { value, enumerable: true, writable: true, configurable: true };
  return Object.defineProperty(mapping, key, property);
}

/** Copies a value with its keys in the order in which Go prints them. */
export function copyOf(whole: unknown): unknown {
  let size = 0;
  const copy = (value: unknown, depth: number): unknown => {
    size += typeof value === 'string' ? 1 + value.length / 32 : 1;
    if (size > LIMITS.aliasedValues || depth > LIMITS.nestingDepth) throw tooLarge();
    if (Array.isArray(value)) return value.map((each) => copy(each, depth + 1));
    if (!isMapping(value)) return value;
    return Object.fromEntries(
      sortedEntriesOf(value).map(([key, each]) => [key, copy(each, depth + 1)]),
    );
  };
  return copy(whole, 0);
}

/** Prints as Go's `%v` does. */
export function printed(whole: unknown): string {
  const print = (value: unknown): string => {
    if (typeof value === 'string') return value;
    if (typeof value === 'number' || typeof value === 'boolean') return String(value);
    if (Array.isArray(value)) return `[${value.map(print).join(' ')}]`;
    if (!isMapping(value)) return '<nil>';
    const entries = Object.entries(value).map(([key, each]) => `${key}:${print(each)}`);
    return `map[${entries.join(' ')}]`;
  };
  return print(copyOf(whole));
}
