import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compareText } from '../base/collections.ts';
import { shortDigestOf } from '../base/digest.ts';
import { statOf } from '../base/paths.ts';
import { entriesOrNone } from '../sources/best-effort.ts';

/** A chart may be the top of a repository, whose other files do not count. */
const RENDERED_PARTS = /^(templates|charts|crds|Chart\.(yaml|lock)|values\.yaml)$/;

/** A key, and its value if that is a switch, a count or a quantity. */
const PLAIN_SETTING =
  /(?<![\w.-])([\w.-]+)["']?:(?:\s*["']?(true|false|\d[\d.]{0,3}[a-z%]{0,2})["']?(?=[\s,}]|$)|\s)/gi;

/**
 * Returns a digest that changes when a chart or its values are edited.
 * @param valuesFiles These may hold secrets, so their texts and long numbers are left out.
 */
export function chartDigestOf(folder: string, valuesFiles: readonly string[]): string {
  const settingsIn = (path: string) =>
    [...textOf(path).matchAll(PLAIN_SETTING)].map(([, key, value]) => [key, value]);
  return shortDigestOf([contentsOf(folder, RENDERED_PARTS), valuesFiles.map(settingsIn)]);
}

/** Links are not followed, since they may lead out of the repository. */
function contentsOf(folder: string, wanted = /^/): unknown[] {
  return entriesOrNone(folder)
    .filter(({ name }) => wanted.test(name))
    .toSorted((a, b) => compareText(a.name, b.name))
    .map((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return [entry.name, contentsOf(path)];
      // Packing a dependency again gives other bytes, and its name has its version.
      return entry.isFile() && !entry.name.endsWith('.tgz')
        ? [entry.name, shortDigestOf(textOf(path))]
        : entry.name;
    });
}

/** Line ends differ between the checkouts of one commit. */
function textOf(path: string): string {
  try {
    return statOf(path)?.isFile() ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n') : '';
  } catch {
    return '';
  }
}
