import { basename, dirname, resolve } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext, Release } from '../context.ts';
import type { FileIndex } from '../file-index.ts';
import { chartKey, valuesKey } from '../job-keys.ts';
import { type RenderJob, withChange } from '../source.ts';
import { unitNameOf } from '../unit-name.ts';
import { type ChartTree, containsFile, resolveTree } from './chart-tree.ts';
import { readChart } from './chart.ts';
import { mayRenderDeployers } from './deployers.ts';
import type { NamedRelease } from './named-release.ts';
import { renderChart } from './render.ts';
import { ValuesFiles } from './values-files.ts';

const TEST_VALUES = new Unseen('left-out', 'Values that only test a chart; give one with --values');

/** Returns a job for each release that the settings or the values beside a chart give it, or else for its defaults. */
export function jobsForCharts(
  folders: readonly string[],
  files: FileIndex,
  context: LoadContext,
): RenderJob[] {
  const charts = folders.flatMap(
    (folder) => context.attempt(() => readChart(folder, context)) ?? [],
  );
  const valuesFiles = new ValuesFiles(files, folders, context);
  return charts
    .filter(({ isLibrary }) => !isLibrary)
    .flatMap((chart) => context.attempt(() => resolveTree(chart, charts, context)) ?? [])
    .flatMap((tree) => {
      const configured = configuredJobs(tree, context);
      const { values, set } = context.options.release;
      // Whoever gives values has said how the chart is deployed.
      const isSaid = configured.length + values.length + set.length > 0;
      const beside = isSaid ? [] : environmentJobs(tree, valuesFiles, context);
      return [defaultJob(tree, context), ...configured, ...beside];
    });
}

export function chartJob(
  tree: ChartTree,
  release: NamedRelease,
  key: string,
  context: LoadContext,
): RenderJob {
  const valuesPaths = () =>
    release.values.map((each) =>
      typeof each === 'string' ? each : resolve(context.options.cwd, each.locate().file.name),
    );
  return {
    key,
    progressName: release.unitName,
    mayDeploy: mayRenderDeployers(tree, release, context),
    uses: (path) => containsFile(tree, path) || valuesPaths().includes(path),
    render: async (jobContext) => {
      const unit = await renderChart(tree, release, jobContext);
      if (!(unit instanceof Unseen)) return [unit];
      jobContext.unseen.push(unit);
      return [];
    },
  };
}

function defaultJob(tree: ChartTree, context: LoadContext): RenderJob {
  const { folder } = tree.chart;
  const release = { ...context.options.release, unitName: context.nameOf(folder) };
  return chartJob(tree, release, chartKey(folder), context);
}

function environmentJobs(
  tree: ChartTree,
  valuesFiles: ValuesFiles,
  context: LoadContext,
): RenderJob[] {
  const { folder } = tree.chart;
  const { environments, ofTests } = valuesFiles.beside(folder);
  for (const path of ofTests) context.unseen.push(TEST_VALUES.about(context.nameOf(dirname(path))));
  return environments.map(({ name, path, values }) => {
    const unitName = unitNameOf(context.nameOf(folder), basename(path));
    const job = chartJob(
      tree,
      { ...context.options.release, unitName, values },
      valuesKey(path),
      context,
    );
    const declaredIn = [context.nameOf(path)];
    return {
      ...withChange(job, (unit) => ({ ...unit, environment: name, standsAlone: true, declaredIn })),
      environment: name,
      standsAlone: true,
      supersedes: [chartKey(folder)],
    };
  });
}

function configuredJobs(tree: ChartTree, context: LoadContext): RenderJob[] {
  const { charts, release: given } = context.options;
  const { folder } = tree.chart;
  const name = context.nameOf(folder);
  const configured = charts.filter(({ path }) => path === folder);
  return configured.map((own, index) => {
    const release = {
      unitName:
        configured.length === 1
          ? name
          : unitNameOf(name, labelOf(own, configured) ?? String(index + 1)),
      values: [...own.values, ...given.values],
      set: [...own.set, ...given.set],
      releaseName: given.releaseName ?? own.releaseName,
      namespace: given.namespace ?? own.namespace,
    };
    const job = chartJob(tree, release, `${chartKey(folder)} as settings ${index}`, context);
    return {
      ...withChange(job, (unit) => ({ ...unit, declaredIn: [] })),
      supersedes: [chartKey(folder)],
    };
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
