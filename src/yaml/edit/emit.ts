import { isMapping, type Key } from '../../base/field.ts';
import { resolvePlainScalar } from '../scalar.ts';
import type { Style } from './style.ts';

/** A value that is to be written exactly as it already is somewhere else. */
export class Verbatim {
  constructor(
    readonly value: unknown,
    /** The text to use in flow style, or `undefined` if the original cannot stand in brackets. */
    readonly inline: string | undefined,
    readonly block?: BlockSpelling,
  ) {}
}

/** The lines of an entry, less the indentation of its key or dash. */
interface BlockSpelling {
  readonly above: readonly string[];
  /** The lines of the value, starting just after the colon or dash. */
  readonly lines: readonly string[];
}

export function childrenOf(value: unknown): [Key, unknown][] {
  if (value instanceof Verbatim) return childrenOf(value.value);
  if (Array.isArray(value)) return [...value.entries()];
  return isMapping(value) ? Object.entries(value) : [];
}

/** Returns the lines of an entry or item in block style, from the column of its key or dash. */
export function blockLines(key: Key, value: unknown, style: Style): string[] {
  const [head, ...body] = (typeof key === 'number' ? itemLines : valueLines)(value, style);
  const lead = typeof key === 'number' ? '-' : `${scalarText(key, style, false)}:`;
  const above = value instanceof Verbatim ? (value.block?.above ?? []) : [];
  return [...above, `${lead}${head}`, ...body];
}

/** Returns what follows a key in block style. The first line continues the key's own line. */
export function valueLines(value: unknown, style: Style): string[] {
  const leaf = leafLines(value, style);
  if (leaf) return leaf;
  const step = isList(value) ? style.listStep : style.step;
  return ['', ...indented(childLines(value, style), step)];
}

function itemLines(value: unknown, style: Style): string[] {
  const leaf = leafLines(value, style);
  // What stood below a key starts on the line of the dash.
  if (leaf && (leaf[0] !== '' || leaf.length === 1)) return leaf;
  const [first, ...rest] = leaf ? unindented(leaf.slice(1)) : childLines(value, style);
  return [`${style.dash.slice(1)}${first}`, ...indented(rest, ' '.repeat(style.dash.length))];
}

export function childLines(value: unknown, style: Style): string[] {
  return childrenOf(value).flatMap(([key, child]) => blockLines(key, child, style));
}

/** Several lines of text that a `|` block gives back exactly, with no indicator for their indentation or end. */
const LITERAL_BLOCK = /^(?=\S)(?:\P{Cc}*\n)+\P{Cc}+\n$/u;

function leafLines(value: unknown, style: Style): string[] | undefined {
  if (value instanceof Verbatim && value.block) return [...value.block.lines];
  if (value instanceof Verbatim && value.inline !== undefined) return [` ${value.inline}`];
  if (childrenOf(value).length > 0) return undefined;
  const bare = value instanceof Verbatim ? value.value : value;
  if (typeof bare === 'string' && LITERAL_BLOCK.test(bare))
    return [' |', ...indented(bare.slice(0, -1).split('\n'), style.step)];
  return [` ${isScalarValue(bare) ? scalarText(bare, style, false) : flowText(bare, style)}`];
}

export function indented(lines: readonly string[], indent: string): string[] {
  return lines.map((line) => (line === '' ? line : `${indent}${line}`));
}

function unindented(lines: readonly string[]): string[] {
  const depth = Math.min(...lines.map((line) => line.search(/\S/)).filter((at) => at !== -1));
  return lines.map((line) => line.slice(depth));
}

/** @param indent The first line's indentation. If it is given, each entry gets its own line. */
export function flowText(value: unknown, style: Style, indent?: string): string {
  if (value instanceof Verbatim) return value.inline ?? flowText(value.value, style, indent);
  if (isScalarValue(value)) return scalarText(value, style, true);
  const [open, close] = isList(value) ? '[]' : '{}';
  const inner = indent === undefined ? undefined : `${indent}${style.step}`;
  const parts = childrenOf(value).map(([key, child]) => flowEntry(key, child, style, inner));
  if (parts.length === 0) return `${open}${close}`;
  if (inner !== undefined)
    return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
  const padding = isList(value) ? '' : style.padding;
  return `${open}${padding}${parts.join(`,${style.gap}`)}${padding}${close}`;
}

export function flowEntry(key: Key, value: unknown, style: Style, indent?: string): string {
  const lead = typeof key === 'number' ? '' : `${scalarText(key, style, true)}:${style.gap}`;
  return `${lead}${flowText(value, style, indent)}`;
}

/** Strings that every parser reads as text without quotes, so no dates or base 60 numbers. */
const PLAIN = /^(?![\d_.:-]+$)(?:[\w/$]|--?\w)[\w./=@+$%(){}:&;, -]*(?<![ :])$/;
const UNSAFE_ANYWHERE = /: |\{\{/;
const UNSAFE_IN_FLOW = /[{},:?]/;

/** @param quote The quote character to use, such as that of the value being replaced. */
export function scalarText(
  value: unknown,
  style: Style,
  isInFlow: boolean,
  quote?: string,
): string {
  if (typeof value !== 'string' || style.isJson) return JSON.stringify(value);
  const isPlain =
    PLAIN.test(value) &&
    !UNSAFE_ANYWHERE.test(value) &&
    !(isInFlow && UNSAFE_IN_FLOW.test(value)) &&
    resolvePlainScalar(value) === value;
  if (isPlain && quote === undefined) return value;
  const canBeSingle = (quote ?? style.quote) === "'" && !/\p{Cc}/u.test(value);
  return canBeSingle ? `'${value.replaceAll("'", "''")}'` : JSON.stringify(value);
}

export function isScalarValue(value: unknown): boolean {
  return typeof value !== 'object' || value === null;
}

function isList(value: unknown): boolean {
  return Array.isArray(value instanceof Verbatim ? value.value : value);
}
