import type { Inventory } from '../inventory/inventory.ts';
import type { Workload } from '../kube/workload.ts';
import type { Report, Rule, RuleContext, Severity } from '../rules/rule.ts';

/** A rule's report, at the level at which it counts. */
export interface Judgement {
  readonly rule: Rule;
  readonly report: Report;
  readonly severity: Severity;
  readonly workloads: readonly Workload[];
}

export interface Levels {
  readonly byRule: Readonly<Partial<Record<string, Severity | 'off'>>>;
  readonly wantsAdvice: boolean;
}

/** Runs rules over one unit, and keeps one finding for each cause. */
export function judge(rules: readonly Rule[], context: RuleContext, levels: Levels): Judgement[] {
  const { inventory } = context;
  const isWanted = (severity: Severity) => levels.wantsAdvice || severity !== 'advice';
  const explained = new Set<string>();
  const judgements: Judgement[] = [];

  for (const rule of rules) {
    const level = levels.byRule[rule.id];
    if (level === 'off' || !(level ? [level] : rule.severities).some(isWanted)) continue;
    for (const report of rule.check(context)) {
      const { causes = [], workloads = inventory.workloadsOf(report.object) } = report;
      const severity = level ?? provenSeverity(report, inventory);
      if (
        !isWanted(severity) ||
        (causes.length > 0 && causes.every((cause) => explained.has(cause)))
      )
        continue;
      for (const cause of causes) explained.add(cause);
      judgements.push({ rule, report, severity, workloads });
    }
  }
  return judgements;
}

/** An error is a proof, and one that needs two files is none if we only guess that they go together. */
function provenSeverity({ severity, marks }: Report, { unit }: Inventory): Severity {
  if (severity !== 'error' || !unit.isGuessed) return severity;
  return new Set(marks.map(({ at }) => at.locate().file.name)).size > 1 ? 'warning' : severity;
}
