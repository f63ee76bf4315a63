import { groupBy } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import type { Finding, WorkloadResult } from '../check/result.ts';
import { nameOf } from '../rules/wording.ts';
import type { CheckReport } from './check-report.ts';
import { byDesignLinesOf, encodable, unseenLinesOf } from './ci/wording.ts';
import { describeCoverage } from './notes.ts';
import { isClear } from './summary.ts';
import { formatLocation, Terminal } from './terminal.ts';
import { findingLines } from './text/finding.ts';

interface Outcome {
  readonly element: 'failure' | 'error' | 'skipped';
  readonly type?: string;
  readonly message: string;
  /** The element's body, which GitLab shows instead of the message. */
  readonly lines?: readonly string[];
}

interface TestCase {
  readonly suite: string;
  /** The name has no line number, since CI servers track a case across runs by its name. */
  readonly name: string;
  readonly file?: string | undefined;
  /** This is `undefined` if the case passed. */
  readonly outcome?: Outcome;
}

type Attributes = Readonly<Record<string, string | number | undefined>>;

/** Writes a test case for each problem, finding, clear workload, and cause of another verdict. */
export function formatJunit({ result }: CheckReport): string {
  const { problems, findings, baseline, workloads } = result;
  const coverage = describeCoverage(result);
  const cases = [
    ...problems.map(problemCase),
    ...findings.map((finding) => findingCase(finding, false)),
    ...(baseline?.known ?? []).map((finding) => findingCase(finding, true)),
    ...workloads.filter(isClear).map(workloadCase),
    ...byDesignLinesOf(result).map((name) => skippedCase('by-design', name, 'Without a finding')),
    ...unseenLinesOf(result).map((name) => skippedCase('unseen', name, 'Not seen')),
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: 'seatrial', ...countsOf(cases) })}>`,
    ...(coverage ? [`  <!-- ${coverage} -->`] : []),
    ...[...groupBy(cases, ({ suite }) => suite)].flatMap(([suite, members]) =>
      suiteLines(`seatrial.${suite}`, members),
    ),
    '</testsuites>\n',
  ].join('\n');
}

function problemCase({ message, location }: Problem): TestCase {
  const lines = [location ? `${formatLocation(location)}: ${message}` : message];
  return {
    suite: 'input',
    name: location?.file ?? 'input',
    file: location?.file,
    outcome: { element: 'error', type: 'problem', message, lines },
  };
}

function findingCase(finding: Finding, isKnown: boolean): TestCase {
  const { operation, rule, severity, object, location, message } = finding;
  const lines = findingLines(finding, [], new Terminal(100));
  const skipReason = isKnown ? 'In the baseline' : severity === 'advice' && 'Advice';
  return {
    suite: operation,
    name: `${rule}: ${nameOf(object)} in ${location.file}`,
    file: location.file,
    outcome: skipReason
      ? { element: 'skipped', message: `${skipReason}: ${message}`, lines }
      : { element: 'failure', type: severity, message, lines },
  };
}

function workloadCase(workload: WorkloadResult): TestCase {
  return { suite: 'clear', name: `${nameOf(workload)} in ${workload.unit}` };
}

function skippedCase(suite: string, name: string, message: string): TestCase {
  return { suite, name, outcome: { element: 'skipped', message } };
}

function suiteLines(suite: string, cases: readonly TestCase[]): string[] {
  const skipped = countOf(cases, 'skipped');
  return [
    `  <testsuite${attributes({ name: suite, ...countsOf(cases), skipped })}>`,
    // GitLab keeps only one of the cases that have the same name.
    ...[...groupBy(cases, ({ name }) => encodable(name))].flatMap(([name, alike]) =>
      alike.flatMap((each, index) =>
        caseLines({ ...each, suite, name: index === 0 ? name : `${name} (${index + 1})` }),
      ),
    ),
    '  </testsuite>',
  ];
}

function caseLines({ suite, name, file, outcome }: TestCase): string[] {
  const start = `    <testcase${attributes({ classname: suite, name, file, time: 0 })}`;
  if (!outcome) return [`${start}/>`];
  const { element, type, message, lines = [] } = outcome;
  return [
    `${start}>`,
    `      <${element}${attributes({ type, message })}>${lines.map(escape).join('\n')}</${element}>`,
    '    </testcase>',
  ];
}

function countsOf(cases: readonly TestCase[]): Attributes {
  return {
    tests: cases.length,
    failures: countOf(cases, 'failure'),
    errors: countOf(cases, 'error'),
    time: 0,
  };
}

function countOf(cases: readonly TestCase[], element: Outcome['element']): number {
  return cases.filter(({ outcome }) => outcome?.element === element).length;
}

function attributes(values: Attributes): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${escape(String(value))}"`))
    .join('');
}

function escape(text: string): string {
  return encodable(text)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('"', '&quot;');
}
