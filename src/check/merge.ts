import { isAbsolute } from 'node:path';
import { compareText, sum, unique } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import type { Location } from '../base/source-file.ts';
import { environmentOf } from '../sources/environment-name.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { totalCoverage } from './coverage.ts';
import { inOrder } from './merge-findings.ts';
import type { CheckResult, Finding, Occurrence } from './result.ts';
import { withFilesRenamed } from './run-flags.ts';

export const NOTHING_CHECKED = 'No workloads were found, so nothing was checked.';

/**
 * Merges the results of several repositories into one.
 * @param haveOwnPaths Whether paths are relative to each repository, and so get its name in front.
 * Default: true.
 */
export function mergeResults(
  results: readonly CheckResult[],
  { haveOwnPaths = true } = {},
): CheckResult {
  const rules = Object.fromEntries(results.flatMap((each) => Object.entries(each.rules)));
  const isEmpty = ({ code }: Problem) => code === 'nothing-checked';
  const hasAny = results.some(({ problems }) => !problems.some(isEmpty));
  const parts = results.map((result) => {
    const { repository } = result;
    const part =
      haveOwnPaths && repository !== undefined ? underFolder(result, repository) : result;
    const tag = <Item extends { readonly repository?: string }>(item: Item) => ({
      ...item,
      repository: item.repository ?? repository,
    });
    const unchecked = Object.keys(rules).filter((rule) => !(rule in result.rules));
    // Among several repositories, one that deploys nothing is reported as unseen, not as a problem.
    const empty = hasAny ? part.problems.filter(isEmpty) : [];
    return {
      ...part,
      runs: part.runs?.map(tag) ?? [],
      findings: part.findings.map(tag),
      changes: part.changes?.map(tag) ?? [],
      worse: part.newOnly?.worse.map(tag) ?? [],
      known: part.baseline?.known.map(tag) ?? [],
      workloads: part.workloads
        .map(tag)
        .map((each) =>
          unchecked.length > 0
            ? { ...each, unchecked: [...(each.unchecked ?? []), ...unchecked] }
            : each,
        ),
      problems: part.problems.filter((each) => !empty.includes(each)),
      unseen: [
        ...part.unseen,
        ...empty.map(() => ({
          reason: 'Repositories in which no workload was found',
          subject: repository ?? '',
        })),
      ],
    };
  });
  const coverage = totalCoverage(results.map((result) => result.coverage));
  const runs = parts.flatMap((part) => part.runs);
  const unconfirmed = parts.flatMap(({ baseline }) => baseline?.unconfirmed ?? []);
  const releases = parts.flatMap((part) => part.releases ?? []);
  const environments = unique(results.flatMap(({ environment }) => environment ?? []));
  const compared = results.flatMap(({ newOnly }) => newOnly ?? []);
  const versions = (pick: (result: CheckResult) => string) =>
    unique(results.map(pick)).toSorted(compareText).join(', ');
  return {
    version: 1,
    kubeVersion: versions(({ kubeVersion }) => kubeVersion),
    targetVersion: versions(({ targetVersion }) => targetVersion),
    ...(environments.length > 0 && { environment: environments.toSorted(compareText).join(', ') }),
    ...(runs.length > 0 && { runs }),
    rules,
    findings: inOrder(parts.flatMap(({ findings }) => findings)),
    workloads: parts.flatMap(({ workloads }) => workloads),
    ...(coverage && { coverage }),
    ...(releases.length > 0 && { releases }),
    images: parts.flatMap(({ images }) => images),
    problems: parts.flatMap(({ problems }) => problems),
    unseen: parts.flatMap(({ unseen }) => unseen),
    ignored: parts.flatMap(({ ignored }) => ignored),
    ...(results.some(({ changes }) => changes) && {
      changes: parts.flatMap(({ changes }) => changes),
    }),
    ...(compared.length > 0 && {
      newOnly: {
        against: unique(compared.map(({ against }) => against)).join(', '),
        known: sum(compared.map(({ known }) => known)),
        untouched: sum(compared.map(({ untouched }) => untouched)),
        worse: parts.flatMap(({ worse }) => worse),
      },
    }),
    ...(results.some(({ baseline }) => baseline) && {
      baseline: {
        known: inOrder(parts.flatMap(({ known }) => known)),
        fixed: parts.flatMap(({ baseline }) => baseline?.fixed ?? []),
        ...(unconfirmed.length > 0 && { unconfirmed }),
      },
    }),
  };
}

function underFolder(result: CheckResult, folder: string): CheckResult {
  const path = (name: string) => {
    if (isAbsolute(name)) return name;
    return name === '.' ? folder : `${folder}/${name}`;
  };
  const moved = <Item extends { readonly location?: Location }>(item: Item): Item =>
    item.location
      ? { ...item, location: { ...item.location, file: path(item.location.file) } }
      : item;
  const occurrence = (each: Occurrence) => ({
    ...each,
    ...(each.related && { related: each.related.map(moved) }),
    units: each.units.map(path),
  });
  const finding = (each: Finding) => ({
    ...moved(each),
    related: each.related.map(moved),
    units: each.units.map(path),
    ...(each.occurrences && { occurrences: each.occurrences.map(occurrence) }),
  });
  const inUnit = <Item extends { readonly unit: string }>(item: Item) => ({
    ...item,
    unit: path(item.unit),
  });
  const { baseline, changes, newOnly } = result;
  return {
    ...result,
    runs: result.runs?.map(({ folder: madeIn = '.', exclude, charts, ...run }) => ({
      ...run,
      // The repository's name stands for its top.
      ...(madeIn !== '.' && { folder: madeIn }),
      paths: run.paths.map((each) => (each === STDIN_PATH ? each : path(each))),
      flags: withFilesRenamed(run.flags, path),
      ...(exclude && { exclude: { ...exclude, from: path(exclude.from) } }),
      ...(charts && { charts: charts.map((each) => ({ ...each, path: path(each.path) })) }),
    })),
    findings: result.findings.map(finding),
    workloads: result.workloads.map((each) => ({
      ...each,
      unit: path(each.unit),
      // A unit that nothing deploys is an environment of its own, which is named after its path.
      ...(each.environment !== undefined &&
        !each.isEnvironmentDeclared && {
          environment: environmentOf({ name: path(each.unit) }),
        }),
    })),
    releases: result.releases?.map((each) => ({
      ...inUnit(each),
      declaredIn: each.declaredIn.map(path),
    })),
    images: result.images.map((each) => ({ ...each, dockerfile: path(each.dockerfile) })),
    problems: result.problems.map((each) =>
      each.location ? moved(each) : { ...each, location: { file: folder } },
    ),
    unseen: result.unseen.map(moved),
    ignored: result.ignored.map(moved),
    ...(changes && { changes: changes.map(inUnit) }),
    ...(newOnly && { newOnly: { ...newOnly, worse: newOnly.worse.map(inUnit) } }),
    ...(baseline && {
      baseline: {
        known: baseline.known.map(finding),
        fixed: baseline.fixed.map((each) => ({ ...each, file: path(each.file) })),
        unconfirmed: baseline.unconfirmed?.map((each) => ({ ...each, file: path(each.file) })),
      },
    }),
  };
}
