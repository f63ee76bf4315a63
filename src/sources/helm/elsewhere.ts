import { basename, join, relative, resolve, sep } from 'node:path';
import type { Field } from '../../base/field.ts';
import { isInside } from '../../base/paths.ts';
import { isVirtualFile, type Location, locationOf } from '../../base/source-file.ts';
import type { Unseen } from '../../base/unseen.ts';
import { parseSingleDocument } from '../../yaml/split-documents.ts';
import { LoadContext } from '../context.ts';
import { cacheEntry } from '../repositories/cache-folder.ts';
import type { ChartTree } from './chart-tree.ts';
import { type Chart, CHART_FILE } from './chart.ts';

/**
 * The context of a release whose files may lie in the cache or in another checkout. Their paths mean nothing
 * to the reader of a report, so they get names in angle brackets, as other inputs without a path do.
 */
export class ReleaseContext extends LoadContext {
  /** The top of the repository that the release belongs to. */
  readonly #home: string;
  readonly #foreignFolders: readonly string[];
  #declaredAt: Field | undefined;

  constructor(
    private readonly outer: LoadContext,
    private readonly tree: ChartTree,
    private readonly deployedBy: Field | undefined,
  ) {
    super(outer.options);
    const { cwd, sources = [] } = outer.options;
    this.#home = outer.boundaryOf(
      deployedBy ? resolve(cwd, deployedBy.locate().file.name) : tree.chart.folder,
    );
    const mapped = sources
      .map(({ folder }) => folder)
      .filter((each) => !isInside(this.#home, each));
    this.#foreignFolders = [cacheEntry(), ...mapped].filter((each) => !isInside(each, this.#home));
  }

  /** The field that stands in for what lies elsewhere: that of the deploying object, or the chart's dependencies. */
  get declaredAt(): Field {
    const chartFile = join(this.tree.chart.folder, CHART_FILE);
    return (this.#declaredAt ??=
      this.deployedBy ?? parseSingleDocument(this.read(chartFile)).get('dependencies'));
  }

  isElsewhere(path: string): boolean {
    return this.#foreignFolders.some((folder) => isInside(folder, path));
  }

  override nameOf(path: string): string {
    if (!this.isElsewhere(path) || this.options.release.values.includes(path))
      return this.outer.nameOf(path);
    const chart = chartsOf(this.tree).find(({ folder }) => isInside(folder, path));
    if (!chart) return `<elsewhere>/${basename(path)}`;
    const inChart = relative(chart.folder, path).split(sep).filter(Boolean);
    return [`<${chart.name}-${chart.version}>`, ...inChart].join('/');
  }

  atHome(location: Location): Location {
    return isVirtualFile(location.file) ? locationOf(this.declaredAt.locate()) : location;
  }

  unseenAtHome(unseen: Unseen): Unseen {
    return unseen.location ? unseen.about(unseen.subject, this.atHome(unseen.location)) : unseen;
  }

  /** Gives the outer context what was recorded here, with places in the repository. */
  handOver(): void {
    for (const each of this.problems)
      this.outer.problems.push(
        each.location ? { ...each, location: this.atHome(each.location) } : each,
      );
    for (const each of this.unseen) this.outer.unseen.push(this.unseenAtHome(each));
  }
}

function chartsOf({ chart, vendored, borrowed }: ChartTree): Chart[] {
  return [chart, ...[...vendored, ...borrowed].flatMap(chartsOf)];
}
