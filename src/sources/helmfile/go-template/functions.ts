import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { childOf, isMapping, type Mapping } from '../../../base/field.ts';
import type { TemplateFunction } from './execute.ts';
import {
  asCount,
  asInteger,
  asList,
  asMapping,
  asText,
  copyOf,
  isTrue,
  printed,
  put,
  TemplateError,
} from './values.ts';

const ofTexts =
  (apply: (...texts: string[]) => unknown): TemplateFunction =>
  (...args) =>
    apply(...args.map(asText));

const arithmetic =
  (apply: (a: number, b: number) => number): TemplateFunction =>
  (...args) =>
    args.map(asInteger).reduce((a, b) => apply(a, b));

const comparison =
  (holds: (order: number) => boolean): TemplateFunction =>
  (a, b) => {
    if (typeof a === 'number' && typeof b === 'number') return holds(a - b);
    return holds(asText(a) < asText(b) ? -1 : Number(a !== b));
  };

const present = (args: unknown[]) => args.filter((each) => each !== null);
const indent = (count: unknown, text: unknown) =>
  `\n${asText(text)}`.replaceAll('\n', `\n${' '.repeat(asCount(count))}`);
const entriesWhere = (mapping: unknown, isKept: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(asMapping(mapping)).filter(([key]) => isKept(key)));

/** Sprig merges in place, and without overwriting it takes an empty value for an absent one. */
function mergeInto(target: Mapping, source: Mapping, overwrites: boolean): Mapping {
  for (const [key, value] of Object.entries(source)) {
    const before = childOf(target, key);
    if (isMapping(before) && isMapping(value)) mergeInto(before, value, overwrites);
    else if (overwrites || !isTrue(before)) put(target, key, value);
  }
  return target;
}

function printf(format: unknown, ...args: unknown[]): string {
  return asText(format).replaceAll(/%.?/g, (verb) => {
    if (verb === '%%') return '%';
    const value = args.shift();
    const type = { '%s': 'string', '%q': 'string', '%d': 'number', '%t': 'boolean' }[verb];
    if (value === undefined || (verb !== '%v' && typeof value !== type))
      throw new TemplateError('unsupported', 'a format of printf');
    return verb === '%q' ? JSON.stringify(value) : printed(value);
  });
}

function kindOf(value: unknown): string {
  if (typeof value === 'number') return Number.isInteger(value) ? 'int' : 'float64';
  if (value === null) return 'invalid';
  if (typeof value === 'object') return Array.isArray(value) ? 'slice' : 'map';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

/** The functions of Go and Sprig that helmfiles commonly use. Each depends on its arguments alone. */
export const PURE_FUNCTIONS: Readonly<Record<string, TemplateFunction>> = {
  not: (value) => !isTrue(value),
  eq: (first, ...others) => others.includes(first),
  ne: (a, b) => a !== b,
  lt: comparison((order) => order < 0),
  le: comparison((order) => order <= 0),
  gt: comparison((order) => order > 0),
  ge: comparison((order) => order >= 0),
  len: (value) =>
    typeof value === 'string'
      ? Buffer.byteLength(value)
      : (Array.isArray(value) ? value : Object.keys(asMapping(value))).length,
  index: (whole, ...keys) =>
    keys.reduce((value, key) => childOf(value, typeof key === 'number' ? key : asText(key)), whole),
  print: (...args) =>
    args
      .map((each, at) => {
        const isSpaced = at > 0 && typeof each !== 'string' && typeof args[at - 1] !== 'string';
        return `${isSpaced ? ' ' : ''}${printed(each)}`;
      })
      .join(''),
  printf,

  default: (fallback, value) => (isTrue(value) ? value : fallback),
  empty: (value) => !isTrue(value),
  coalesce: (...args) => args.find(isTrue),
  ternary: (yes, no, condition) => (condition === true ? yes : no),
  fail: () => {
    throw new TemplateError('fails', 'fail');
  },
  kindOf,
  kindIs: (kind, value) => kindOf(value) === kind,

  quote: (...args) =>
    present(args)
      .map((each) => JSON.stringify(printed(each)))
      .join(' '),
  squote: (...args) =>
    present(args)
      .map((each) => `'${printed(each)}'`)
      .join(' '),
  cat: (...args) => present(args).map(printed).join(' '),
  toString: (value: unknown) => printed(value),
  indent: (count, text) => indent(count, text).slice(1),
  nindent: indent,
  upper: ofTexts((text) => text.toUpperCase()),
  lower: ofTexts((text) => text.toLowerCase()),
  trim: ofTexts((text) => text.trim()),
  trimPrefix: ofTexts((part, text) => (text.startsWith(part) ? text.slice(part.length) : text)),
  trimSuffix: ofTexts((part, text) =>
    text.slice(0, text.length - (text.endsWith(part) ? part.length : 0)),
  ),
  trunc: (count, text) =>
    asInteger(count) < 0
      ? asText(text).slice(asInteger(count))
      : asText(text).slice(0, asInteger(count)),
  replace: ofTexts((from, to, text) => text.replaceAll(from, () => to)),
  contains: ofTexts((part, text) => text.includes(part)),
  hasPrefix: ofTexts((part, text) => text.startsWith(part)),
  hasSuffix: ofTexts((part, text) => text.endsWith(part)),
  splitList: ofTexts((separator, text) => text.split(separator)),
  split: ofTexts((separator, text) =>
    Object.fromEntries(text.split(separator).map((part, at) => [`_${at}`, part])),
  ),
  join: (separator, list) => present([list].flat()).map(printed).join(asText(separator)),
  base: ofTexts((path) => posix.basename(path)),
  dir: ofTexts((path) => posix.dirname(path)),
  b64enc: ofTexts((text) => Buffer.from(text).toString('base64')),
  b64dec: ofTexts((text) => Buffer.from(text, 'base64').toString()),
  sha256sum: ofTexts((text) => createHash('sha256').update(text).digest('hex')),
  toJson: (value) => JSON.stringify(copyOf(value)),
  toPrettyJson: (value) => JSON.stringify(copyOf(value), undefined, 2),

  int: asInteger,
  int64: asInteger,
  atoi: asInteger,
  add1: (value) => asInteger(value) + 1,
  add: arithmetic((a, b) => a + b),
  sub: arithmetic((a, b) => a - b),
  mul: arithmetic((a, b) => a * b),
  div: arithmetic((a, b) => Math.trunc(a / b)),
  mod: arithmetic((a, b) => a % b),
  max: arithmetic(Math.max),
  min: arithmetic(Math.min),
  until: (count) => Array.from({ length: asCount(count) }, (_, at) => at),

  list: (...args) => args,
  first: (list) => asList(list)[0],
  last: (list) => asList(list).at(-1),
  append: (list, item) => [...asList(list), item],
  concat: (...lists) => lists.flatMap(asList),
  compact: (list) => asList(list).filter(isTrue),
  has: (item, list) => asList(list ?? []).some((each) => isDeepStrictEqual(each, item)),
  sortAlpha: (list) => asList(list).map(printed).toSorted(),

  dict: (...args) =>
    Object.fromEntries(
      args.flatMap((key, at) => (at % 2 ? [] : [[printed(key), args[at + 1] ?? null]])),
    ),
  hasKey: (mapping, key) => Object.hasOwn(asMapping(mapping), asText(key)),
  keys: (...mappings) => mappings.flatMap((each) => Object.keys(asMapping(each))),
  set: (mapping, key, value) => put(asMapping(mapping), asText(key), value),
  pick: (mapping, ...keys) => entriesWhere(mapping, (key) => keys.includes(key)),
  omit: (mapping, ...keys) => entriesWhere(mapping, (key) => !keys.includes(key)),
  dig: (...args) => {
    const found = args.slice(0, -2).map(asText).reduce(childOf, args.at(-1));
    return found === undefined ? args.at(-2) : found;
  },
  deepCopy: copyOf,
  merge: (...all) => all.map(asMapping).reduce((sum, each) => mergeInto(sum, each, false)),
  mergeOverwrite: (...all) => all.map(asMapping).reduce((sum, each) => mergeInto(sum, each, true)),
};
