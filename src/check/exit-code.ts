import { SEVERITIES, type Severity } from '../rules/rule.ts';
import type { CheckResult } from './result.ts';

export type FailOn = Severity | 'never';

export const EXIT = { passed: 0, failed: 1, badInput: 2 } as const;

/** The exit code of `seatrial check`: 2 for any problem, else 1 for a finding at or above `failOn`, or with `failOnUnseen` for any verdict of `unseen`. */
export function exitCodeOf(
  {
    problems,
    findings,
    workloads = [],
  }: Pick<CheckResult, 'problems' | 'findings'> & Partial<Pick<CheckResult, 'workloads'>>,
  failOn: FailOn = 'error',
  { failOnUnseen = false }: { readonly failOnUnseen?: boolean } = {},
): 0 | 1 | 2 {
  if (problems.length > 0) return EXIT.badInput;
  if (failOnUnseen && workloads.some(({ verdicts }) => Object.values(verdicts).includes('unseen')))
    return EXIT.failed;
  const failing: readonly Severity[] =
    failOn === 'never' ? [] : SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1);
  return findings.some(({ severity }) => failing.includes(severity)) ? EXIT.failed : EXIT.passed;
}
