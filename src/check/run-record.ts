import { basename, join, resolve } from 'node:path';
import { groupBy, unique, withLazy } from '../base/collections.ts';
import { shortDigestOf } from '../base/digest.ts';
import { isPipedValues, nameFrom, placeInRepository, statOf } from '../base/paths.ts';
import { partsOf, type Unit } from '../inventory/unit.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { CHART_FILE } from '../sources/helm/chart.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import type { RunConfig } from '../workspace/options.ts';
import { chartDigestOf } from './chart-digest.ts';
import type { RunFlags, RunRecord } from './result.ts';

/** Describes how a run was made, so that its result can be judged in another place and at a later time. */
export function runRecordOf(config: RunConfig, units: readonly Unit[]): RunRecord {
  const { paths, settings, load, cluster, against } = config;
  const nameOf = (path: string) => nameFrom(load.cwd, resolve(load.cwd, path));
  const flags = flagsOf(config, nameOf);
  const charts = chartsIn(units, config, flags);
  const folder = placeInRepository(load.cwd);
  const record: RunRecord = {
    ...(folder !== undefined && { folder }),
    paths: paths.map((path) => (path === STDIN_PATH ? path : nameOf(path))),
    ...(settings.exclude?.length && {
      exclude: { from: nameOf(settings.folder ?? '.'), patterns: settings.exclude },
    }),
    defaultNamespace: load.namespace,
    flags,
    ...(charts.length > 0 && { charts }),
    settings: '',
  };
  return withLazy(record, 'settings', () =>
    shortDigestOf([
      [cluster !== undefined, against !== undefined, settings.rules, settings.pools.length],
      settings.charts.map(({ path, values }) => [path, ...values].map((each) => basename(each))),
    ]),
  );
}

function flagsOf(
  { load, cluster, nodes, given }: RunConfig,
  nameOf: (path: string) => string,
): RunFlags {
  const { values, set, releaseName, namespace } = load.release;
  const files = values.filter((path) => !isPipedValues(path));
  const config = given.config && nameOf(given.config);
  return {
    ...(files.length > 0 && { values: files.map(nameOf) }),
    ...(files.length < values.length && { hasPipedValues: true }),
    ...(set.length > 0 && { set: unique(set.map(keysOf)).toSorted() }),
    ...(releaseName !== undefined && { releaseName }),
    ...(namespace !== undefined && { namespace }),
    ...(cluster?.context !== undefined && { context: cluster.context }),
    ...(nodes.length > 0 && { nodes: nodes.map(nameOf) }),
    // To name the settings that would be found anyway changes nothing.
    ...(config !== undefined && !/^seatrial\.ya?ml$/.test(config || '') && { config }),
    ...(given.kubeVersion !== undefined && { kubeVersion: given.kubeVersion }),
  };
}

/**
 * Names the keys of one `--set`. What follows a comma may be the rest of a secret that was not escaped,
 * so the later keys give only two characters of a digest.
 */
function keysOf(assignments: string): string {
  const [first = '', ...later] = assignments
    .replaceAll(/\\.|=\{[^}]*\}/g, (skipped) => (skipped.startsWith('=') ? '=' : ''))
    .split(',')
    .flatMap((each) => /^[^=]*(?==)/.exec(each) ?? []);
  return later.length > 0 ? `${first},#${shortDigestOf(later).slice(0, 2)}` : first;
}

function chartsIn(
  units: readonly Unit[],
  { load: { cwd, release, charts } }: RunConfig,
  { set, hasPipedValues }: RunFlags,
): NonNullable<RunRecord['charts']> {
  const rendered = units.flatMap(partsOf).filter((each) => each.rendering ?? each.declaredIn);
  return [...groupBy(rendered, ({ name }) => parseUnitName(name).path)].flatMap(([path, own]) => {
    const folder = resolve(cwd, path);
    if (!statOf(join(folder, CHART_FILE))) return [];
    if (!set && !hasPipedValues) return { path };
    const valuesFiles = [
      ...charts.flatMap((chart) => (chart.path === folder ? chart.values : [])),
      ...unique(own.flatMap(({ declaredIn }) => declaredIn?.[0] ?? [])).toSorted(),
      ...release.values.filter((each) => !isPipedValues(each)),
    ].map((each) => resolve(cwd, each));
    return { path, digest: chartDigestOf(folder, valuesFiles) };
  });
}
