import { readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { statOf } from '../../base/paths.ts';
import type { FileIndex } from '../file-index.ts';
import type { Source } from '../source.ts';
import { hasUsualName, STATE_EXTENSION } from './names.ts';

/** A state file under another name shows only by its text, so the search of a large tree is bounded. */
const MOST_SEARCHED = 1000;
const LARGEST_SEARCHED = 2 ** 20;

export const helmfile: Source = {
  async discover(files, context) {
    const paths = stateFilesIn(files);
    return paths.length > 0 ? (await import('./jobs.ts')).jobsForStates(paths, files, context) : [];
  },
};

function stateFilesIn(files: FileIndex): string[] {
  const paths = files.all.map(({ path }) => path).filter((path) => STATE_EXTENSION.test(path));
  const others = paths.filter((path) => !hasUsualName(path));
  const searched =
    others.length <= MOST_SEARCHED
      ? others
      : others
          .map((path) => ({ path, depth: path.includes('helmfile') ? 0 : path.split(sep).length }))
          .toSorted((a, b) => a.depth - b.depth)
          .slice(0, MOST_SEARCHED)
          .map(({ path }) => path);
  return [...paths.filter(hasUsualName), ...searched.filter(looksLikeState)].filter(
    (path) => !files.isClaimed(path),
  );
}

function looksLikeState(path: string): boolean {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > LARGEST_SEARCHED) return false;
  let text: string;
  try {
    text = readFileSync(path, 'latin1');
  } catch {
    // The source of plain files reports a file that cannot be read.
    return false;
  }
  if (!/^(releases|helmfiles):/m.test(text) || /^(apiVersion|kind):/m.test(text)) return false;
  return (
    /^helmfiles:/m.test(text) ||
    (/^releases:\s*(#.*\s*)*(- |\[|\{\{)/m.test(text) && /\bchart:|^bases:/m.test(text))
  );
}
