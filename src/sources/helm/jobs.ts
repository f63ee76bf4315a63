import { basename, resolve } from 'node:path';
import type { LoadContext, Release } from '../context.ts';
import type { RenderJob } from '../source.ts';
import { type ChartTree, containsFile, resolveTree } from './chart-tree.ts';
import { readChart } from './chart.ts';
import { type NamedRelease, renderChart } from './render.ts';

/** Returns a job for each release that the settings give a chart, or else for the chart with its defaults. */
export function jobsForCharts(folders: readonly string[], context: LoadContext): RenderJob[] {
  const charts = folders.flatMap(
    (folder) => context.attempt(() => readChart(folder, context)) ?? [],
  );
  return charts
    .filter(({ isLibrary }) => !isLibrary)
    .flatMap((chart) => context.attempt(() => resolveTree(chart, charts, context)) ?? [])
    .flatMap((tree) => [defaultJob(tree, context), ...configuredJobs(tree, context)]);
}

/**
 * Makes the job that renders one release of a chart, in place of the chart with its defaults.
 * @param id Tells the release from the chart's other releases.
 */
export function releaseJob(tree: ChartTree, release: NamedRelease, id: string): RenderJob {
  const defaultKey = defaultKeyOf(tree);
  return { ...chartJob(tree, release, `${defaultKey} as ${id}`), supersedes: [defaultKey] };
}

function defaultJob(tree: ChartTree, context: LoadContext): RenderJob {
  const unitName = context.nameOf(tree.chart.folder);
  return chartJob(tree, { ...context.options.release, unitName }, defaultKeyOf(tree));
}

function defaultKeyOf({ chart }: ChartTree): string {
  return `helm ${chart.folder}`;
}

function chartJob(tree: ChartTree, release: NamedRelease, key: string): RenderJob {
  const usesAsValues = (path: string, context: LoadContext) =>
    release.values
      .map((each) =>
        typeof each === 'string' ? each : resolve(context.options.cwd, each.locate().file.name),
      )
      .includes(path);
  return {
    key,
    progressName: release.unitName,
    uses: (path, context) => containsFile(tree, path) || usesAsValues(path, context),
    render: async (context) => [await renderChart(tree, release, context)],
  };
}

function configuredJobs(tree: ChartTree, context: LoadContext): RenderJob[] {
  const { charts, release: given } = context.options;
  const name = context.nameOf(tree.chart.folder);
  const configured = charts.filter(({ path }) => path === tree.chart.folder);
  return configured.map((own, index) => {
    const release = {
      unitName:
        configured.length === 1 ? name : `${name} (${labelOf(own, configured) ?? index + 1})`,
      values: [...own.values, ...given.values],
      set: [...own.set, ...given.set],
      releaseName: given.releaseName ?? own.releaseName,
      namespace: given.namespace ?? own.namespace,
    };
    return releaseJob(tree, release, `settings ${index}`);
  });
}

/** Returns a label that tells one release of a chart from the others. */
function labelOf(release: Release, all: readonly Release[]): string | undefined {
  const labels = ({ releaseName, values, namespace }: Release) => [
    releaseName,
    values.map((path) => basename(path)).at(-1),
    namespace,
  ];
  return labels(release).find(
    (label, at) =>
      label !== undefined && all.every((other) => other === release || labels(other)[at] !== label),
  );
}
