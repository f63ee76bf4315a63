import { count } from '../base/words.ts';
import type { CheckResult, WorkloadResult } from '../check/result.ts';
import { SEVERITIES, type Severity } from '../rules/rule.ts';
import { describeNewOnly } from './changes.ts';
import type { CheckReport } from './check-report.ts';
import { describeCoverage } from './notes.ts';

export interface Tally {
  readonly severity: Severity;
  readonly isZero: boolean;
  /** The count in words, such as "2 errors". */
  readonly text: string;
}

/** Whether a workload has a tick for every operation that means anything for it. */
export function isClear({ verdicts }: WorkloadResult): boolean {
  return Object.values(verdicts).every(
    (verdict) => verdict === 'clear' || verdict === 'not-applicable',
  );
}

export function talliesOf({ result, hasAdvice }: CheckReport): Tally[] {
  return SEVERITIES.filter((severity) => hasAdvice || severity !== 'advice').map((severity) => {
    const { length } = result.findings.filter((finding) => finding.severity === severity);
    const text =
      severity === 'advice'
        ? count(length, 'piece of advice', 'pieces of advice')
        : count(length, severity);
    return { severity, isZero: length === 0, text };
  });
}

/** Returns the sentences that follow the counts in every format. Unneeded ones are falsy. */
export function summaryNotesOf(result: CheckResult) {
  const { problems, ignored, baseline, kubeVersion, targetVersion } = result;
  const fixed = baseline?.fixed.length ?? 0;
  return {
    newOnly: describeNewOnly(result),
    coverage: describeCoverage(result),
    versions: `Checked for Kubernetes ${kubeVersion}${kubeVersion === targetVersion ? '' : `, going to ${targetVersion}`}.`,
    baseline:
      baseline &&
      `The baseline sets aside ${baseline.known.length} more${fixed > 0 ? `, and ${fixed} that it lists ${fixed === 1 ? 'is' : 'are'} fixed` : ''}.`,
    ignored: ignored.length > 0 && `${count(ignored.length, 'finding')} ignored.`,
    incomplete:
      problems.length > 0 && `Incomplete: ${count(problems.length, 'problem')} with the input.`,
  };
}
