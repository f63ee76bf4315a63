import { type Change, rewrite } from '../../base/change.ts';
import type { Locatable } from '../../base/source-file.ts';

/** Replaces the first match within `at`. If the text there does not match, it makes no edit. */
export function replaceAt(at: Locatable, pattern: RegExp, replacement: string): Change {
  return rewrite(at, (text, { start, end }) => {
    const match = pattern.exec(text.slice(start, end));
    if (!match) return undefined;
    const from = start + match.index;
    return { start: from, end: from + match[0].length, text: replacement };
  });
}
