import { groupBy, unique } from '../../base/collections.ts';
import type { CheckResult, VerdictNote, WorkloadResult } from '../../check/result.ts';
import { RULES } from '../../rules/catalogue.ts';
import { operationsBrokenBy } from '../../rules/impact.ts';
import { gravestFirst } from '../../rules/rank.ts';
import { OPERATIONS } from '../../rules/rule.ts';
import { standingOf } from '../../track/adoption.ts';
import type { Run } from '../../track/history.ts';
import { comparableRuns } from '../../track/trend.ts';
import type { CheckReport } from '../check-report.ts';
import { describeCoverage } from '../notes.ts';
import { declaredEnvironmentOf } from '../reach.ts';
import { worstFirst } from '../verdicts.ts';
import { comparisonOf } from './check-change.ts';
import {
  type CheckPage,
  type RuleEntry,
  type RunEntry,
  STANDING_CODES,
  type WorkloadEntry,
} from './check-page.ts';
import { documentOf } from './document.ts';
import { findingEntryOf } from './finding-entry.ts';
import { remarksOf } from './remarks.ts';
import { environmentNamedBy, idOf, WorkloadRows } from './workload-rows.ts';

const MOST_RUNS = 400;

export function formatCheckHtml(report: CheckReport): string {
  return documentOf('check', checkPageOf(report));
}

export function checkPageOf(report: CheckReport): CheckPage {
  const { result, hasAdvice, adoption, history } = report;
  const { kubeVersion, targetVersion, baseline } = result;
  const workloads = worstFirst(result.workloads);
  const rows = new WorkloadRows(workloads);
  const findings = [
    ...result.findings.map((each) => findingEntryOf(each, rows, false, report)),
    ...(baseline?.known ?? []).map((each) => findingEntryOf(each, rows, true, report)),
  ];
  const causes = [
    ...groupBy(
      workloads.flatMap(({ notes }) => notes),
      ({ reason }) => reason,
    ).values(),
  ].flatMap(([first]) => first ?? []);
  const rules = Object.entries(result.rules);
  const comparable = comparableRuns(history);
  const tracked = new Set(adoption.map(({ rule }) => rule));
  // A rule that gave a finding but did not run in full has no standings, so it comes last.
  const ruleIds = unique([...Object.keys(result.rules), ...findings.map(({ rule }) => rule)]);
  return {
    title: titleOf(result),
    versions:
      kubeVersion === targetVersion ? kubeVersion : `${kubeVersion}, going to ${targetVersion}`,
    coverage: describeCoverage(result),
    hasAdvice,
    hasBaseline: baseline !== undefined,
    operations: OPERATIONS,
    rules: ruleIds.map((id) => ruleEntryOf(id, tracked.has(id))),
    workloads: workloads.map((each) => workloadEntryOf(each, rules, causes)),
    causes: causes.map(({ verdict, reason, remedy }) => ({ verdict, reason, remedy })),
    findings: findings.toSorted(
      (a, b) => Number(a.isKnown) - Number(b.isKnown) || gravestFirst(a, b),
    ),
    comparison: comparisonOf(result, rows),
    ...remarksOf(result),
    runs: history.slice(-MOST_RUNS).map((run) => runEntryOf(run, comparable.has(run))),
  };
}

function titleOf({ repository, workloads }: CheckResult): string {
  const names = unique(workloads.flatMap((each) => each.repository ?? []));
  return names.length > 1 ? `${names.length} repositories` : (repository ?? names[0] ?? 'Check');
}

function workloadEntryOf(
  workload: WorkloadResult,
  rules: readonly (readonly [rule: string, scope: string])[],
  causes: readonly VerdictNote[],
): WorkloadEntry {
  const { kind, namespace, name, unit, owner, repository, unseen, verdicts } = workload;
  const standings = rules.map(([rule, scope]) => standingOf(workload, rule, scope));
  return {
    id: idOf(workload, unit, repository),
    kind,
    namespace,
    name,
    unit,
    environment: declaredEnvironmentOf(workload) ?? environmentNamedBy(unit),
    owner,
    repository,
    unseen,
    verdicts: OPERATIONS.map((operation) => verdicts[operation]),
    notes: workload.notes.map(({ reason, operations, detail }) => ({
      cause: causes.findIndex((each) => each.reason === reason),
      operations,
      detail,
    })),
    standings: standings.map((each) => (each ? STANDING_CODES[each] : '-')).join(''),
  };
}

/** A result that another release saved may name a rule which this one does not have. */
function ruleEntryOf(id: string, isTracked: boolean): RuleEntry {
  const rule = RULES.find((each) => each.id === id);
  return {
    id,
    operations: rule ? operationsBrokenBy(rule) : [],
    what: rule?.what,
    why: rule?.why,
    fixNote: rule?.fix.note,
    isOnlyAdvice: rule?.severities.every((severity) => severity === 'advice') ?? false,
    isTracked,
  };
}

function runEntryOf(
  { at, errors, warnings, problems, rules, owners }: Run,
  isComparable: boolean,
): RunEntry {
  return {
    at,
    errors,
    warnings,
    isPartial: problems > 0,
    isComparable,
    failing: Object.fromEntries(Object.entries(rules).map(([id, { failing }]) => [id, failing])),
    owners: Object.entries(owners),
  };
}
