import { sum } from '../base/collections.ts';
import type { Analysis } from '../check/analyse.ts';
import { checkRepositories, checkWith, resultOf } from '../check/check.ts';
import type { CheckResult, Finding } from '../check/result.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import type { CheckOptions, RunConfig } from '../workspace/options.ts';
import type { FixTrial } from './confirm.ts';

const isAdvice: FixTrial['isJudged'] = ({ severity }) => severity === 'advice';
const WITHOUT_ADVICE: FixTrial = { isJudged: (finding) => !isAdvice(finding), withAdvice: false };

/** The runs of `fix` that confirm what a report shows. Without --advice, the promise is of a run without it. */
const TRIALS = {
  none: [],
  'no-advice': [WITHOUT_ADVICE],
  'advice-apart': [WITHOUT_ADVICE, { isJudged: isAdvice, withAdvice: true }],
  all: [{ isJudged: () => true, withAdvice: true }],
} satisfies Record<string, readonly FixTrial[]>;

export type ShownFixes = keyof typeof TRIALS;

/** How much the trials of one check may take on, over all its repositories. It has no clock, so that results repeat. */
const TRIAL_BUDGET = { findings: 200, objects: 2000, releases: 50 };

type TrialBudget = typeof TRIAL_BUDGET;

/**
 * Finds what will fail in a deploy, drain, restart, upgrade or peak. It changes nothing. Input that
 * cannot be read is listed in the result's `problems`; only bad options or settings make it throw.
 *
 * @throws InputError
 * @example
 * const { findings } = await check({ paths: ['k8s'], targetVersion: '1.34' });
 * const errors = findings.filter(({ severity }) => severity === 'error');
 */
export function check(options: CheckOptions = {}): Promise<CheckResult> {
  return checkAndConfirm(options, 'advice-apart');
}

/** @throws InputError */
export function checkAndConfirm(options: CheckOptions, shown: ShownFixes): Promise<CheckResult> {
  const budgetLeft = { ...TRIAL_BUDGET };
  return checkRepositories(options, (config) => {
    // `fix` reads neither of these, so it could not be given the same input.
    const isRepeatable = !config.cluster && !config.paths.includes(STDIN_PATH);
    const trials = isRepeatable && options.confirmFixes !== false ? TRIALS[shown] : [];
    return trials.length > 0 ? checkWithTrials(config, trials, budgetLeft) : checkWith(config);
  });
}

async function checkWithTrials(
  given: RunConfig,
  trials: readonly FixTrial[],
  budgetLeft: TrialBudget,
): Promise<CheckResult> {
  // A comparison loads two versions, and knows more of each than `fix` does, so nothing of it is shared.
  const isShared = given.against === undefined;
  const config = isShared ? { ...given, load: { ...given.load, renders: new Map() } } : given;
  let analysis: Analysis | undefined;
  const result = await checkWith(config, (made) => resultOf((analysis = made)));
  const size = sizeOf(result, analysis);
  if (size.objects > budgetLeft.objects || size.releases > budgetLeft.releases) return result;

  let findings: readonly Finding[] = result.findings;
  for (const trial of trials) {
    const fixable = result.findings.filter(
      (each) => each.fix && (trial.withAdvice || !isAdvice(each)),
    );
    const work = sum(fixable.map(({ units }) => units.length));
    if (!fixable.some(trial.isJudged) || work > budgetLeft.findings) continue;
    budgetLeft.findings -= work;
    const { withConfirmedFixes } = await import('./confirm.ts');
    const shared = isShared ? analysis : undefined;
    try {
      findings = await withConfirmedFixes(findings, trial, config, shared);
    } catch (error) {
      // A check must not fail for the sake of a promise. It makes none, and `fix --diff` shows the error.
      if (process.env['SEATRIAL_DEBUG']) throw error;
    }
  }
  if (findings === result.findings) return result;
  budgetLeft.objects -= size.objects;
  budgetLeft.releases -= size.releases;
  return { ...result, findings };
}

/** A trial also renders what the check has left out, since an edit may reach it. */
function sizeOf({ coverage, newOnly }: CheckResult, analysis: Analysis | undefined) {
  const { objects = 0, releases = 0 } = analysis?.workspace.leftOut ?? {};
  return {
    objects: objects + sum(analysis?.units.map(({ inventory }) => inventory.objects.length) ?? []),
    releases: releases + (coverage?.releases.total ?? 0) + (newOnly?.untouched ?? 0),
  };
}
