import { join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { isReallyInside, statOf } from '../base/paths.ts';
import { readSourceFile } from '../base/read-file.ts';
import { ignoringBadInput } from '../sources/best-effort.ts';

/** Where CODEOWNERS may be: GitHub's places in the order in which it looks, and then GitLab's. */
const PLACES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'];
const SECTION = /^\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)/;
/** A name that no folder has, so a pattern that ends in it matches only the last part of a path. */
const ANY_FILE = '\ufffc';

/** Returns a lookup of the first owner on a path's last matching line, if the file exists. */
export function readCodeOwners(root: string): ((path: string) => string | undefined) | undefined {
  const file = PLACES.map((place) => join(root, place)).find(
    (path) => statOf(path)?.isFile() && isReallyInside(root, path),
  );
  if (file === undefined) return undefined;
  let sectionOwner: string | undefined;
  const rules = linesOf(file).flatMap((line) => {
    const heading = SECTION.exec(line)?.[0];
    const [pattern = '', ...rest] = line.slice(heading?.length).match(/(?:\\.|\S)+/g) ?? [];
    if (heading !== undefined) sectionOwner = pattern || undefined;
    if (heading !== undefined || pattern === '') return [];
    // Unlike git's, a pattern that ends in /* does not reach into subfolders.
    const isShallow = pattern.endsWith('/*');
    return {
      matcher: ignore({ ignorecase: false }).add(
        isShallow ? pattern.slice(0, -1) + ANY_FILE : pattern,
      ),
      isShallow,
      owner: rest[0] ?? sectionOwner,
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
  // If the file cannot be read, the owners come from elsewhere, and no verdict depends on them.
  const text = ignoringBadInput(() => readSourceFile(file, file).text) ?? '';
  return text.split(/[\r\n]/).map((line) => line.replace(/(^|\s)#.*/, '').trim());
}
