import { SEVERITIES, type Severity } from '../rules/rule.ts';
import type { CheckResult } from './result.ts';

export type FailOn = Severity | 'never';

export const EXIT = { passed: 0, failed: 1, badInput: 2 } as const;

/** The exit code of `seatrial check`: 2 for any problem, else 1 for a finding at or above `failOn`. */
export function exitCodeOf(
  { problems, findings }: Pick<CheckResult, 'problems' | 'findings'>,
  failOn: FailOn = 'error',
): 0 | 1 | 2 {
  if (problems.length > 0) return EXIT.badInput;
  const failing: readonly Severity[] =
    failOn === 'never' ? [] : SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1);
  return findings.some(({ severity }) => failing.includes(severity)) ? EXIT.failed : EXIT.passed;
}
