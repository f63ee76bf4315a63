import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { groupBy, unique, withLazy } from '../base/collections.ts';
import { shortDigestOf } from '../base/digest.ts';
import {
  boundaryOf,
  isInside,
  isPipedValues,
  nameFrom,
  placeInRepository,
  portableRelative,
  statOf,
} from '../base/paths.ts';
import { partsOf, type Unit } from '../inventory/unit.ts';
import { ignoringBadInput } from '../sources/best-effort.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { CHART_FILE } from '../sources/helm/chart.ts';
import { parseUnitName } from '../sources/unit-name.ts';
import { nearestSettings, type RunConfig } from '../workspace/options.ts';
import { chartDigestOf } from './chart-digest.ts';
import type { RunFlags, RunRecord } from './result.ts';

/** Describes how a run was made, so that its result can be judged in another place and at a later time. */
export function runRecordOf(config: RunConfig, units: readonly Unit[]): RunRecord {
  const { paths, settings, load, cluster, against } = config;
  const nameOf = (path: string) => nameFrom(load.cwd, resolve(load.cwd, path));
  const flags = flagsOf(config, units);
  const charts = chartsIn(units, config, flags);
  const folder = placeInRepository(load.cwd);
  const settingsFolder = settings.folder ?? load.cwd;
  const record: RunRecord = {
    ...(folder !== undefined && { folder }),
    paths: paths.map((path) => (path === STDIN_PATH ? path : nameOf(path))),
    ...(settings.exclude?.length && {
      exclude: {
        from: portableRelative(load.cwd, settingsFolder) || '.',
        patterns: settings.exclude,
      },
    }),
    defaultNamespace: load.namespace,
    flags,
    ...(charts.length > 0 && { charts }),
    settings: '',
  };
  return withLazy(record, 'settings', () =>
    shortDigestOf([
      [cluster !== undefined, against !== undefined, settings.rules, settings.pools.length],
      settings.charts.map(({ path, values }) =>
        // A chart at the top of its repository has the name of the checkout, which differs.
        [path, ...values].map((each) => basename(portableRelative(settingsFolder, each))),
      ),
    ]),
  );
}

function flagsOf({ load, cluster, nodes, given }: RunConfig, units: readonly Unit[]): RunFlags {
  const { set, releaseName, namespace } = load.release;
  const { values = [], paths = [] } = given;
  const nameOf = (path: string) => portableNameOf(path, load.cwd);
  const files = values.filter((path) => !isPipedValues(path));
  const config = given.config && nameOf(given.config);
  // To name the settings that would be found anyway changes nothing.
  const isConfigUsual =
    typeof given.config === 'string' &&
    resolve(load.cwd, given.config) === ignoringBadInput(() => nearestSettings(paths, load.cwd));
  const currentContext =
    cluster && cluster.context === undefined
      ? units.find((each) => each.context)?.context
      : undefined;
  return {
    ...(files.length > 0 && { values: files.map(nameOf) }),
    ...(files.length < values.length && { hasPipedValues: true }),
    ...(set.length > 0 && { set: unique(set.map(keysOf)).toSorted() }),
    ...(releaseName !== undefined && { releaseName }),
    ...(namespace !== undefined && { namespace }),
    ...(cluster?.context !== undefined && { context: cluster.context }),
    ...(currentContext !== undefined && { currentContext }),
    ...(nodes.length > 0 && { nodes: nodes.map(nameOf) }),
    ...(config !== undefined && !isConfigUsual && { config }),
    ...(given.kubeVersion !== undefined && { kubeVersion: given.kubeVersion }),
  };
}

/** Names the file of a flag so that the name is the same in any checkout, and tells nothing of the machine. */
function portableNameOf(given: string, cwd: string): string {
  const path = resolve(cwd, given);
  return isAbsolute(given) && !isInside(boundaryOf(cwd, cwd), path)
    ? `<${shortDigestOf(dirname(path))}>/${basename(path)}`
    : portableRelative(cwd, path) || '.';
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
