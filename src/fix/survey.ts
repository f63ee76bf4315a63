import { groupBy } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import type { AnalysedUnit } from '../check/examine.ts';
import { type RuleFinding, safetyOf } from '../check/run-rules.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { FixSafety } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';

/** What a check of the files, as they would be, comes to. */
export interface Analysed {
  readonly units: readonly Pick<AnalysedUnit, 'inventory' | 'findings'>[];
  readonly problems: readonly Problem[];
}

/** A finding, with what recognises it after the files have changed. */
export interface Found extends RuleFinding {
  readonly inventory: Inventory;
  readonly safety: FixSafety | undefined;
  /** Its unit and object. */
  readonly subject: string;
  /** With its rule and level. Lines and numbers are left out, since other fixes change them. */
  readonly kind: string;
}

/** Something that got worse between two surveys. */
export interface Regression {
  readonly unit: string | undefined;
  /** What follows "With the fix, ". */
  readonly description: string;
}

export class Survey<State extends Analysed = Analysed> {
  readonly found: readonly Found[];
  readonly #byKind: ReadonlyMap<string, readonly Found[]>;
  readonly #bySubject: ReadonlyMap<string, readonly Found[]>;

  constructor(readonly state: State) {
    this.found = state.units.flatMap(({ inventory, findings: standing }, index) =>
      standing.map((judgement) => {
        const subject = subjectOf(index, inventory, judgement.report.object);
        const kind = `${subject} ${judgement.rule.id} ${judgement.severity}`;
        return { ...judgement, inventory, safety: safetyOf(judgement, inventory), subject, kind };
      }),
    );
    this.#byKind = groupBy(this.found, ({ kind }) => kind);
    this.#bySubject = groupBy(this.found, ({ subject }) => subject);
  }

  /** What is wrong with the fix of one finding, given the survey after it. */
  faultOf(found: Found, after: Survey): string | undefined {
    if (after.#count(found) >= this.#count(found)) return 'the finding would still be there.';
    const unwanted = after.#bySubject
      .get(found.subject)
      ?.find((each) => found.report.fix?.avoids?.includes(each.rule) && this.#isNew(each, after));
    return unwanted && causing(unwanted);
  }

  /** What is worse anywhere, for which any of the fixes that were tried together may be to blame. */
  regressionIn(after: Survey): Regression | undefined {
    const known = new Set(this.state.problems.map(({ message }) => message));
    const problem = after.state.problems.find(({ message }) => !known.has(message));
    if (problem || after.state.units.length < this.state.units.length)
      return {
        unit: undefined,
        description: `the files could no longer be read. ${problem?.message ?? ''}`.trim(),
      };
    const error = after.found.find((each) => each.severity === 'error' && this.#isNew(each, after));
    if (error) return { unit: error.inventory.unit.name, description: causing(error) };
    return this.#resizedIn(after);
  }

  /** A base or a template also serves releases that have no autoscaler, and need their `replicas`. */
  #resizedIn(after: Survey): Regression | undefined {
    const before = new Map(this.#fixedSizes().map(({ subject, replicas }) => [subject, replicas]));
    const resized = after
      .#fixedSizes()
      .find(({ subject, replicas }) => before.has(subject) && before.get(subject) !== replicas);
    if (!resized) return undefined;
    const { unit, name, subject, replicas } = resized;
    return {
      unit,
      description: `${name} of ${unit}, which has no autoscaler, would go from ${before.get(subject)} replicas to ${replicas}.`,
    };
  }

  #fixedSizes() {
    return this.state.units.flatMap(({ inventory }, index) =>
      inventory.workloads
        .filter((workload) => inventory.autoscalersOf(workload).length === 0)
        .map(({ object, replicas }) => ({
          subject: subjectOf(index, inventory, object),
          unit: inventory.unit.name,
          name: nameOf(object),
          replicas,
        })),
    );
  }

  #count({ kind }: Found): number {
    return this.#byKind.get(kind)?.length ?? 0;
  }

  #isNew(found: Found, after: Survey): boolean {
    return after.#count(found) > this.#count(found);
  }
}

/** Two stretches of one file can be units of the same name, so their place in the order counts too. */
function subjectOf(index: number, { unit }: Inventory, object: KubeObject): string {
  return `${index} ${unit.name} ${nameOf(object)}`;
}

function causing({ rule, report, inventory: { unit } }: Found): string {
  // It may be another overlay than the one that is being fixed.
  const where = unit.overlayFile === undefined ? '' : ` in ${unit.name}`;
  return `${rule.id} would fire${where}: ${report.message}`;
}
