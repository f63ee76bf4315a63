// kubectl resolves plain scalars as go-yaml v2 does, which is neither YAML 1.1 nor 1.2.
import { rememberedBriefly } from '../base/collections.ts';

const WORDS = new Map<string, boolean | number | null>([
  ...spellings(['y', 'yes', 'on', 'true'], true),
  ...spellings(['n', 'no', 'off', 'false'], false),
  ...spellings(['', '~', 'null'], null),
  ...['.inf', '.Inf', '.INF'].flatMap((word) => [
    [word, Infinity] as const,
    [`+${word}`, Infinity] as const,
    [`-${word}`, -Infinity] as const,
  ]),
  ...['.nan', '.NaN', '.NAN'].map((word) => [word, NaN] as const),
]);

const PREFIXED_INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

/** Manifests repeat a few words thousands of times. Remembering them also lets all share one string. */
export const resolvePlainScalar = rememberedBriefly((text): string | number | boolean | null => {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  // After a leading point, go-yaml allows underscores only between digits.
  if (!mayBeNumber(text) || (text.startsWith('.') && /\D_|_(?!\d)/.test(text))) return text;
  return parseNumber(text.replaceAll('_', '')) ?? text;
});

function mayBeNumber(text: string): boolean {
  const first = text.charAt(0);
  return (first >= '0' && first <= '9') || first === '-' || first === '+' || first === '.';
}

function parseNumber(text: string): number | undefined {
  const [, sign, digits] = PREFIXED_INTEGER.exec(text) ?? [];
  if (digits !== undefined) {
    const magnitude = Number(digits.replace(/^0(?=\d)/, '0o'));
    // Past 64 bits it is no integer: a long hexadecimal hash stays text.
    if (magnitude <= 2 ** 64) return sign === '-' ? -magnitude : magnitude;
  }
  const number = DECIMAL.test(text) ? Number(text) : NaN;
  return Number.isFinite(number) ? number : undefined;
}

function spellings<Value>(words: readonly string[], value: Value): (readonly [string, Value])[] {
  return words
    .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])
    .map((word) => [word, value]);
}
