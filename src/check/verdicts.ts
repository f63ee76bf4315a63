import { append, getOrCreate, groupBy, unique } from '../base/collections.ts';
import type { InspectedUnit } from '../inventory/containers.ts';
import type { KubeVersion } from '../kube/versions/version.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { type RuleId, RULES } from '../rules/catalogue.ts';
import { appliesTo, operationsBrokenBy, operationsBrokenFor } from '../rules/impact.ts';
import type { Need } from '../rules/needs.ts';
import { type Operation, OPERATIONS, type Rule } from '../rules/rule.ts';
import { mayBeInScope } from '../rules/scopes.ts';
import { downtimeOf } from './downtime.ts';
import { Evidence } from './evidence/evidence.ts';
import type { Lack } from './evidence/lack.ts';
import type { Verdict, VerdictNote, WorkloadResult } from './result.ts';
import type { Levels, RuleFinding } from './run-rules.ts';

/** Rules that can break the same operations, so that one which might fire can settle them for all. */
interface RuleGroup {
  readonly operations: readonly Operation[];
  readonly rules: readonly Rule[];
}

/** Gives each workload of one unit its verdicts, and explains those that no finding does. */
export class Verdicts {
  readonly #evidence: Evidence;
  readonly #findings = new Map<Workload, RuleFinding[]>();
  readonly #rules: readonly Rule[];
  readonly #rulesByNeeds = new Map<string, readonly RuleGroup[]>();

  constructor(
    private readonly unit: InspectedUnit & { readonly findings: readonly RuleFinding[] },
    levels: Levels,
    targetVersion: KubeVersion,
  ) {
    this.#evidence = new Evidence(unit, targetVersion);
    for (const finding of unit.findings)
      for (const workload of finding.workloads) append(this.#findings, workload, finding);
    // A scope is quickly asked, and often settles an operation before any `mightFire` has to be.
    this.#rules = RULES.filter((rule) => decidesVerdicts(rule, levels)).toSorted(
      (a, b) => Number(hasOwnTest(a)) - Number(hasOwnTest(b)),
    );
  }

  of(
    workload: Workload,
  ): Pick<WorkloadResult, 'verdicts' | 'notes'> & { readonly lacks: readonly Lack[] } {
    const { inventory } = this.unit;
    const lacks = this.#evidence.lacksOf(workload);
    const findings = this.#findings.get(workload) ?? [];
    const brokenBy = ({ rule, report }: RuleFinding) =>
      operationsBrokenFor(
        workload,
        { operation: rule.operation, breaks: report.breaks ?? rule.breaks },
        inventory,
      );

    // Each step gives its verdict only to the operations that no earlier step has.
    const verdicts: Record<Operation, Verdict> = {
      deploy: 'clear',
      drain: 'clear',
      restart: 'clear',
      upgrade: 'clear',
      peak: 'clear',
    };
    const give = (verdict: Verdict, operations: readonly Operation[]) => {
      for (const operation of operations)
        if (verdicts[operation] === 'clear') verdicts[operation] = verdict;
    };
    for (const finding of findings)
      if (finding.severity === 'error') give('fails', brokenBy(finding));
    for (const finding of findings)
      if (finding.severity === 'warning') give('at-risk', brokenBy(finding));
    give(
      'not-applicable',
      OPERATIONS.filter((operation) => !appliesTo(workload, operation, inventory)),
    );

    const risks = findings.flatMap((finding): VerdictNote | [] => {
      const risk = finding.severity === 'advice' && finding.rule.adviceIsRisk;
      return risk ? { verdict: 'at-risk', operations: brokenBy(finding), ...risk } : [];
    });
    const unexplained = OPERATIONS.filter((operation) => verdicts[operation] === 'clear');
    const notes: VerdictNote[] = [];
    for (const note of [
      ...downtimeOf(workload, inventory),
      ...risks,
      ...this.#unseenNotes(workload, lacks),
    ]) {
      give(note.verdict, note.operations);
      const operations = note.operations.filter(
        (each) => verdicts[each] === note.verdict && unexplained.includes(each),
      );
      // What a rule lacked is said even where a worse verdict covers its `?`.
      const isWorthSaying =
        operations.length > 0 || (note.verdict === 'unseen' && note.operations.length > 0);
      if (isWorthSaying)
        notes.push(operations.length < note.operations.length ? { ...note, operations } : note);
    }
    return { verdicts, notes, lacks };
  }

  #unseenNotes(workload: Workload, lacks: readonly Lack[]): VerdictNote[] {
    const isLacking = (need: Need) => lacks.some(({ needs }) => needs.includes(need));
    const mightFire = (rule: Rule) =>
      rule.mightFire?.(workload, this.unit) ??
      mayBeInScope(rule.scope, workload, this.unit, isLacking);
    return lacks.map(({ needs, reason, detail, remedy }) => {
      const blind: Operation[] = [];
      const isBlind = (operation: Operation) => blind.includes(operation);
      for (const group of this.#rulesThatNeed(needs)) {
        if (group.operations.every(isBlind)) continue;
        for (const rule of group.rules) {
          if (!mightFire(rule)) continue;
          blind.push(...operationsBrokenFor(workload, rule, this.unit.inventory));
          if (group.operations.every(isBlind)) break;
        }
      }
      const operations = OPERATIONS.filter(isBlind);
      return detail === undefined
        ? { verdict: 'unseen', operations, reason, remedy }
        : { verdict: 'unseen', operations, reason, detail, remedy };
    });
  }

  #rulesThatNeed(needs: readonly Need[]): readonly RuleGroup[] {
    return getOrCreate(this.#rulesByNeeds, needs.join(), () => {
      const rules = this.#rules.filter((rule) => rule.needs.some((need) => needs.includes(need)));
      const groups = groupBy(rules, (rule) =>
        [hasOwnTest(rule), ...operationsBrokenBy(rule)].join(),
      );
      return [...groups.values()].map((alike) => ({
        rules: alike,
        operations: unique(alike.flatMap(operationsBrokenBy)),
      }));
    });
  }
}

function hasOwnTest(rule: Rule): boolean {
  return 'mightFire' in rule;
}

/** A rule that is off, or that only gives advice, withholds no tick. */
function decidesVerdicts(rule: Rule<RuleId>, { byRule }: Levels): boolean {
  const level = byRule[rule.id];
  return level
    ? level === 'error' || level === 'warning'
    : rule.severities.some((each) => each !== 'advice');
}
