import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import type { Unit } from '../inventory/unit.ts';
import { problemOf } from '../source/problem.ts';
import type { LoadContext, Release } from './context.ts';
import type { Discovery } from './discover.ts';
import { type Chart, readChart } from './helm/chart.ts';
import { type ChartJob, renderChart } from './helm/render.ts';
import { createDocumentReader } from './kustomize/document-reader.ts';
import { renderOverlay } from './kustomize/render.ts';

/** Renders charts and overlays, as many at a time as there are cores. One that fails stops no other. */
export async function renderAll(
  { chartFolders, overlays }: Discovery,
  context: LoadContext,
): Promise<Unit[]> {
  const charts = chartFolders.flatMap(
    (folder) => context.attempt(() => readChart(folder, context)) ?? [],
  );
  const read = createDocumentReader(context);
  const jobs = [
    ...charts
      .filter(({ isLibrary }) => !isLibrary)
      .flatMap((chart) => jobsOf(chart, context))
      .map((job) => ({ name: job.name, run: () => renderChart(job, charts, context) })),
    ...overlays.map((overlay) => ({
      name: context.nameOf(overlay.folder),
      run: () => renderOverlay(overlay, read, context),
    })),
  ];

  let done = 0;
  const units = await pLimit(availableParallelism()).map(jobs, async ({ name, run }) => {
    context.options.onProgress?.({ done, total: jobs.length, name });
    try {
      return [await run()];
    } catch (error) {
      context.problems.push(problemOf(error));
      return [];
    } finally {
      context.options.onProgress?.({ done: ++done, total: jobs.length, name });
    }
  });
  return units.flat();
}

function jobsOf(chart: Chart, context: LoadContext): ChartJob[] {
  const { charts, release } = context.options;
  const name = context.nameOf(chart.folder);
  const configured = charts.filter(({ path }) => path === chart.folder);
  if (configured.length === 0) return [{ chart, release, name }];
  return configured.map((own, index) => ({
    chart,
    name: configured.length === 1 ? name : `${name} (${labelOf(own, configured) ?? index + 1})`,
    release: {
      values: [...own.values, ...release.values],
      set: [...own.set, ...release.set],
      releaseName: release.releaseName ?? own.releaseName,
      namespace: release.namespace ?? own.namespace,
    },
  }));
}

/** What tells one release of a chart from the others. */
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
