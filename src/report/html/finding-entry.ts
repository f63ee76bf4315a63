import { unique } from '../../base/collections.ts';
import type { Finding, RelatedLocation } from '../../check/result.ts';
import { nameOf } from '../../rules/wording.ts';
import type { CheckReport } from '../check-report.ts';
import { indentOfEntries } from '../entry-indent.ts';
import { fixCommandOf } from '../fixable.ts';
import { formatLocation } from '../terminal.ts';
import type { FindingEntry, Occurrence, SourceLine } from './check-page.ts';
import { environmentNamedBy, type WorkloadRows } from './workload-rows.ts';

export function findingEntryOf(
  finding: Finding,
  rows: WorkloadRows,
  isKnown: boolean,
  report: CheckReport,
): FindingEntry {
  const { rule, severity, operation, message, repository, processes, detail, help, fix } = finding;
  const occurrences = finding.occurrences?.map((own): Occurrence => {
    const there = { ...finding, environments: undefined, ...own };
    const hasOwnLines = (own.label ?? own.excerpt ?? own.related) !== undefined;
    return {
      ...whereOf(there, rows),
      message: own.message,
      lines: hasOwnLines ? linesOf(there) : undefined,
      detail: own.detail,
      help: own.help,
    };
  });
  return {
    rule,
    severity,
    operations: unique([operation, ...finding.operations]),
    message,
    ...whereOf(finding, rows),
    ...(occurrences && {
      workloads: unique(occurrences.flatMap(({ workloads }) => workloads)),
      environments: unique(occurrences.flatMap(({ environments }) => environments)),
      occurrences,
    }),
    repository,
    lines: linesOf(finding),
    processes,
    detail,
    help,
    fix: finding.isFixConfirmed ? fix : undefined,
    fixCommand: fixCommandOf(finding, report),
    isKnown,
  };
}

function whereOf(finding: Finding, rows: WorkloadRows): Occurrence {
  const { rule, object, units, environments, workloads, owners, repository } = finding;
  return {
    object: nameOf(object),
    namespaces: unique([object, ...workloads].map(({ namespace }) => namespace)),
    owners,
    units: unique(units),
    environments: environments ?? unique(units.flatMap((unit) => environmentNamedBy(unit) ?? [])),
    workloads: workloads
      .flatMap((each) => rows.nearest(units, each, repository))
      // A finding that several overlays share lists all their workloads, without their units.
      .filter(([, each]) => each.failing.includes(rule))
      .map(([position]) => position),
  };
}

function linesOf({ location, label, excerpt, related }: Finding): SourceLine[] {
  return [{ location, message: label, excerpt }, ...related].map(sourceLineOf);
}

function sourceLineOf({ location, message, excerpt }: RelatedLocation): SourceLine {
  return {
    place: formatLocation(location),
    label: message,
    // The page shows a line without its indentation.
    excerpt: excerpt && {
      ...excerpt,
      entries: excerpt.entries?.map(
        (entry) => `${indentOfEntries(excerpt.text.trimStart())}${entry}`,
      ),
    },
  };
}
