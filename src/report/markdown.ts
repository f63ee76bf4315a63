import type { Problem } from '../base/problem.ts';
import { count, list } from '../base/words.ts';
import type {
  BaselineEntry,
  Finding,
  RelatedLocation,
  Verdict,
  WorkloadResult,
} from '../check/result.ts';
import { OPERATIONS, type Severity } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';
import { type Adoption, totalOf } from '../track/adoption.ts';
import { describeChanges, describeWorse } from './changes.ts';
import type { CheckReport } from './check-report.ts';
import { byDesignLinesOf, summaryOf, unseenLinesOf } from './ci/wording.ts';
import { indentOfEntries } from './entry-indent.ts';
import { fixCommandOf } from './fixable.ts';
import { code, codeBlock, codeInCell, prose, wholeCode } from './markdown/inert.ts';
import { fitSections, section, type Section } from './markdown/section.ts';
import { declaredEnvironmentOf, reachOf } from './reach.ts';
import { formatLocation } from './terminal.ts';
import { VERDICT_LOOKS, verdictsAmong, worstFirst } from './verdicts.ts';

/** GitHub takes 65,536 characters in a comment. The rest is for what a bot puts around this. */
const MOST_BYTES = 65_000;
const MOST_ROWS = 50;
const MOST_PLACES = 6;
const MOST_NAMED = 5;

const VERDICT_SIGNS: Readonly<Record<Verdict, string>> = {
  fails: '❌',
  'at-risk': '⚠️',
  'not-applicable': '·',
  down: '🔽',
  unseen: '❔',
  clear: '✅',
};
const SEVERITY_SIGNS: Readonly<Record<Severity, string>> = {
  error: '❌',
  warning: '⚠️',
  advice: '💡',
};

/** Formats a comment on a pull request, or the summary of a job. */
export function formatMarkdown(report: CheckReport): string {
  const { problems, workloads, findings, baseline } = report.result;
  const title = `## seatrial\n\n**${prose(summaryOf(report))}**\n\n`;
  const sections = [
    section('### Could not be read\n\n', problems, problemItem),
    matrix(workloads),
    section('### Worse than before\n\n', describeWorse(report.result), bullet),
    section('### What the change will do\n\n', describeChanges(report.result), bullet),
    section('### Findings\n\n', findings, (each) => findingItem(each, report)),
    section('### Without a finding\n\n', byDesignLinesOf(report.result), bullet),
    section('### Fixed since the baseline\n\n', baseline?.fixed ?? [], fixedItem),
    section(
      '<details><summary>Known from the baseline</summary>\n\n',
      baseline?.known ?? [],
      knownItem,
      '</details>\n\n',
    ),
    section('### Not seen\n\n', unseenLinesOf(report.result), bullet),
    adoptionTable(report.adoption),
  ];
  return `${`${title}${fitSections(sections, MOST_BYTES - Buffer.byteLength(title))}`.trimEnd()}\n`;
}

function bullet(text: string): string {
  return `- ${prose(text)}\n`;
}

function problemItem({ message, location }: Problem): string {
  return `- ${location ? code(formatLocation(location)) : 'Input'}: ${prose(message)}\n`;
}

/** The worst rows come first, since a long table is cut. */
function matrix(workloads: readonly WorkloadResult[]): Section {
  const rows = worstFirst(workloads).slice(0, MOST_ROWS);
  const hasUnits = workloads.some(({ unit }) => unit !== workloads[0]?.unit);
  const placeOf = (workload: WorkloadResult) => {
    const place = declaredEnvironmentOf(workload) ?? (hasUnits ? workload.unit : undefined);
    return place === undefined ? '' : ` in ${codeInCell(place)}`;
  };
  const rest = workloads.length - rows.length;
  const legend = verdictsAmong(rows).map(
    (each) => `${VERDICT_SIGNS[each]} ${VERDICT_LOOKS[each].words}`,
  );
  const omitted = rest > 0 ? [`not shown: ${count(rest, 'workload')}, none worse than these`] : [];
  return section(
    `${row(['Workload', ...OPERATIONS])}${row(['---', ...OPERATIONS.map(() => ':-:')])}`,
    rows,
    (workload) =>
      row([
        `${codeInCell(nameOf(workload))}${placeOf(workload)}`,
        ...OPERATIONS.map((operation) => VERDICT_SIGNS[workload.verdicts[operation]]),
      ]),
    `${[...legend, ...omitted].join(', ')}\n\n`,
  );
}

function findingItem(finding: Finding, report: CheckReport): string {
  const { severity, operation, rule, message, location, excerpt, label, related, detail } = finding;
  const places = [{ location, excerpt, message: label }, ...related];
  const rest = places.length - MOST_PLACES;
  const fixCommand = fixCommandOf(finding, report);
  const promise = finding.isFixConfirmed ? 'mends it' : 'shows whether it can be edited';
  const { hits, within } = reachOf(finding, code);
  const blocks = [
    `#### ${SEVERITY_SIGNS[severity]} ${severity} · ${operation} · ${code(rule)}`,
    `**What happens:** ${prose(message)}`,
    codeBlock([
      ...places.slice(0, MOST_PLACES).flatMap(placeLines),
      ...(rest > 0 ? [`and ${count(rest, 'more place')}`] : []),
    ]),
    hits !== undefined && `**Hits** ${hits}`,
    within !== undefined && `**In:** ${within}`,
    detail !== undefined && `**Why:** ${prose(detail)}`,
    `**Help:** ${prose(finding.help)}${fixCommand ? ` (${wholeCode(fixCommand)} ${promise})` : ''}`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n\n`;
}

function placeLines({ location, excerpt, message }: RelatedLocation): string[] {
  const heading = `┌─ ${formatLocation(location)}`;
  if (!excerpt) return [heading, `│  ${message}`];
  // Cut the start of a long line, so that the marked part stays in view.
  const from = excerpt.start > 60 ? excerpt.start - 20 : 0;
  const pointer = `${' '.repeat(excerpt.start - from)}${'^'.repeat(Math.min(excerpt.length, 40))}`;
  const text = excerpt.text.slice(from);
  const entries = (excerpt.entries ?? []).map((entry) => `┆  ${indentOfEntries(text)}${entry}`);
  return [heading, `│  ${text}`, `│  ${pointer} ${message}`, ...entries];
}

function fixedItem({ rule, object, file }: BaselineEntry): string {
  return `- ${code(rule)}: ${code(nameOf(object))} in ${code(file)}\n`;
}

function knownItem({ rule, severity, object, location }: Finding): string {
  return `- ${severity} ${code(rule)}: ${code(nameOf(object))} in ${code(formatLocation(location))}\n`;
}

function adoptionTable(adoption: readonly Adoption[]): Section {
  const totals = adoption.map((each) => ({ ...each, owner: undefined, left: [] }));
  const shares = adoption.flatMap(({ rule, owners }) => owners.map((each) => ({ rule, ...each })));
  const columns = ['Rule', 'Owner', 'Comply', 'Not seen', 'Left'];
  return section(
    `### Adoption\n\n${row(columns)}${row(columns.map(() => '---'))}`,
    [...totals, ...shares],
    (each) =>
      row([
        codeInCell(each.rule),
        each.owner === undefined ? '**all**' : codeInCell(each.owner),
        `${each.complying} of ${totalOf(each)}`,
        String(each.unseen),
        list(
          each.left.map((workload) => codeInCell(nameOf(workload))),
          MOST_NAMED,
        ),
      ]),
  );
}

function row(cells: readonly string[]): string {
  return `| ${cells.join(' | ')} |\n`;
}
