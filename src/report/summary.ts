import { count } from '../base/words.ts';
import type { CheckResult, WorkloadResult } from '../check/result.ts';
import { OPERATIONS, SEVERITIES, type Severity } from '../rules/rule.ts';
import type { CheckReport } from './check-report.ts';

export interface Tally {
  readonly severity: Severity;
  readonly isZero: boolean;
  /** The count in words, such as "2 errors". */
  readonly text: string;
}

export function isClear({ verdicts }: WorkloadResult): boolean {
  return OPERATIONS.every((operation) => verdicts[operation] === 'clear');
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
export function summaryNotesOf({
  problems,
  ignored,
  baseline,
  kubeVersion,
  targetVersion,
}: CheckResult) {
  const fixed = baseline?.fixed.length ?? 0;
  return {
    versions: `Checked for Kubernetes ${kubeVersion}${kubeVersion === targetVersion ? '' : `, going to ${targetVersion}`}.`,
    baseline:
      baseline &&
      `The baseline sets aside ${baseline.known.length} more${fixed > 0 ? `, and ${fixed} that it lists ${fixed === 1 ? 'is' : 'are'} fixed` : ''}.`,
    ignored: ignored.length > 0 && `${count(ignored.length, 'finding')} ignored.`,
    incomplete:
      problems.length > 0 && `Incomplete: ${count(problems.length, 'problem')} with the input.`,
  };
}
