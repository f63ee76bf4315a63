import { basename, dirname, join, resolve } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import { Inclusions } from '../../base/inclusions.ts';
import { isInside, repositoryOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import type { LoadContext } from '../context.ts';
import { type Chart, CHART_FILE, chartAt, type Dependency, vendoredIn } from './chart.ts';

/** A chart, and where each of its dependencies can be had without a download. */
export interface ChartTree {
  readonly chart: Chart;
  /** The sub-charts that are unpacked in the chart's own `charts/`. */
  readonly vendored: readonly ChartTree[];
  readonly archives: readonly string[];
  /** Charts elsewhere in the repository that have the right name and version. */
  readonly borrowed: readonly ChartTree[];
  readonly absent: readonly AbsentDependency[];
}

export interface AbsentDependency extends Dependency {
  /** The same chart in another version. The parent's templates may need its default values. */
  readonly otherVersion: Chart | undefined;
}

/** @throws InputError If it has more sub-charts than the limits allow. */
export function resolveTree(
  chart: Chart,
  known: readonly Chart[],
  context: LoadContext,
  parents: readonly Chart[] = [],
  inclusions = new Inclusions(),
): ChartTree {
  const [top = chart] = parents;
  if (!inclusions.admits(parents.length)) {
    const file = context.nameOf(join(top.folder, CHART_FILE));
    throw new InputError(`This chart ${inclusions.exceededLimit}.`, { file });
  }
  const subtree = (each: Chart) =>
    resolveTree(each, known, context, [...parents, chart], inclusions);
  const contents = vendoredIn(chart);
  const vendored = contents
    .flatMap((path) => chartAt(path, context, top.folder) ?? [])
    .map(subtree);
  const archives = contents.filter((path) => path.endsWith('.tgz'));
  const borrowed: ChartTree[] = [];
  const absent: AbsentDependency[] = [];

  for (const dependency of chart.dependencies) {
    const isAvailable =
      [...vendored, ...borrowed].some((each) => each.chart.name === dependency.name) ||
      archiveOf(archives, dependency.name) !== undefined;
    if (isAvailable || absent.some(({ name }) => name === dependency.name)) continue;
    const sibling = findSibling(chart, dependency, known, context);
    if (sibling && !parents.some(({ folder }) => folder === sibling.folder))
      borrowed.push(subtree(sibling));
    else
      absent.push({
        ...dependency,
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

export function isInRange(version: string, range: string): boolean {
  return satisfies(version, range.replaceAll(',', ' '), { loose: true });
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

export function absentFrom({ vendored, borrowed, absent }: ChartTree): Dependency[] {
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
