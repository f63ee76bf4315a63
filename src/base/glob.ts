import picomatch from 'picomatch';
import { withinTime } from './bounded-regex.ts';
import { portableRelative } from './paths.ts';
import { InputError } from './problem.ts';

const MAX_PATTERN_LENGTH = 1000;
/** With so few wildcards and no groups, a match cannot backtrack for long. */
const MAX_UNTIMED_WILDCARDS = 3;

/**
 * Returns a function that tells whether a text matches any of the user's globs.
 * @throws InputError If a glob is too long. The returned function throws if one takes too long.
 */
export function globMatcher(
  patterns: readonly string[],
  options: picomatch.PicomatchOptions,
  file: string,
): (text: string) => boolean {
  const matchers = patterns.map((pattern) => {
    const patternError = (why: string) =>
      new InputError(`The pattern ${pattern.slice(0, 60)} ${why}.`, { file });
    if (pattern.length > MAX_PATTERN_LENGTH)
      throw patternError(`is longer than the limit of ${MAX_PATTERN_LENGTH} characters`);
    const matches = picomatch(pattern, options);
    const wildcards = pattern.match(/\*+|[{+]/g)?.length ?? 0;
    if (wildcards <= MAX_UNTIMED_WILDCARDS && !pattern.includes('('))
      return (text: string) => matches(text);
    return (text: string) => {
      const outcome = withinTime(() => matches(text));
      if (!outcome) throw patternError('takes too long to match; use fewer wildcards');
      return outcome.result;
    };
  });
  return (text) => matchers.some((matches) => matches(text));
}

/** Returns a test of whether an absolute path is, or lies in, what the globs name from a folder. */
export function pathMatcher(
  patterns: readonly string[],
  folder: string,
  file: string,
): (path: string) => boolean {
  const trimmed = patterns.map((pattern) => pattern.replaceAll(/^\.?\/|\/$/g, '')).filter(Boolean);
  const matches = globMatcher(
    trimmed.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
    file,
  );
  return (path) => matches(portableRelative(folder, path));
}
