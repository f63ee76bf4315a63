import { groupBy } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import { isVirtualFile, type Location } from '../base/source-file.ts';
import { count } from '../base/words.ts';
import type { Finding, RelatedLocation } from '../check/result.ts';
import { RULES } from '../rules/catalogue.ts';
import { type Rule, SEVERITIES, type Severity } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';
import type { CheckReport } from './check-report.ts';
import { fingerprintsOf } from './ci/fingerprints.ts';
import { byDesignLinesOf, encodable, unseenLinesOf } from './ci/wording.ts';
import { formatExplanation, ruleSummaryOf } from './explanation.ts';
import { describeCoverage } from './notes.ts';
import { Terminal } from './terminal.ts';

const SCHEMA =
  'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

const LEVELS: Readonly<Record<Severity, string>> = {
  error: 'error',
  warning: 'warning',
  advice: 'note',
};

/** GitHub refuses a whole file that has more results in a run, or more locations in a result. */
const MOST_RESULTS = 25_000;
const MOST_LOCATIONS = 1000;

/**
 * Formats SARIF 2.1.0, with everything that GitHub code scanning requires. What the baseline lists
 * is left out, since GitHub ignores `suppressions` and would open an alert for each.
 */
export function formatSarif({ result }: CheckReport): string {
  const { baseline, problems } = result;
  const known = baseline?.known ?? [];
  const worstFirst = SEVERITIES.flatMap((level) =>
    result.findings.filter(({ severity }) => severity === level),
  );
  const findings = worstFirst.slice(0, MOST_RESULTS);
  const fired = new Set(findings.map(({ rule }) => rule));
  const rules = RULES.filter(({ id }) => id in result.rules || fired.has(id));
  // Copies of a finding are numbered, and an alert keeps its number whether or not they are shown.
  const fingerprints = fingerprintsOf([...result.findings, ...known]);
  const results = findings.map((finding) => ({
    ruleId: encodable(finding.rule),
    ruleIndex: rules.findIndex(({ id }) => id === finding.rule),
    ...resultOf(finding),
    // GitHub matches alerts by this key alone.
    partialFingerprints: { primaryLocationLineHash: fingerprints.get(finding) },
    ...(baseline && { baselineState: 'new' }),
  }));
  const run = {
    tool: { driver: { name: 'seatrial', rules: rules.map(descriptorOf) } },
    invocations: [
      {
        executionSuccessful: problems.length === 0,
        toolExecutionNotifications: [
          ...problems.map(notificationOf),
          ...omissionsOf(worstFirst.slice(MOST_RESULTS), known),
          ...[
            describeCoverage(result) ?? [],
            byDesignLinesOf(result),
            unseenLinesOf(result).map((what) => `Not seen: ${what}`),
          ]
            .flat()
            .map((text) => ({ level: 'note', message: { text: sarifText(text) } })),
        ],
      },
    ],
    columnKind: 'utf16CodeUnits',
    results,
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, undefined, 2)}\n`;
}

function descriptorOf(rule: Rule) {
  const { id, operation, severities, what, why, example, fix } = rule;
  const [usual = 'warning'] = severities;
  return {
    id,
    name: id.replaceAll(/(?:^|-)(.)/g, (_, initial: string) => initial.toUpperCase()),
    shortDescription: { text: ruleSummaryOf(rule) },
    fullDescription: { text: what },
    help: {
      text: formatExplanation(rule, new Terminal(Infinity)),
      markdown: [
        what,
        `**Why.** ${why}`,
        `\`\`\`diff${example}\n\`\`\``,
        `**Fix.** ${fix.note}`,
      ].join('\n\n'),
    },
    defaultConfiguration: { level: LEVELS[usual] },
    properties: { tags: ['reliability', 'kubernetes', operation] },
  };
}

function resultOf(finding: Finding) {
  const { severity, message, detail, help, location, excerpt, label, object } = finding;
  const related = finding.related.slice(0, MOST_LOCATIONS - 1);
  const lines = [
    sarifText(detail === undefined ? message : `${message} ${detail}`),
    // GitHub shows a related location only where the message links to it.
    ...related.map((each, index) => `See: [${sarifText(each.message)}](${index + 1})`),
    `Help: ${sarifText(help)}`,
  ];
  return {
    level: LEVELS[severity],
    message: { text: lines.join('\n') },
    locations: [
      {
        ...placeOf({ location, excerpt, message: label }),
        logicalLocations: [{ fullyQualifiedName: encodable(nameOf(object)), kind: 'resource' }],
      },
    ],
    relatedLocations: related.map((each, index) => ({ id: index + 1, ...placeOf(each) })),
    properties: {
      operation: finding.operation,
      owners: finding.owners.map(encodable),
      units: finding.units.map(encodable),
      fix: finding.fix,
    },
  };
}

function omissionsOf(cut: readonly Finding[], known: readonly Finding[]) {
  const bySeverity = [...groupBy(cut, ({ severity }) => severity)].map(
    ([severity, { length }]) => `${severity}: ${length}`,
  );
  const overLimit = `Left out, since GitHub takes at most ${MOST_RESULTS} results: ${count(cut.length, 'finding')} (${bySeverity.join(', ')}). --format json has them all.`;
  const listed = `Left out: ${count(known.length, 'finding')} that the baseline lists.`;
  return [
    ...(cut.length > 0 ? [{ level: 'warning', message: { text: overLimit } }] : []),
    ...(known.length > 0 ? [{ level: 'note', message: { text: listed } }] : []),
  ];
}

function notificationOf({ message, location }: Problem) {
  return {
    level: 'error',
    message: { text: sarifText(message) },
    locations: location && [{ physicalLocation: physicalLocationOf(location) }],
  };
}

function placeOf({ location, excerpt, message }: RelatedLocation) {
  return {
    physicalLocation: physicalLocationOf(location, excerpt?.length),
    message: { text: sarifText(message) },
  };
}

/** GitHub requires a line, so line 1 stands for a whole file. */
function physicalLocationOf({ file, line = 1, column }: Location, length?: number) {
  const endColumn = column !== undefined && length ? column + length : undefined;
  return {
    artifactLocation: artifactOf(file),
    region: { startLine: line, startColumn: column, endColumn },
  };
}

function artifactOf(file: string) {
  const [, drive] = /^([a-z]:)[\\/]/i.exec(file) ?? [];
  if (drive) return { uri: `file:///${drive}${encodePath(file.slice(2).replaceAll('\\', '/'))}` };
  if (file.startsWith('/')) return { uri: `file://${encodePath(file)}` };
  return { uri: encodePath(file), uriBaseId: isVirtualFile(file) ? undefined : '%SRCROOT%' };
}

function encodePath(path: string): string {
  return path
    .replaceAll(/\p{Cs}/gu, '\ufffd')
    .split('/')
    .map(encodeURIComponent)
    .join('/');
}

/** Escapes brackets and braces, which make links and placeholders in a SARIF message. */
function sarifText(text: string): string {
  return encodable(text)
    .replaceAll(/[\\[\]]/g, '\\$&')
    .replaceAll(/[{}]/g, '$&$&');
}
