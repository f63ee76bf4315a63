import { isVirtualFile, type Location } from '../base/source-file.ts';
import type { Finding } from '../check/result.ts';
import type { Severity } from '../rules/rule.ts';
import { describeChanges, describeWorse } from './changes.ts';
import type { CheckReport } from './check-report.ts';
import { byDesignLinesOf, encodable, summaryOf, unseenLinesOf } from './ci/wording.ts';
import { formatLocation } from './terminal.ts';

const COMMANDS: Readonly<Record<Severity, string>> = {
  error: 'error',
  warning: 'warning',
  advice: 'notice',
};

/**
 * Formats workflow commands that annotate a pull request. Users' text only appears inside a
 * command, since the runner searches every other line for commands.
 */
export function formatGithub(report: CheckReport): string {
  const { problems, findings } = report.result;
  const notices = {
    'Worse than before': describeWorse(report.result),
    'What the change will do': describeChanges(report.result),
    'At risk or down, without a finding': byDesignLinesOf(report.result),
    'Not seen by seatrial': unseenLinesOf(report.result),
  };
  return [
    // GitHub shows only the first few annotations of a step.
    ...problems.map(({ message, location }) =>
      annotation('error', 'seatrial could not read this', [message], location),
    ),
    ...findings.map(findingAnnotation),
    ...Object.entries(notices).flatMap(([title, lines]) =>
      lines.length > 0 ? annotation('notice', title, lines) : [],
    ),
    `${summaryOf(report).replaceAll('##[', '## [')}\n`,
  ].join('\n');
}

function findingAnnotation(finding: Finding): string {
  const { severity, operation, rule, message, detail, related, help, location } = finding;
  const lines = [
    message,
    ...(detail === undefined ? [] : [detail]),
    ...related.map((each) => `${formatLocation(each.location)}: ${each.message}`),
    `help: ${help}`,
  ];
  return annotation(COMMANDS[severity], `${rule} (${operation})`, lines, location);
}

function annotation(
  command: string,
  title: string,
  lines: readonly string[],
  at?: Location,
): string {
  const place =
    at && !isVirtualFile(at.file) ? { file: at.file, line: at.line, col: at.column } : {};
  const properties = Object.entries({ ...place, title }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${escapeProperty(String(value))}`,
  );
  // The log shows the message without the properties.
  const shown = at ? [...lines, `at ${formatLocation(at)}`] : lines;
  return `::${command} ${properties.join(',')}::${shown.map(escapeData).join('%0A')}`;
}

function escapeData(text: string): string {
  return encodable(text).replaceAll('%', '%25');
}

function escapeProperty(text: string): string {
  return escapeData(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
}
