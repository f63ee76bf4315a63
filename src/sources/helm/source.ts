import { basename, dirname, relative, sep } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { isInside, upFrom } from '../../base/paths.ts';
import type { Problem } from '../../base/problem.ts';
import type { FileIndex } from '../file-index.ts';
import type { Source } from '../source.ts';
import { CHART_FILE, isChart } from './chart.ts';

/** The top-level entries of a chart that helm reads, or that test the chart. */
const CHART_PARTS =
  /^(templates|charts|crds|ci|files|tests?|unittests|values.*|.*[-_.]values\.ya?ml|Chart\.yaml)$/;

const NO_CHART_FOR_VALUES: Problem = {
  message: '--values and --set are for Helm charts, and none was found.',
  code: 'no-chart-for-values',
};

export const helm: Source = {
  async discover(files, context) {
    const { charts, release, named = [], isEarlier } = context.options;
    const all = chartFoldersIn(files);
    const isPartOfChart = (path: string) =>
      all.size > 0 &&
      [...upFrom(dirname(path))].some(
        (folder) => all.has(folder) && CHART_PARTS.test(topPart(folder, path)),
      );
    files.claim(isPartOfChart);

    const askedFor = new Set([...named, ...charts.map(({ path }) => path)]);
    const folders = [...all].filter((folder) => !isPartOfChart(folder) || askedFor.has(folder));
    if (folders.length > 0)
      return (await import('./jobs.ts')).jobsForCharts(folders, files, context);
    if (release.values.length + release.set.length > 0 && !isEarlier)
      context.problems.push(NO_CHART_FOR_VALUES);
    return [];
  },
  loadEditor: async () => (await import('./edit/chart-editor.ts')).chartEditor(),
};

function chartFoldersIn({ all }: FileIndex): Set<string> {
  const folders = [...groupBy(all, ({ given }) => given)].flatMap(
    ([given, found]) =>
      chartThatRenders(given) ??
      found.flatMap(({ path }) => (basename(path) === CHART_FILE ? dirname(path) : [])),
  );
  return new Set(folders);
}

/** A template means nothing by itself, so naming one means its chart. */
function chartThatRenders(path: string): string | undefined {
  if (!path.split(sep).includes('templates')) return undefined;
  return [...upFrom(dirname(path))].find(
    (folder) => topPart(folder, path) === 'templates' && isChart(folder),
  );
}

function topPart(folder: string, path: string): string {
  return (isInside(folder, path) && relative(folder, path).split(sep)[0]) || '';
}
