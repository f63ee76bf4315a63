import type { Word, Written } from '../container/text.ts';

const UNIT_SECONDS: Readonly<Record<string, number>> = { ms: 0.001, m: 60, h: 3600, d: 86_400 };

/** Parses a duration such as "10", "10s" or "2m". */
export function secondsIn(word: Word | undefined): Written<number> | undefined {
  const [, amount, unit = ''] = /^(\d+)(ms|[smhd])?$/.exec(word?.value ?? '') ?? [];
  return word && amount
    ? { value: Number(amount) * (UNIT_SECONDS[unit] ?? 1), at: word.at }
    : undefined;
}
