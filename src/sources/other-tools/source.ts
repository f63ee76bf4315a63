import { dirname, join, sep } from 'node:path';
import { statOf } from '../../base/paths.ts';
import { Unseen } from '../../base/unseen.ts';
import { entriesOrNone, ignoringBadInput } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import type { Source } from '../source.ts';
import { type Tool, TOOLS } from './tools.ts';

const LARGEST_SEARCHED = 4 * 2 ** 20;

/** Names the files of tools that may deploy workloads and that `check` does not run. */
export const otherTools: Source = {
  async discover(files, context) {
    const own = new Set<string>();
    for (const { path } of files.all) {
      const slashed = sep === '/' ? path : path.replaceAll(sep, '/');
      const tool = TOOLS.find((each) => each.files.test(slashed));
      if (!tool || files.isClaimed(path) || !mayDeploy(tool, path, context)) continue;
      own.add(path);
      const file = context.nameOf(path);
      context.unseen.push(new Unseen('not-rendered', tool.reason, file, { file }));
    }
    if (own.size > 0) files.claim((path) => own.has(path));
    return [];
  },
};

function mayDeploy({ evidence, marksProject }: Tool, path: string, context: LoadContext): boolean {
  if (!evidence) return true;
  const folder = dirname(path);
  const paths = marksProject
    ? entriesOrNone(folder).flatMap((entry) => (entry.isFile() ? join(folder, entry.name) : []))
    : [path];
  return paths.some((each) => {
    const stats = statOf(each);
    const isSearched = stats?.isFile() && stats.size <= LARGEST_SEARCHED;
    const file = isSearched ? ignoringBadInput(() => context.read(each)) : undefined;
    // The tool's own file may hold anything if it cannot be searched.
    return file ? evidence.test(file.text) : each === path;
  });
}
