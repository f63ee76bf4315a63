import { count, list } from '../../base/words.ts';
import type { CheckResult, Finding } from '../../check/result.ts';
import type { CheckReport } from '../check-report.ts';
import { remarksOn, talliesOf } from '../summary.ts';
import { printable, Terminal } from '../terminal.ts';
import { unseenLines } from '../text/unseen.ts';

/** As `printable`, and without what UTF-8 or XML cannot hold: half a surrogate pair, or a noncharacter. */
export function plain(text: string): string {
  return printable(text).replaceAll(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

/** The counts and versions, in a few sentences. */
export function summaryOf(report: CheckReport): string {
  const { incomplete, baseline, ignored, versions } = remarksOn(report.result);
  const counts = list(talliesOf(report).map(({ text }) => text));
  const total = `${counts} in ${count(report.result.workloads.length, 'workload')}.`;
  return plain([incomplete, total, baseline, ignored, versions].filter(Boolean).join(' '));
}

/** The items that the text report lists under "Not seen", each on one line. */
export function unseenIn(result: CheckResult): string[] {
  const [, ...items] = unseenLines(result, new Terminal(Infinity));
  return items.map((item) => plain(item.replace(/^ +- /, '')));
}

export function fixCommandOf({ fix }: Finding): string | undefined {
  return fix && (fix === 'safe' ? 'seatrial fix' : 'seatrial fix --unsafe');
}
