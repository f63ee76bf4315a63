import picomatch from 'picomatch';
import { withinTime } from './bounded-regex.ts';
import { InputError } from './problem.ts';

const LONGEST_PATTERN = 1000;
/** With so few wildcards and no groups, a match cannot backtrack for long. */
const MOST_UNTIMED_WILDCARDS = 3;

/**
 * Whether a text matches any of the user's globs.
 * @throws InputError For a glob that is too long, and later for one that backtracks without end.
 */
export function globMatcher(
  patterns: readonly string[],
  options: picomatch.PicomatchOptions,
  file: string,
): (text: string) => boolean {
  const matchers = patterns.map((pattern) => {
    const refusal = (why: string) =>
      new InputError(`The pattern ${pattern.slice(0, 60)} ${why}.`, { file });
    if (pattern.length > LONGEST_PATTERN)
      throw refusal(`is longer than the limit of ${LONGEST_PATTERN} characters`);
    const matches = picomatch(pattern, options);
    const wildcards = pattern.match(/\*+|[{+]/g)?.length ?? 0;
    if (wildcards <= MOST_UNTIMED_WILDCARDS && !pattern.includes('('))
      return (text: string) => matches(text);
    return (text: string) => {
      const outcome = withinTime(() => matches(text));
      if (!outcome) throw refusal('takes too long to match; use fewer wildcards');
      return outcome.result;
    };
  });
  return (text) => matchers.some((matches) => matches(text));
}
