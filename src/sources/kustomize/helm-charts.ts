import { join, resolve } from 'node:path';
import type { Field } from '../../base/field.ts';
import { isInside, objectionToReading, statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { Unit } from '../../inventory/unit.ts';
import { splitDocuments } from '../../yaml/split-documents.ts';
import type { LoadContext } from '../context.ts';
import { isChart, readChart } from '../helm/chart.ts';
import { unitNameOf } from '../unit-name.ts';
import { isChartGenerator, type Kustomization, namesPath, withIncluded } from './kustomization.ts';

/** Returns the folders of the charts on disk that an overlay inflates. */
export function chartsInflatedBy(overlay: Kustomization): string[] {
  return withIncluded(overlay).flatMap((each) =>
    each.charts.flatMap((entry) => chartOnDisk(each, entry) ?? []),
  );
}

/**
 * Returns the settings in an entry of `generators`, if they are all for charts. They are the same as
 * those of an entry of `helmCharts`.
 * @throws InputError
 */
export function chartsOfGenerator(
  { folder }: Kustomization,
  entry: Field,
  context: LoadContext,
): Field[] {
  const path = resolve(folder, entry.text() ?? '');
  if (!statOf(path)?.isFile()) return [];
  const settings = splitDocuments(context.readConfined(path, folder))
    .map((document) => document.parse())
    .filter(({ isSet }) => isSet);
  return settings.every(isChartGenerator) ? settings : [];
}

/**
 * Renders an entry of `helmCharts` with our own call of helm. kustomize's would need `--enable-helm`, under
 * which it downloads into the repository and takes helm's plugins from there.
 * @throws InputError
 */
export async function inflate(
  kustomization: Kustomization,
  entry: Field,
  context: LoadContext,
): Promise<Unit | Unseen> {
  const [{ resolveTree }, { renderChart }] = await Promise.all([
    import('../helm/chart-tree.ts'),
    import('../helm/render.ts'),
  ]);
  const folder = await chartFolderOf(kustomization, entry, context);
  if (folder instanceof Unseen) return folder;
  const name = entry.get('name').text();
  return renderChart(
    resolveTree(readChart(folder, context), [], context),
    {
      unitName: unitNameOf(context.nameOf(kustomization.folder), name),
      isOnlyRelease: true,
      releaseName: entry.get('releaseName').text(),
      namespace: entry.get('namespace').text() ?? kustomization.root.get('namespace').text(),
      values: valuesOf(kustomization, entry),
      inlineValues: entry.get('valuesMerge').isSet ? undefined : entry.get('valuesInline'),
      set: [],
      flags: [
        ...(entry.get('skipTests').value === true ? ['--skip-tests'] : []),
        ...(entry.get('skipHooks').value === true ? ['--no-hooks'] : []),
        ...entry
          .get('apiVersions')
          .texts()
          .map((version) => `--api-versions=${version}`),
      ],
    },
    context,
  );
}

function chartOnDisk({ folder, root }: Kustomization, entry: Field): string | undefined {
  const name = entry.get('name').text() ?? '';
  const version = entry.get('version').text();
  const home = resolve(
    folder,
    entry.get('chartHome').text() ?? root.get('helmGlobals', 'chartHome').text() ?? 'charts',
  );
  // kustomize keeps what it has downloaded in a folder for each version.
  const homes =
    entry.get('repo').isSet && version ? [join(home, `${name}-${version}`), home] : [home];
  return homes.map((each) => join(each, name)).find(isChart);
}

async function chartFolderOf(
  kustomization: Kustomization,
  entry: Field,
  context: LoadContext,
): Promise<string | Unseen> {
  const name = entry.get('name').text() ?? '';
  const refuse = (cause: string) =>
    new InputError(`The chart ${name} was not rendered: ${cause}.`, locationOf(entry.locate()));
  const folder = chartOnDisk(kustomization, entry);
  if (folder !== undefined) {
    const objection = objectionToReading(folder, context.boundaryOf(kustomization.folder));
    if (objection) throw refuse(objection);
    return folder;
  }
  const url = entry.get('repo').text();
  if (url === undefined) throw refuse('it is not on disk, and has no repo');
  const { locateChart } = await import('../repositories/locate.ts');
  const version = entry.get('version');
  return locateChart(
    { url, name, version: version.isSet ? String(version.value) : undefined, declaredAt: entry },
    context,
  );
}

/** Later values win, as in helm. */
function valuesOf({ folder }: Kustomization, entry: Field): (string | Field)[] {
  const pathsIn = (...fields: readonly Field[]) =>
    fields.flatMap((each) => each.text() ?? []).map((path) => resolve(folder, path));
  const file = pathsIn(entry.get('valuesFile'));
  const inline = entry.get('valuesInline');
  const additional = pathsIn(...entry.get('additionalValuesFiles').items());
  if (!inline.isSet) return [...file, ...additional];
  const merge = entry.get('valuesMerge').text();
  if (merge === 'replace') return [inline, ...additional];
  return merge === 'merge' ? [inline, ...file, ...additional] : [...file, inline, ...additional];
}

/** Whether an overlay names a file, or inflates the chart that holds it. */
export function isInputOf(overlay: Kustomization, path: string): boolean {
  return (
    namesPath(overlay, path) || chartsInflatedBy(overlay).some((chart) => isInside(chart, path))
  );
}
