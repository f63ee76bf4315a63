import type { Workload } from '../kube/workloads/workload.ts';
import { type RuleId, RULES } from '../rules/catalogue.ts';
import { resourcesOf } from '../rules/needs.ts';
import {
  type Report,
  type Rule,
  type RuleContext,
  SEVERITIES,
  type Severity,
} from '../rules/rule.ts';
import type { RunConfig } from '../workspace/options.ts';
import { withoutEditsOfImages } from './editable-fixes.ts';
import { inOperatorTerms } from './operated-reports.ts';

/** A rule's report, with the severity that it has once the settings are applied. */
export interface RuleFinding {
  readonly rule: Rule<RuleId>;
  readonly report: Report;
  readonly severity: Severity;
  readonly workloads: readonly Workload[];
}

export interface Levels {
  readonly byRule: Readonly<Partial<Record<RuleId, Severity | 'off'>>>;
  readonly wantsAdvice: boolean;
}

/**
 * Runs rules over one unit, and keeps one finding for each cause. A finding never suppresses a more
 * severe one, or asking for advice could hide an error.
 */
export function runRules(
  rules: readonly Rule<RuleId>[],
  context: RuleContext,
  levels: Levels,
): RuleFinding[] {
  const { inventory } = context;

  const explained = new Map<string, number>();
  const ruleFindings: RuleFinding[] = [];

  for (const rule of rules) {
    const level = levels.byRule[rule.id];
    if (level === 'off' || !isOn(rule, levels)) continue;
    const resources = rule.firesOnAbsenceOf ? resourcesOf(rule.firesOnAbsenceOf) : [];
    if (resources.some((resource) => inventory.unlistedResources.includes(resource))) continue;
    const skipsAdvice = !levels.wantsAdvice && level === undefined;
    for (const plain of rule.check({ ...context, skipsAdvice })) {
      const { causes = [], workloads = inventory.workloadsOf(plain.object) } = plain;
      const report = inOperatorTerms(plain, rule, workloads, inventory);
      if (!report) continue;
      const severity = level ?? provenSeverity(rule, report, context);
      const rank = SEVERITIES.indexOf(severity);
      const fresh = causes.filter((cause) => rank < (explained.get(cause) ?? Infinity));
      const isWanted = levels.wantsAdvice || severity !== 'advice' || rule.adviceIsRisk;
      if (!isWanted || (causes.length > 0 && fresh.length === 0)) continue;
      for (const cause of fresh) explained.set(cause, rank);
      ruleFindings.push({ rule, report: withoutEditsOfImages(report), severity, workloads });
    }
  }
  return ruleFindings;
}

function isOn(
  { id, severities, adviceIsRisk }: Rule<RuleId>,
  { byRule, wantsAdvice }: Levels,
): boolean {
  const level = byRule[id];
  return (
    level !== 'off' &&
    (wantsAdvice ||
      adviceIsRisk !== undefined ||
      (level ? [level] : severities).some((each) => each !== 'advice'))
  );
}

/** An error is a proof, so one that rests on a guess is a warning. */
function provenSeverity(
  rule: Rule,
  { severity, marks, object }: Report,
  { inventory, images }: RuleContext,
): Severity {
  if (severity !== 'error') return severity;
  const restsOnGuessedImage =
    rule.needs.includes('image') &&
    inventory
      .workloadsOf(object)
      .some(({ pod }) => pod.containers.some((each) => images.of(each)?.image.guess));
  const guessed = inventory.unit.pairedByGuess ?? [];
  // Looking up a place costs a second reading of its document.
  const files = new Set(guessed.length > 0 ? marks.map(({ at }) => at.locate().file) : []);
  const restsOnGuessedUnit =
    files.size > 1 && guessed.some(({ field }) => files.has(field.locate().file));
  const restsOnUnknownValues = [
    object,
    ...inventory.workloadsOf(object).map((each) => each.object),
  ].some((each) => inventory.unitOf(each).unknownValues);
  return restsOnGuessedImage || restsOnGuessedUnit || restsOnUnknownValues ? 'warning' : severity;
}

/** Omits rules whose advice was not asked for, which would seem to be met where they are not. */
export function rulesThatRan({ settings, wantsAdvice }: RunConfig): Record<string, string> {
  const byRule = settings.rules ?? {};
  const ranInFull = RULES.filter(
    (rule) =>
      isOn(rule, { byRule, wantsAdvice }) &&
      (wantsAdvice || byRule[rule.id] !== undefined || !rule.severities.includes('advice')),
  );
  return Object.fromEntries(ranInFull.map(({ id, scope }) => [id, scope]));
}
