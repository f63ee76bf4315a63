import { SEVERITIES, type Severity } from '../rules/rule.ts';
import type { CheckResult, WorseVerdict } from './result.ts';

export type FailOn = Severity | 'never';

export const EXIT = { passed: 0, failed: 1, badInput: 2 } as const;

/**
 * The exit code of `seatrial check`: 2 for any problem, else 1 for a finding at or above `failOn`, or with
 * `failOnUnseen` for any verdict of `unseen`. In a result of `newOnly`, only a new `unseen` counts, and a
 * verdict that falls to `down` or `at-risk` with no finding counts as a warning.
 */
export function exitCodeOf(
  {
    problems,
    findings,
    workloads = [],
    newOnly,
  }: Pick<CheckResult, 'problems' | 'findings' | 'newOnly'> &
    Partial<Pick<CheckResult, 'workloads'>>,
  failOn: FailOn = 'error',
  { failOnUnseen = false }: { readonly failOnUnseen?: boolean } = {},
): 0 | 1 | 2 {
  if (problems.length > 0) return EXIT.badInput;
  const hasUnseen = () =>
    newOnly
      ? newOnly.worse.some(({ to }) => to === 'unseen')
      : workloads.some(({ verdicts }) => Object.values(verdicts).includes('unseen'));
  if (failOnUnseen && hasUnseen()) return EXIT.failed;
  const failing: readonly Severity[] =
    failOn === 'never' ? [] : SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1);
  if (failing.includes('warning') && newOnly?.worse.some(countsAsWarning)) return EXIT.failed;
  return findings.some(({ severity }) => failing.includes(severity)) ? EXIT.failed : EXIT.passed;
}

/** A new workload that is down by design has lost nothing, and a finding has a severity of its own. */
export function countsAsWarning({ from, to, hasFinding }: WorseVerdict): boolean {
  return from !== undefined && to !== 'unseen' && !hasFinding;
}
