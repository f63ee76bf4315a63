import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import minVersion from 'semver/ranges/min-version.js';
import validRange from 'semver/ranges/valid.js';
import { isInside, isReallyInside, statOf } from '../../base/paths.ts';
import { InputError, isOutOfSpace, reasonOf } from '../../base/problem.ts';
import { writeDraft } from '../../base/temporary-folder.ts';
import type { LoadContext } from '../context.ts';
import { isInRange } from '../repositories/versions.ts';
import { type AbsentDependency, archiveOf, type ChartTree } from './chart-tree.ts';
import { CHART_FILE, chartAt, vendoredIn } from './chart.ts';
import { unsafePathsIn } from './unsafe-paths.ts';

/** The object that the stand-in for an absent dependency renders, showing that values enable it. */
export const STAND_IN = { apiVersion: 'seatrial.dev/v1', kind: 'AbsentDependency' };

/** Copies a chart to a temporary folder and adds its dependencies. The original is never touched. */
export function copyChart(tree: ChartTree, target: string, context: LoadContext): void {
  try {
    copyTree(tree, target, context);
  } catch (error) {
    if (isOutOfSpace(error)) throw error;
    const location = { file: context.nameOf(tree.chart.folder) };
    throw new InputError(
      `Cannot copy this chart in order to render it: ${reasonOf(error)}.`,
      location,
    );
  }
}

function copyTree(
  { chart, vendored, borrowed, absent, inPlaceOf }: ChartTree,
  target: string,
  context: LoadContext,
  top = chart.folder,
): void {
  const { paths, schemas, skipped } = unsafePathsIn(chart.folder, context, top);
  const leftOut = new Set([
    ...vendored.map((each) => each.chart.folder),
    ...paths,
    ...schemas,
    ...skipped,
  ]);
  cpSync(chart.folder, target, {
    recursive: true,
    dereference: true,
    filter: (path) => !leftOut.has(path) && statOf(path) !== undefined,
  });
  const isOwn = (path: string) =>
    isInside(join(chart.folder, 'templates'), path) || path === join(chart.folder, 'values.yaml');
  for (const [path, text] of context.draftsAmong(isOwn))
    writeDraft(join(target, relative(chart.folder, path)), text);
  if (inPlaceOf !== undefined) claimVersion(join(target, CHART_FILE), lowestIn(inPlaceOf));
  // Vendored sub-charts keep their folder names, since .helmignore may refer to them.
  for (const subtree of vendored)
    copyTree(subtree, join(target, 'charts', basename(subtree.chart.folder)), context, top);
  for (const [index, subtree] of borrowed.entries())
    copyTree(subtree, join(target, 'charts', `borrowed-${index}`), context);
  for (const [index, dependency] of absent.entries()) {
    writeStandIn(dependency, join(target, 'charts', `stand-in-${index}`));
  }
}

/** Copies a dependency's archive into an exported commit, if the chart there needs that version. */
export function copyArchiveIfNeeded(
  archive: string,
  folder: string,
  tree: string,
  context: LoadContext,
): void {
  const chart = chartAt(folder, context);
  const isWanted = chart?.dependencies.some(
    ({ name, range }) =>
      archiveOf([archive], name) &&
      !archiveOf(vendoredIn(chart), name) &&
      isInRange(basename(archive, '.tgz').slice(name.length + 1), range),
  );
  const charts = join(folder, 'charts');
  // A symbolic link in the commit could lead the copy out of our tree.
  if (!isWanted || !isReallyInside(tree, statOf(charts) ? charts : folder)) return;
  cpSync(archive, join(charts, basename(archive)), { dereference: true });
}

function lowestIn(range: string): string {
  return (
    minVersion(validRange(range.replaceAll(',', ' '), { loose: true }) ?? '*')?.version ?? '0.0.0'
  );
}

/** helm gives a sub-chart its alias and its condition only if its version is in the parent's range. */
function claimVersion(chartFile: string, version: string): void {
  const text = readFileSync(chartFile, 'utf8');
  writeDraft(chartFile, text.replace(/^version:.*/m, `version: ${version}`));
}

function writeStandIn({ name, range, otherVersion }: AbsentDependency, folder: string): void {
  const version = lowestIn(range);
  mkdirSync(join(folder, 'templates'), { recursive: true });
  writeFileSync(join(folder, CHART_FILE), JSON.stringify({ apiVersion: 'v2', name, version }));
  const values = otherVersion && join(otherVersion.folder, 'values.yaml');
  if (values && statOf(values)?.isFile() && isReallyInside(otherVersion.folder, values))
    writeFileSync(join(folder, 'values.yaml'), readFileSync(values));
  writeFileSync(
    join(folder, 'templates', 'absent.yaml'),
    `apiVersion: ${STAND_IN.apiVersion}\nkind: ${STAND_IN.kind}\nmetadata:\n  name: {{ .Chart.Name | quote }}\n`,
  );
}

/**
 * `helm template` claims every API version that it was compiled with, and has no flag to take one
 * away. In our copy of a chart, this makes each check for one that the cluster lacks come out false.
 * @returns Whether there was any such check.
 */
export function denyApis(chartCopy: string, apis: readonly string[]): boolean {
  return rewriteTemplates(chartCopy, (template) =>
    template.replaceAll(
      /(APIVersions\.Has\s+["`])([^"`]+)/g,
      (check, start: string, api: string) =>
        apis.includes(api) ? `${start}unserved.${api}` : check,
    ),
  );
}

/** @returns Whether any template of our copy of a chart has changed. */
export function rewriteTemplates(chartCopy: string, rewrite: (text: string) => string): boolean {
  let changed = false;
  for (const name of readdirSync(chartCopy, { recursive: true, encoding: 'utf8' })) {
    const path = join(chartCopy, name);
    if (!/(^|[\\/])templates[\\/]/.test(name) || !statOf(path)?.isFile()) continue;
    const before = readFileSync(path, 'utf8');
    const after = rewrite(before);
    if (after !== before) writeFileSync(path, after);
    changed ||= after !== before;
  }
  return changed;
}
