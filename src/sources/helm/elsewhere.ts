import { basename, relative, sep } from 'node:path';
import { isInside } from '../../base/paths.ts';
import type { Location } from '../../base/source-file.ts';
import { LoadContext } from '../context.ts';
import { type ChartTree, containsFile } from './chart-tree.ts';

/**
 * The context of a release whose files may lie outside the repository that deploys it. Their paths mean
 * nothing to the reader of a report, so they get names in angle brackets, as other inputs without a path do.
 */
export class ReleaseContext extends LoadContext {
  /** @param home The top of the repository that deploys the release. */
  constructor(
    private readonly outer: LoadContext,
    private readonly tree: ChartTree,
    private readonly home: string,
  ) {
    super(outer.options);
  }

  override nameOf(path: string): string {
    if (isInside(this.home, path) || this.options.release.values.includes(path))
      return this.outer.nameOf(path);
    if (!containsFile(this.tree, path)) return `<elsewhere>/${basename(path)}`;
    const { name, version, folder } = this.tree.chart;
    const inChart = relative(folder, path).split(sep).filter(Boolean);
    return [`<${name}-${version}>`, ...inChart].join('/');
  }

  /** Gives the outer context what was recorded here, with a place in the repository for each entry. */
  handOver(declaredAt: () => Location): void {
    for (const each of this.problems)
      this.outer.problems.push({ ...each, location: atHome(each.location, declaredAt) });
    for (const each of this.unseen)
      this.outer.unseen.push(each.about(each.subject, atHome(each.location, declaredAt)));
  }
}

export function atHome(location: Location | undefined, declaredAt: () => Location): Location {
  return !location || location.file.startsWith('<') ? declaredAt() : location;
}
