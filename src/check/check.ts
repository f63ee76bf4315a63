import { resolve } from 'node:path';
import { compareText, unique } from '../base/collections.ts';
import { nameFrom } from '../base/paths.ts';
import { InputError, type Problem, problemOf } from '../base/problem.ts';
import { type Location, locationOf } from '../base/source-file.ts';
import { Unseen } from '../base/unseen.ts';
import { list } from '../base/words.ts';
import { formatKubeVersion } from '../kube/versions/version.ts';
import { type CheckOptions, configOf, type RunConfig, settingsFor } from '../workspace/options.ts';
import {
  linksBesideClones,
  repositoriesIn,
  repositoryNameOf,
  sharedSettingsFor,
} from '../workspace/repositories.ts';
import { NO_SETTINGS } from '../workspace/settings/settings.ts';
import { analyse, type AnalysedUnit, type Analysis } from './examine.ts';
import { findingsOf, mergeFindings, referenceTo } from './findings.ts';
import { mergeResults, NOTHING_CHECKED } from './merge.ts';
import { Owners } from './owners.ts';
import type { CheckResult, UnseenEntry } from './result.ts';
import { rulesThatRan } from './run-rules.ts';
import { verdictsOf } from './verdicts.ts';

const LINKS_BESIDE_CLONES = new Unseen(
  'left-out',
  'Symbolic links beside the clones, which are followed only if named',
);

/**
 * Finds what will fail in a deploy, drain, restart, upgrade or peak. It changes nothing. Input that
 * cannot be read is listed in the result's `problems`; only bad options or settings make it throw.
 *
 * @throws InputError
 * @example
 * const { findings } = await check({ paths: ['k8s'], targetVersion: '1.34' });
 * const errors = findings.filter(({ severity }) => severity === 'error');
 */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  const repositories = repositoriesIn(options);
  if (repositories.length < 2) return checkWith(configOf(options, await settingsFor(options)));
  const shared = await sharedSettingsFor(options);
  // Bad options are the caller's, and no repository's.
  configOf(options, shared);
  const cwd = resolve(options.cwd ?? '.');
  const results: CheckResult[] = [];
  const failures: Problem[] = [];
  for (const paths of repositories.map((all) => all.filter((path) => !shared.isExcluded(path)))) {
    if (paths[0] === undefined) continue;
    try {
      const own = await settingsFor({ ...options, paths });
      results.push(
        await checkWith(configOf({ ...options, paths }, own === NO_SETTINGS ? shared : own)),
      );
    } catch (error) {
      // One team's slip must not cost the others their report.
      failures.push({ location: { file: nameFrom(cwd, paths[0]) }, ...problemOf(error) });
    }
  }
  if (results.length + failures.length === 0) throw new InputError(NOTHING_CHECKED);
  const merged = mergeResults(results, { haveOwnPaths: false });
  const isIdle = ({ code }: Problem) => code === 'no-chart-for-values';
  const isUsed = results.some(({ problems }) => !problems.some(isIdle));
  return {
    ...merged,
    problems: [...failures, ...merged.problems.filter((each) => !(isUsed && isIdle(each)))],
    unseen: [
      ...linksBesideClones(options)
        .filter((link) => !shared.isExcluded(link))
        .map((link) => entryOf(LINKS_BESIDE_CLONES.about(nameFrom(cwd, link)))),
      ...merged.unseen,
    ],
  };
}

export async function checkWith(plan: RunConfig): Promise<CheckResult> {
  return resultOf(await analyse(plan));
}

export function resultOf({
  config: plan,
  workspace: loaded,
  inspection,
  units: judged,
}: Analysis): CheckResult {
  const owners = new Owners(plan);
  const units = judged.map((unit) => outcomeOf(unit, owners));
  const findings = mergeFindings(units.map((unit) => unit.findings));
  const workloads = units.flatMap((unit) => unit.workloads);
  const unseen = tidy([loaded, inspection, ...units].flatMap((each) => each.unseen));
  const problems = tidy([loaded, inspection, ...units].flatMap((each) => each.problems));
  const wouldPass = problems.length === 0 && findings.every(({ severity }) => severity !== 'error');
  // Dockerfiles are enough to check, unless the workloads lie in something that we passed over.
  const areAllThereIs =
    inspection.matches.length > 0 && [loaded, ...units].every((each) => each.unseen.length === 0);
  const isEmpty = workloads.length === 0 && !areAllThereIs;
  return {
    version: 1,
    kubeVersion: formatKubeVersion(loaded.kubeVersion),
    targetVersion: formatKubeVersion(loaded.targetVersion),
    repository: repositoryNameOf(plan),
    rules: rulesThatRan(plan),
    findings,
    workloads,
    images: inspection.matches,
    problems: isEmpty && wouldPass ? [nothingChecked(unseen)] : problems,
    unseen: unseen.map(entryOf),
    ignored: tidy(units.flatMap((unit) => unit.ignored)),
  };
}

function outcomeOf(unit: AnalysedUnit, owners: Owners) {
  const { inventory, findings: standing, accepted, problems } = unit;
  return {
    findings: findingsOf(standing, inventory, owners),
    workloads: verdictsOf(unit, owners),
    problems,
    unseen: inventory.unseen,
    ignored: accepted.map(({ rule, report, reason }) => ({
      rule: rule.id,
      object: referenceTo(report.object),
      location: locationOf(report.marks[0].at.locate()),
      reason,
    })),
  };
}

/** Renders finish in any order, and overlays repeat what their base has. */
function tidy<Item extends { readonly location?: Location }>(items: readonly Item[]): Item[] {
  const distinct = new Map(items.map((item) => [JSON.stringify(item), item]));
  return [...distinct.values()].toSorted((a, b) =>
    compareText(a.location?.file ?? '', b.location?.file ?? ''),
  );
}

function entryOf({ reason, subject, location }: Unseen): UnseenEntry {
  return { reason, subject, ...(location && { location }) };
}

function nothingChecked(unseen: readonly Unseen[]): Problem {
  // In a GitOps repository these are where the workloads are, and all else is beside the point.
  const releases = unseen.filter(({ code }) => code === 'release-not-followed');
  const subjects = unique([...releases, ...unseen].map(({ subject }) => subject));
  return {
    code: 'nothing-checked',
    message: `${NOTHING_CHECKED} ${
      subjects.length > 0
        ? `Not looked into: ${list(subjects)}. Render them, and pipe the result to \`seatrial check -\`.`
        : 'Give a path that holds manifests, a Helm chart or a kustomization.'
    }`,
  };
}
