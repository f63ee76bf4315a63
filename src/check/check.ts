import { resolve } from 'node:path';
import { compareText, unique } from '../base/collections.ts';
import { nameFrom } from '../base/paths.ts';
import { InputError, type Problem, problemOf } from '../base/problem.ts';
import { type Location, locationOf } from '../base/source-file.ts';
import { Unseen } from '../base/unseen.ts';
import { list } from '../base/words.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { SNAPSHOT_API_VERSION } from '../inventory/snapshot.ts';
import { partsOf, type Unit } from '../inventory/unit.ts';
import { groupOf, isBuiltInGroup } from '../kube/objects/object.ts';
import { formatKubeVersion } from '../kube/versions/version.ts';
import { type CheckOptions, configOf, type RunConfig, settingsFor } from '../workspace/options.ts';
import {
  linksBesideClones,
  repositoriesIn,
  repositoryNameOf,
  sharedSettingsFor,
} from '../workspace/repositories.ts';
import { NO_SETTINGS } from '../workspace/settings/settings.ts';
import { analyse, type AnalysedUnit, type Analysis } from './analyse.ts';
import { coverageOf } from './coverage.ts';
import { findingsOf, referenceTo } from './findings.ts';
import { mergeFindings } from './merge-findings.ts';
import { mergeResults, NOTHING_CHECKED } from './merge.ts';
import { Owners } from './owners.ts';
import type { CheckResult, ReleaseOrigin, UnseenEntry } from './result.ts';
import { runRecordOf } from './run-record.ts';
import { rulesThatRan } from './run-rules.ts';
import { oneRowEach, workloadResultsOf } from './workload-results.ts';

const LINKS_BESIDE_CLONES = new Unseen(
  'left-out',
  'Symbolic links beside the clones, which are followed only if named',
);

/**
 * Checks each repository among the paths with its own settings, and merges the results.
 * @throws InputError
 */
export async function checkRepositories(
  options: CheckOptions,
  checkOne: (config: RunConfig) => Promise<CheckResult>,
): Promise<CheckResult> {
  const repositories = repositoriesIn(options);
  if (repositories.length < 2) return checkOne(configOf(options, await settingsFor(options)));
  const shared = await sharedSettingsFor(options);
  // Validate the options here, so that bad ones throw instead of being blamed on each repository.
  configOf(options, shared);
  const cwd = resolve(options.cwd ?? '.');
  const results: CheckResult[] = [];
  const failures: Problem[] = [];
  for (const paths of repositories.map((all) => all.filter((path) => !shared.isExcluded(path)))) {
    if (paths[0] === undefined) continue;
    try {
      const own = await settingsFor({ ...options, paths });
      results.push(
        await checkOne(configOf({ ...options, paths }, own === NO_SETTINGS ? shared : own)),
      );
    } catch (error) {
      // One repository's bad settings must not cost the others their report.
      failures.push({ location: { file: nameFrom(cwd, paths[0]) }, ...problemOf(error) });
    }
  }
  if (results.length + failures.length === 0) throw new InputError(NOTHING_CHECKED);
  const merged = mergeResults(results, { haveOwnPaths: false });
  const isValuesUnused = ({ code }: Problem) => code === 'no-chart-for-values';
  const areValuesUsed = results.some(({ problems }) => !problems.some(isValuesUnused));
  return {
    ...merged,
    problems: [
      ...failures,
      ...merged.problems.filter((each) => !(areValuesUsed && isValuesUnused(each))),
    ],
    unseen: [
      ...linksBesideClones(options)
        .filter((link) => !shared.isExcluded(link))
        .map((link) => entryOf(LINKS_BESIDE_CLONES.about(nameFrom(cwd, link)))),
      ...merged.unseen,
    ],
  };
}

export async function checkWith(config: RunConfig, toResult = resultOf): Promise<CheckResult> {
  if (config.against === undefined) return toResult(await analyse(config));
  const { checkAgainst } = await import('./changes/check-against.ts');
  return checkAgainst(config, config.against, toResult);
}

export function resultOf(analysis: Analysis): CheckResult {
  const { config, workspace, inspection } = analysis;
  const owners = new Owners(config);
  const units = analysis.units.map((unit) => unitResultOf(unit, owners, analysis));
  const findings = mergeFindings(units.map((unit) => unit.findings));
  const workloads = oneRowEach(units.flatMap((unit) => unit.rows));
  const unseen = sortedUnique([workspace, inspection, ...units].flatMap((each) => each.unseen));
  const problems = sortedUnique([workspace, inspection, ...units].flatMap((each) => each.problems));
  const wouldPass = problems.length === 0 && findings.every(({ severity }) => severity !== 'error');
  // Dockerfiles alone count as a check, unless workloads may lie in something that was unseen.
  const hasDockerfiles = inspection.matches.length > 0;
  const dockerfilesSuffice =
    hasDockerfiles &&
    [workspace, ...units].every((each) => each.unseen.every(({ code }) => code === 'not-deployed'));
  const isEmpty = workloads.length === 0 && !dockerfilesSuffice;
  const releases = releasesIn(workspace.units);
  return {
    version: 1,
    kubeVersion: formatKubeVersion(workspace.kubeVersion),
    targetVersion: formatKubeVersion(workspace.targetVersion),
    repository: repositoryNameOf(config),
    ...(config.environment !== undefined && { environment: config.environment }),
    runs: [runRecordOf(config, workspace.units)],
    rules: rulesThatRan(config),
    findings,
    workloads,
    coverage: coverageOf(analysis),
    ...(releases.length > 0 && { releases }),
    images: inspection.matches,
    problems: isEmpty && wouldPass ? [nothingChecked(unseen, hasDockerfiles)] : problems,
    unseen: unseen.map(entryOf),
    ignored: sortedUnique(units.flatMap((unit) => unit.ignored)),
  };
}

function releasesIn(units: readonly Unit[]): ReleaseOrigin[] {
  return units
    .flatMap(partsOf)
    .flatMap(({ name, declaredIn, unknownValues }) =>
      declaredIn ? { unit: name, declaredIn, ...(unknownValues && { lacksValues: true }) } : [],
    )
    .toSorted((a, b) => compareText(a.unit, b.unit));
}

function unitResultOf(unit: AnalysedUnit, owners: Owners, { config, workspace }: Analysis) {
  const { inventory, findings, accepted, problems } = unit;
  return {
    findings: findingsOf(findings, inventory, owners),
    rows: workloadResultsOf(unit, owners, workspace.targetVersion),
    problems,
    unseen: [
      ...inventory.unseen,
      ...(config.versions.target === undefined ? [] : addOnApisIn(inventory)),
    ],
    ignored: accepted.map(({ rule, report, reason }) => ({
      rule: rule.id,
      object: referenceTo(report.object),
      location: locationOf(report.marks[0].at.locate()),
      reason,
    })),
  };
}

const ADD_ON_APIS = new Unseen(
  'not-understood',
  'The API versions of add-ons, which their own releases remove, were not checked',
);

function addOnApisIn({ objects }: Inventory): Unseen[] {
  const custom = objects.filter(
    ({ group }) => !isBuiltInGroup(group) && group !== groupOf(SNAPSHOT_API_VERSION),
  );
  return unique(custom.map(({ apiVersion }) => apiVersion)).map((version) =>
    ADD_ON_APIS.about(version),
  );
}

/** Sorts by file and drops repeats: renders finish in any order, and overlays repeat their base. */
function sortedUnique<Item extends { readonly location?: Location }>(
  items: readonly Item[],
): Item[] {
  const distinct = new Map(items.map((item) => [JSON.stringify(item), item]));
  return [...distinct.values()].toSorted((a, b) =>
    compareText(a.location?.file ?? '', b.location?.file ?? ''),
  );
}

function entryOf({ reason, subject, location }: Unseen): UnseenEntry {
  return { reason, subject, ...(location && { location }) };
}

function nothingChecked(unseen: readonly Unseen[], hasDockerfiles: boolean): Problem {
  // Name unfollowed releases first, since in a GitOps repository they hold the workloads.
  const releases = unseen.filter(({ code }) => code === 'release-not-followed');
  const subjects = unique([...releases, ...unseen].map(({ subject }) => subject));
  return {
    code: 'nothing-checked',
    message: `${hasDockerfiles ? 'No workloads were found, so only Dockerfiles were checked.' : NOTHING_CHECKED} ${
      subjects.length > 0
        ? `Not looked into: ${list(subjects)}. ${releases.length > 0 ? 'What lies elsewhere needs --allow-remote or --source. Or render' : 'Render'} them, and pipe the result to \`seatrial check -\`.`
        : 'Give a path that holds manifests, a Helm chart or a kustomization.'
    }`,
  };
}
