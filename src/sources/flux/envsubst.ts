import { LIMITS } from '../../base/limits.ts';
import type { TextEdit } from '../../base/text-edit.ts';
import { matchesShellPattern } from '../../base/wildcard.ts';

/** Returns a variable's value, which is empty if it is not set, and `undefined` if it is not known. */
export type Lookup = (name: string) => string | undefined;

const HEAD = /\$\{(#?)([\p{L}\p{Nd}_]+)(:[-=?+]|[=:]|,,?|\^\^?|##?|%%?|\/[/#%]?|(?=\}))/uy;
/** Trimming tries a pattern on every prefix, so a longer value is left unknown. */
const LONGEST_TRIMMED = 1000;

/** A stretch of a text that Flux replaces. */
export interface Replacement extends TextEdit {
  /** It is undefined for `$$`. */
  readonly name: string | undefined;
}

interface Expansion {
  readonly name: string;
  readonly text: string;
  readonly isKnown: boolean;
  readonly end: number;
}

/**
 * Expands variables as the envsubst package of fluxcd/pkg does: only in braces, and with `$$` for `$`.
 * An unknown variable is left as `${NAME}`, and text that Flux could not parse is left as it is.
 */
export function envsubst(
  text: string,
  lookup: Lookup,
  onReplacement?: (made: Replacement) => void,
): { text: string; isKnown: boolean } {
  let result = '';
  let isKnown = true;
  let at = 0;
  for (let dollar = text.indexOf('$'); dollar !== -1; dollar = text.indexOf('$', at)) {
    result += text.slice(at, dollar);
    if (text[dollar + 1] !== '{') {
      result += '$';
      at = dollar + (text[dollar + 1] === '$' ? 2 : 1);
      if (at > dollar + 1) onReplacement?.({ name: undefined, start: dollar, end: at, text: '$' });
      continue;
    }
    const expansion = expansionAt(text, dollar, lookup, 0);
    if (!expansion || result.length > LIMITS.includedBytes) return { text, isKnown: false };
    result += expansion.text;
    isKnown &&= expansion.isKnown;
    at = expansion.end;
    onReplacement?.({ name: expansion.name, start: dollar, end: at, text: expansion.text });
  }
  return { text: result + text.slice(at), isKnown };
}

function expansionAt(
  text: string,
  start: number,
  lookup: Lookup,
  depth: number,
): Expansion | undefined {
  HEAD.lastIndex = start;
  const [head, asksLength, name = '', operator = ''] = HEAD.exec(text) ?? [];
  if (head === undefined || depth > LIMITS.includeDepth) return undefined;
  const isReplacement = operator.startsWith('/');
  const separator = isReplacement ? '/' : operator === ':' ? ':' : undefined;
  const operands = [''];
  let areOperandsKnown = true;
  let at = start + head.length;
  while (text[at] !== '}') {
    if (at >= text.length) return undefined;
    if (text.startsWith('${', at)) {
      const inner = expansionAt(text, at, lookup, depth + 1);
      if (!inner) return undefined;
      operands[operands.length - 1] += inner.text;
      areOperandsKnown &&= inner.isKnown;
      at = inner.end;
    } else if (text[at] === separator && operands.length === 1) {
      operands.push('');
      at++;
    } else {
      if (isReplacement && ['\\/', '\\\\', '$$'].includes(text.slice(at, at + 2))) at++;
      operands[operands.length - 1] += text.charAt(at++);
    }
  }
  const value = lookup(name);
  const needsOperands = value === '' || !isDefault(operator);
  const result =
    value === undefined || (needsOperands && !areOperandsKnown)
      ? undefined
      : asksLength
        ? String(Buffer.byteLength(value))
        : applied(operator, value, operands);
  return { name, text: result ?? `\${${name}}`, isKnown: result !== undefined, end: at + 1 };
}

/** Unlike a shell, Flux gives `:+` and `:?` the meaning of `:-`. */
function isDefault(operator: string): boolean {
  return /[-=?+]/.test(operator);
}

function applied(
  operator: string,
  value: string,
  [first = '', second = '']: readonly string[],
): string | undefined {
  if (isDefault(operator)) return value || first;
  switch (operator) {
    case '':
      return value;
    case ',':
      return value.charAt(0).toLowerCase() + value.slice(1);
    case '^':
      return value.charAt(0).toUpperCase() + value.slice(1);
    case ',,':
      return value.toLowerCase();
    case '^^':
      return value.toUpperCase();
    case ':':
      if (!/^[-+]?\d+$/.test(first) || !/^\d*$/.test(second)) return value;
      return value.slice(Number(first)).slice(0, second === '' ? undefined : Number(second));
    case '/':
      return value.replace(first, () => second);
    case '//':
      return value.replaceAll(first, () => second);
    case '/#':
      return value.startsWith(first) ? second + value.slice(first.length) : value;
    case '/%':
      return value.endsWith(first) ? value.slice(0, value.length - first.length) + second : value;
    default:
      return trimmed(operator, value, first);
  }
}

function trimmed(operator: string, value: string, pattern: string): string | undefined {
  if (Math.max(value.length, pattern.length) > LONGEST_TRIMMED) return undefined;
  const isPrefix = operator.startsWith('#');
  const lengths = Array.from({ length: value.length }, (_, at) => at + 1);
  const length =
    (operator.length === 2 ? lengths.toReversed() : lengths).find((each) =>
      matchesShellPattern(isPrefix ? value.slice(0, each) : value.slice(-each), pattern),
    ) ?? 0;
  return isPrefix ? value.slice(length) : value.slice(0, value.length - length);
}
