import { count, list } from '../../base/words.ts';
import type { CheckResult } from '../../check/result.ts';
import type { CheckReport } from '../check-report.ts';
import { summaryNotesOf, talliesOf } from '../summary.ts';
import { printable, Terminal } from '../terminal.ts';
import { describeByDesign, describeUnseen } from '../text/unseen.ts';

/** Like `printable`, but also replaces the code points that UTF-8 or XML cannot hold. */
export function encodable(text: string): string {
  return printable(text).replaceAll(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

/** The counts, the coverage and the versions, in a few sentences. */
export function summaryOf(report: CheckReport): string {
  const { incomplete, newOnly, coverage, baseline, ignored, versions } = summaryNotesOf(
    report.result,
  );
  const counts = list(talliesOf(report).map(({ text }) => text));
  const total = `${counts} in ${count(report.result.workloads.length, 'workload')}.`;
  return encodable(
    [incomplete, total, newOnly, coverage, baseline, ignored, versions].filter(Boolean).join(' '),
  );
}

/** The items that the text report lists under "Not seen", each on one line. */
export function unseenLinesOf(result: CheckResult): string[] {
  return describeUnseen(result).flatMap(onOneLine);
}

/** The items that the text report lists under "Without a finding", each on one line. */
export function byDesignLinesOf(result: CheckResult): string[] {
  return describeByDesign(result).flatMap(onOneLine);
}

function onOneLine(text: string): string[] {
  return new Terminal(Infinity).wrap(text).map(encodable);
}
