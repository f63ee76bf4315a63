import { join } from 'node:path';
import { compareText, unique } from '../../base/collections.ts';
import { statOf } from '../../base/paths.ts';
import { matchesShellPattern } from '../../base/wildcard.ts';
import { entriesOrNone } from '../best-effort.ts';

const MOST_ALTERNATIVES = 1000;
const INNERMOST_BRACES = /\{([^{}]*)\}/;

/** Returns a test for a pattern of `include`, `exclude` or `ignoreDifferences`, where `*` also matches a slash. */
export function patternMatcher(pattern: string): (text: string) => boolean {
  const alternatives = alternativesOf(pattern);
  return (text) => alternatives.some((each) => matchesShellPattern(text, each));
}

/** Returns the files that a glob among `valueFiles` matches. `**` gives a folder's own files before those below. */
export function filesMatching(top: string, pattern: string): string[] {
  const matches = alternativesOf(pattern).flatMap((each) =>
    each
      .split('/')
      .reduce((paths, part) => unique(paths.flatMap((path) => stepFrom(path, part))), [top]),
  );
  return unique(matches).filter((path) => statOf(path)?.isFile());
}

/** Returns what is in a folder, in the order of Go's `filepath.Walk`, which enters no link. */
export function pathsIn(folder: string, isRecursive: boolean): string[] {
  return sortedEntriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    return isRecursive && entry.isDirectory() ? [path, ...pathsIn(path, true)] : [path];
  });
}

function stepFrom(folder: string, part: string): string[] {
  if (part === '**') return [folder, ...pathsIn(folder, true)];
  return sortedEntriesOf(folder)
    .filter(({ name }) => matchesShellPattern(name, part))
    .map(({ name }) => join(folder, name));
}

function sortedEntriesOf(folder: string) {
  return entriesOrNone(folder)
    .filter(({ name }) => name !== '.git')
    .toSorted((a, b) => compareText(a.name, b.name));
}

/** Spells out `{a,b}`. Braces that are left once the limit is reached match only themselves. */
function alternativesOf(pattern: string): string[] {
  let patterns = [pattern];
  while (
    patterns.length < MOST_ALTERNATIVES &&
    patterns.some((each) => INNERMOST_BRACES.test(each))
  ) {
    patterns = patterns.flatMap((each) => {
      const choices = INNERMOST_BRACES.exec(each)?.[1]?.split(',') ?? [''];
      return choices.map((choice) => each.replace(INNERMOST_BRACES, () => choice));
    });
  }
  return unique(patterns);
}
