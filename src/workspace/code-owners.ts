import { join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { isReallyInside, statOf } from '../base/paths.ts';
import { InputError } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';

/** In the order in which GitHub looks, and then GitLab's own. */
const PLACES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'];
const SECTION = /^\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)/;
/** A name that no folder has, so a pattern that ends in it matches only the last part of a path. */
const ANY_FILE = '\ufffc';

/** Gives the first owner of the last line that matches a path. Nothing if the repository has no such file. */
export function readCodeOwners(root: string): ((path: string) => string | undefined) | undefined {
  const file = PLACES.map((place) => join(root, place)).find(
    (path) => statOf(path)?.isFile() && isReallyInside(root, path),
  );
  if (file === undefined) return undefined;
  let ofSection: string | undefined;
  const rules = linesOf(file).flatMap((line) => {
    const heading = SECTION.exec(line)?.[0];
    const [pattern = '', ...rest] = line.slice(heading?.length).match(/(?:\\.|\S)+/g) ?? [];
    if (heading !== undefined) ofSection = pattern || undefined;
    if (heading !== undefined || pattern === '') return [];
    // Unlike git's, a pattern that ends in /* does not reach into subfolders.
    const isShallow = pattern.endsWith('/*');
    return {
      matcher: ignore({ ignorecase: false }).add(
        isShallow ? pattern.slice(0, -1) + ANY_FILE : pattern,
      ),
      isShallow,
      owner: rest[0] ?? ofSection,
    };
  });
  return (path) => {
    const parts = relative(root, path).split(sep);
    if (parts[0] === '..' || parts[0] === '') return undefined;
    const [whole, inFolder] = [parts.join('/'), [...parts.slice(0, -1), ANY_FILE].join('/')];
    return rules.findLast(({ matcher, isShallow }) => matcher.ignores(isShallow ? inFolder : whole))
      ?.owner;
  };
}

function linesOf(file: string): string[] {
  try {
    return readSourceFile(file, file)
      .text.split(/[\r\n]/)
      .map((line) => line.replace(/(^|\s)#.*/, '').trim());
  } catch (error) {
    // The owners then come from elsewhere, and no verdict hangs on them.
    if (error instanceof InputError) return [];
    throw error;
  }
}
