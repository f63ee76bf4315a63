import { basename, dirname, join, resolve } from 'node:path';
import { Inclusions } from '../../base/inclusions.ts';
import { isInside, repositoryOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import type { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';
import { mappedChart } from '../repositories/chart-shelf.ts';
import { isInRange } from '../repositories/versions.ts';
import { type Chart, CHART_FILE, chartAt, type Dependency, vendoredIn } from './chart.ts';
import { lockedRangeOf } from './lock.ts';

/** A chart, and where each of its dependencies can be had without a download. */
export interface ChartTree {
  readonly chart: Chart;
  /** The sub-charts that are unpacked in the chart's own `charts/`. */
  readonly vendored: readonly ChartTree[];
  readonly archives: readonly string[];
  /** Charts from elsewhere in the repository, from a mapped folder or from the cache. */
  readonly borrowed: readonly ChartTree[];
  readonly absent: readonly AbsentDependency[];
  /** The version or range that was wanted, if a mapped folder has only this other one. */
  readonly inPlaceOf?: string;
}

export interface AbsentDependency extends Dependency {
  /** The same chart in another version. The parent's templates may need its default values. */
  readonly otherVersion: Chart | undefined;
  /** Its range, or the version that the lock file has for it. */
  readonly wanted: string;
  /** Why it was not fetched, once that has been considered. */
  readonly why?: Unseen;
}

/**
 * @param home The chart whose repository the vendored charts must be in.
 * @throws InputError If it has more sub-charts than the limits allow.
 */
export function resolveTree(
  chart: Chart,
  known: readonly Chart[],
  context: LoadContext,
  parents: readonly Chart[] = [],
  inclusions = new Inclusions(),
  home = parents[0] ?? chart,
): ChartTree {
  const [top = chart] = parents;
  if (!inclusions.admits(parents.length)) {
    const file = context.nameOf(join(top.folder, CHART_FILE));
    throw new InputError(`This chart ${inclusions.exceededLimit}.`, { file });
  }
  const subtree = (each: Chart, itsHome: Chart) =>
    resolveTree(each, known, context, [...parents, chart], inclusions, itsHome);
  const contents = vendoredIn(chart);
  const vendored = contents
    .flatMap((path) => chartAt(path, context, home.folder) ?? [])
    .map((each) => subtree(each, home));
  const archives = contents.filter((path) => path.endsWith('.tgz'));
  const borrowed: ChartTree[] = [];
  const absent: AbsentDependency[] = [];

  const handled = new Set<string>();
  const isNew = (each: Chart | undefined): each is Chart =>
    each !== undefined && ![...parents, chart].some(({ folder }) => folder === each.folder);

  for (const dependency of chart.dependencies) {
    const { name, range, repository: url } = dependency;
    const isAvailable =
      vendored.some((each) => each.chart.name === name) ||
      archiveOf(archives, name) !== undefined ||
      borrowed.some((each) => each.chart.name === name && isInRange(each.chart.version, range));
    if (isAvailable || handled.has(`${name} ${range}`)) continue;
    handled.add(`${name} ${range}`);

    const wanted = lockedRangeOf(chart, dependency, context);
    const mapped = mappedChart({ url, name, range: wanted }, context, range);
    const fromFolder = mapped && chartAt(mapped.folder, context);
    const sibling = mapped?.isInRange ? undefined : findSibling(chart, dependency, known, context);
    if (isNew(sibling)) borrowed.push(subtree(sibling, home));
    else if (isNew(fromFolder))
      borrowed.push({
        ...subtree(fromFolder, fromFolder),
        ...(!mapped?.isInRange && { inPlaceOf: wanted }),
      });
    else
      absent.push({
        ...dependency,
        wanted,
        otherVersion: findSibling(chart, { ...dependency, range: '*' }, known, context),
      });
  }
  return { chart, vendored, archives, borrowed, absent };
}

function findSibling(
  parent: Chart,
  dependency: Dependency,
  known: readonly Chart[],
  context: LoadContext,
): Chart | undefined {
  const { name, range, repository } = dependency;
  const at = (folder: string) =>
    known.find((each) => each.folder === folder) ??
    chartAt(folder, context, repositoryOf(parent.folder));
  const fits = (chart: Chart | undefined): chart is Chart =>
    chart?.name === name && chart.folder !== parent.folder && isInRange(chart.version, range);

  if (repository.startsWith('file://')) {
    return [at(resolve(parent.folder, repository.slice('file://'.length)))].find(fits);
  }
  return [at(join(dirname(parent.folder), name)), ...known].find(fits);
}

export function archiveOf(archives: readonly string[], name: string): string | undefined {
  return archives.find((path) => {
    const file = basename(path);
    return file.startsWith(name) && /^(-v?\d.*)?\.tgz$/.test(file.slice(name.length));
  });
}

export function isComplete({ vendored, borrowed, absent }: ChartTree): boolean {
  return borrowed.length === 0 && absent.length === 0 && vendored.every(isComplete);
}

/** Whether a file is in the chart, or in one that it borrows. */
export function containsFile({ chart, vendored, borrowed }: ChartTree, path: string): boolean {
  return (
    isInside(chart.folder, path) ||
    [...vendored, ...borrowed].some((each) => containsFile(each, path))
  );
}

export function absentFrom({ vendored, borrowed, absent }: ChartTree): AbsentDependency[] {
  return [...absent, ...[...vendored, ...borrowed].flatMap(absentFrom)];
}

/** Returns the file behind a `# Source:` path: a template, or the archive that holds it. */
export function fileOfSource(tree: ChartTree, source: string): string {
  const [, first, alias, ...rest] = source.split('/');
  if (first === 'charts' && alias !== undefined) {
    const name = tree.chart.dependencies.find((each) => each.alias === alias)?.name ?? alias;
    const subtree = [...tree.vendored, ...tree.borrowed].find(({ chart }) => chart.name === name);
    if (subtree) return fileOfSource(subtree, [name, ...rest].join('/'));
    const archive = archiveOf(tree.archives, name);
    if (archive) return archive;
  }
  return join(tree.chart.folder, ...source.split('/').slice(1));
}
