import { totalSecondsIn } from '../base/duration.ts';
import type { Word, Written } from '../container/text.ts';

/** Parses a whole number with at most one unit, such as "10", "10s" or "2m". */
export function secondsIn(word: Word | undefined): Written<number> | undefined {
  if (!word || !/^\d+(ms|[smhd])?$/.test(word.value)) return undefined;
  return { value: totalSecondsIn(word.value), at: word.at };
}
