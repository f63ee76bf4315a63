import { isAbsolute, posix } from 'node:path';
import { z } from 'zod';
import { groupBy, sum, unique } from '../base/collections.ts';
import { shortDigestOf } from '../base/digest.ts';
import { isVirtualFile } from '../base/source-file.ts';
import type { CheckResult, RunRecord } from '../check/result.ts';
import { withFilesRenamed, withOneContext } from '../check/run-flags.ts';
import { RULES } from '../rules/catalogue.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { parseUnitName } from '../sources/unit-name.ts';

/** What a run could see, in so far as it takes to tell a fix from a loss of sight. */
export const sightSchema = z.object({
  paths: z.array(z.string()).describe('The checked paths, from the top of their repository.'),
  repositories: z.array(z.string()),
  isAtHome: z
    .boolean()
    .optional()
    .describe(
      'Whether it checked just the repository that holds the history, under whatever name.',
    ),
  options: z.string().describe('A digest of the options and settings that decide what is found.'),
  optionsByRepository: z
    .record(z.string(), z.string())
    .optional()
    .describe('The same for each repository of a fleet, which has its own settings.'),
  isNarrowed: z
    .boolean()
    .optional()
    .describe('Whether it had an exclude, an environment or flags for charts.'),
  isUnknown: z.boolean().optional().describe('Whether a saved result did not say how it was made.'),
  setCharts: z
    .record(z.string(), z.int())
    .optional()
    .describe('The faults of the charts that were rendered with --set, by the digest of each.'),
  gaps: z.array(z.string()).describe('A digest of each problem, unseen input and unused rule.'),
  inputs: z
    .record(z.string(), z.object({ lacking: z.int(), seen: z.int(), failing: z.int() }))
    .describe(
      'For an input such as the image: the workloads without it, with it, and their faults.',
    ),
});

export type Sight = z.infer<typeof sightSchema>;

/** @param lastingNameOf Names a path so that it is the same from any working folder and in any checkout. */
export function sightOf(result: CheckResult, lastingNameOf: (path: string) => string): Sight {
  const { workloads, problems, unseen, rules, targetVersion, environment, runs = [] } = result;
  const holders = new Set(workloads.map(({ repository }) => repository));
  const recorded = new Set(runs.map(({ repository }) => repository));
  // The loose files beside a folder's clones come and go, and count only if they hold workloads.
  const parts = runs
    .filter(({ repository }) => repository === undefined || holders.has(repository))
    .map((run) => partOf(run, lastingNameOf));
  const byRepository = [...groupBy(parts, ({ repository }) => repository)].flatMap(
    ([repository, own]) =>
      repository === undefined
        ? []
        : [[repository, shortDigestOf(own.map(({ options }) => options))] as const],
  );
  const isNarrowed =
    environment !== undefined ||
    runs.some(({ exclude, flags }) => exclude ?? flags.values ?? flags.set ?? flags.hasPipedValues);
  const isUnknown = runs.length === 0 || [...holders].some((each) => !recorded.has(each));
  const setCharts = faultsByChartDigest(result);
  const gaps = [
    ...problems.map(({ location, message }) => ['problem', location?.file ?? message]),
    ...unseen.map(({ subject }) => ['unseen', subject]),
    ...(environment === undefined ? [] : [['environment', environment]]),
    ...RULES.filter(({ id }) => !(id in rules)).map(({ id }) => ['rule', id]),
    ...unique(workloads.flatMap(({ unchecked = [] }) => unchecked)).map((id) => ['partly', id]),
  ];
  const inputs = unique(workloads.flatMap((each) => each.unseen)).map((input) => {
    const seen = workloads.filter((each) => !each.unseen.includes(input));
    const failing = sum(seen.map((each) => each.failing.length));
    return [
      input,
      { lacking: workloads.length - seen.length, seen: seen.length, failing },
    ] as const;
  });
  return {
    paths: parts.flatMap(({ paths }) => paths),
    repositories: unique(workloads.flatMap((each) => each.repository ?? result.repository ?? [])),
    options: shortDigestOf([
      byRepository.length > 0 ? undefined : parts[0]?.options,
      targetVersion,
    ]),
    ...(byRepository.length > 0 && { optionsByRepository: Object.fromEntries(byRepository) }),
    ...(isNarrowed && { isNarrowed }),
    ...(isUnknown && { isUnknown }),
    ...(setCharts.length > 0 && { setCharts: Object.fromEntries(setCharts) }),
    gaps: unique(gaps.map(shortDigestOf)),
    inputs: Object.fromEntries(inputs),
  };
}

function faultsByChartDigest({ runs = [], workloads }: CheckResult): [string, number][] {
  const charts = runs.flatMap((run) => run.charts ?? []).filter(({ digest }) => digest);
  if (charts.length === 0) return [];
  const byPath = groupBy(workloads, ({ unit }) => parseUnitName(unit).path);
  return [...groupBy(charts, ({ digest = '' }) => digest)].map(([digest, alike]) => [
    digest,
    sum(alike.flatMap(({ path }) => byPath.get(path) ?? []).map(({ failing }) => failing.length)),
  ]);
}

function partOf(run: RunRecord, lastingNameOf: (path: string) => string) {
  const { repository, folder, paths, exclude, flags, settings } = run;
  const isAnchored = repository === undefined && folder !== undefined;
  const nameOf = (path: string) => {
    if (path === STDIN_PATH) return path;
    return isAnchored && !isAbsolute(path) ? posix.join(folder, path) : lastingNameOf(path);
  };
  // A pipeline may write its values to a temporary folder, which is another each time.
  const withoutFolder = (name: string) => (isVirtualFile(name) ? posix.basename(name) : name);
  const { values, nodes, config, ...others } = withFilesRenamed(withOneContext(flags), nameOf);
  const files = [values, nodes, config ? [config] : []].map((names) => names?.map(withoutFolder));
  return {
    repository,
    paths: paths.map(nameOf),
    options: [
      files,
      others,
      config === false,
      exclude?.patterns,
      settings,
      isAnchored ? '.' : (folder ?? '.'),
    ],
  };
}
