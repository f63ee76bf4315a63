import { count, list } from '../base/words.ts';
import type { BaselineComparison, BaselineEntry } from '../check/result.ts';
import { nameOf } from '../rules/wording.ts';
import { describeChanges, describeWorse } from './changes.ts';
import type { CheckReport } from './check-report.ts';
import { fixableNotesOf } from './fixable.ts';
import { summaryNotesOf, talliesOf } from './summary.ts';
import { paragraphs, type Terminal } from './terminal.ts';
import { adoptionLines } from './text/adoption.ts';
import { SEVERITY_STYLES } from './text/finding.ts';
import { findingBlocks } from './text/findings.ts';
import { imageLines } from './text/images.ts';
import { tableLines } from './text/table.ts';
import { trendLines } from './text/trend.ts';
import { describeByDesign, describeUnseen } from './text/unseen.ts';

const MOST_RULES_IN_FULL = 5;

/** Formats the findings, the table of verdicts, what was not seen, and then the counts. */
export function formatText(report: CheckReport, terminal: Terminal): string {
  const { result, adoption, history } = report;
  const isBrief = adoption.length > MOST_RULES_IN_FULL;
  const adopted = adoption.map((each) => adoptionLines(each, history, isBrief, terminal));
  return paragraphs([
    ...findingBlocks(result.findings, terminal),
    tableLines(result.workloads, terminal),
    terminal.section('Worse than before', terminal.bullets(describeWorse(result))),
    terminal.section('What the change will do', terminal.bullets(describeChanges(result))),
    terminal.section('Without a finding', terminal.bullets(describeByDesign(result))),
    imageLines(result.images, terminal),
    terminal.section('Not seen', terminal.bullets(describeUnseen(result))),
    fixedLines(result.baseline, terminal),
    unconfirmedLines(result.baseline, terminal),
    ...(isBrief ? [adopted.flat()] : adopted),
    trendLines(history, terminal),
    summaryLines(report, terminal),
  ]);
}

function summaryLines(report: CheckReport, terminal: Terminal): string[] {
  const { result, hasAdvice } = report;
  const { findings, workloads } = result;
  const lone = result.images.filter(({ image }) => image === undefined);
  if (workloads.length + findings.length + lone.length === 0 && !result.newOnly) return [];
  const subjects = [
    ...(workloads.length > 0 || lone.length === 0 ? [count(workloads.length, 'workload')] : []),
    ...(lone.length > 0 ? [count(lone.length, 'Dockerfile')] : []),
  ];
  const counts = talliesOf(report).map(({ severity, isZero, text }) =>
    isZero ? text : terminal.paint(SEVERITY_STYLES[severity], text),
  );
  const { newOnly, versions, coverage, baseline, ignored, incomplete } = summaryNotesOf(result);
  const notes = [
    versions,
    baseline,
    ignored,
    incomplete,
    ...fixableNotesOf(findings),
    !hasAdvice && '--advice adds good practice.',
    findings.length > 0 && '`seatrial explain RULE` says more.',
  ];
  return [
    `${list(counts)} in ${list(subjects)}.`,
    ...(newOnly ? terminal.wrap(newOnly) : []),
    ...(coverage ? [coverage] : []),
    ...terminal.wrapStyled('dim', notes.filter(Boolean).join(' ')),
  ];
}

function fixedLines(baseline: BaselineComparison | undefined, terminal: Terminal): string[] {
  if (!baseline?.fixed.length) return [];
  return [
    terminal.paintBold('green', 'Fixed since the baseline'),
    ...entryLines(baseline.fixed, terminal),
  ];
}

function unconfirmedLines(baseline: BaselineComparison | undefined, terminal: Terminal): string[] {
  if (!baseline?.unconfirmed?.length) return [];
  return [
    terminal.paint('bold', 'Not found, and kept in the baseline'),
    ...entryLines(baseline.unconfirmed, terminal),
    ...terminal.wrap(
      'A run with other flags, or other values for them, may still find these. Delete the line of each that you have fixed.',
      '  ',
      '  ',
    ),
  ];
}

function entryLines(entries: readonly BaselineEntry[], terminal: Terminal): string[] {
  return entries.flatMap(({ rule, object, file }) =>
    terminal.wrap(`${rule}: ${nameOf(object)} in ${file}`, '  ', '    '),
  );
}
