import { groupBy } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import type { AnalysedUnit } from '../check/analyse.ts';
import { safetyOf } from '../check/fix-safety.ts';
import type { RuleFinding } from '../check/run-rules.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { FixSafety } from '../rules/rule.ts';
import { nameOf } from '../rules/wording.ts';
import { lostContainerIn, newLackOf } from './lost-sight.ts';

/** The result of checking the files as if the drafts were written. */
export interface Analysed {
  readonly units: readonly Pick<AnalysedUnit, 'inventory' | 'images' | 'findings'>[];
  readonly problems: readonly Problem[];
}

/** A finding, with keys that recognise it after the files have changed. */
export interface TrackedFinding extends RuleFinding {
  readonly inventory: Inventory;
  readonly unitIndex: number;
  readonly safety: FixSafety | undefined;
  /** Identifies the finding's unit and object. */
  readonly objectKey: string;
  /** `objectKey` plus the rule and severity. It omits lines and numbers, which fixes change. */
  readonly identity: string;
}

/** Something that got worse between two analyses. */
export interface Regression {
  readonly unit: string | undefined;
  /** A sentence to follow "With the fix, ". */
  readonly description: string;
}

export class IndexedAnalysis<State extends Analysed = Analysed> {
  readonly findings: readonly TrackedFinding[];
  readonly #byIdentity: ReadonlyMap<string, readonly TrackedFinding[]>;
  readonly #byObject: ReadonlyMap<string, readonly TrackedFinding[]>;
  readonly #byCause: ReadonlyMap<string, readonly { readonly finding: TrackedFinding }[]>;

  constructor(readonly analysis: State) {
    this.findings = analysis.units.flatMap(({ inventory, findings }, index) =>
      findings.map((finding) => {
        const objectKey = objectKeyOf(index, inventory, finding.report.object);
        const identity = `${objectKey} ${finding.rule.id} ${finding.severity}`;
        const safety = safetyOf(finding, inventory);
        return { ...finding, inventory, unitIndex: index, safety, objectKey, identity };
      }),
    );
    this.#byIdentity = groupBy(this.findings, ({ identity }) => identity);
    this.#byObject = groupBy(this.findings, ({ objectKey }) => objectKey);
    this.#byCause = groupBy(
      this.findings.flatMap((finding) => causesOf(finding).map((cause) => ({ cause, finding }))),
      ({ cause }) => cause,
    );
  }

  /** Returns why the fix of one finding failed, or `undefined` if it worked. */
  failureOf(finding: TrackedFinding, after: IndexedAnalysis): string | undefined {
    if (after.#count(finding) >= this.#count(finding)) return 'the finding would still be there.';
    const successor = this.#successorOf(finding, after);
    return successor ? wouldFire(successor) : this.#blindnessOf(finding, after);
  }

  /** Finds anything that got worse, for which any fix of the batch may be to blame. */
  regressionIn(after: IndexedAnalysis): Regression | undefined {
    const known = new Set(this.analysis.problems.map(({ message }) => message));
    const problem = after.analysis.problems.find(({ message }) => !known.has(message));
    if (problem || after.analysis.units.length < this.analysis.units.length)
      return {
        unit: undefined,
        description: `the files could no longer be read. ${problem?.message ?? ''}`.trim(),
      };
    const error = after.findings.find(
      (each) => each.severity === 'error' && this.#isNew(each, after),
    );
    if (error) return { unit: error.inventory.unit.name, description: wouldFire(error) };
    return this.#resizedIn(after) ?? this.#lostContainerIn(after);
  }

  /** Finds a new finding that is the fixed one in another form, or that its fix says to avoid. */
  #successorOf(finding: TrackedFinding, after: IndexedAnalysis): TrackedFinding | undefined {
    const ofObject = (after.#byObject.get(finding.objectKey) ?? []).filter((each) =>
      finding.report.fix?.avoids?.includes(each.rule),
    );
    const ofCause = causesOf(finding)
      .flatMap((cause) => after.#byCause.get(cause) ?? [])
      .map((each) => each.finding)
      .filter(({ severity }) => severity !== 'advice');
    return [...ofObject, ...ofCause].find((each) => this.#isNew(each, after));
  }

  /** A rule that can no longer look falls silent too, which proves nothing. */
  #blindnessOf({ rule, workloads, unitIndex }: TrackedFinding, after: IndexedAnalysis) {
    const [was, is] = [this.analysis.units[unitIndex], after.analysis.units[unitIndex]];
    for (const name of workloads.map(nameOf)) {
      const lack = was && is && newLackOf(name, rule.needs, was, is);
      if (lack) return `${rule.id} could no longer judge ${name}. ${lack.reason}.`;
    }
    return undefined;
  }

  #lostContainerIn(after: IndexedAnalysis): Regression | undefined {
    for (const [index, was] of this.analysis.units.entries()) {
      const is = after.analysis.units[index];
      const description = is && lostContainerIn(was, is);
      if (description) return { unit: was.inventory.unit.name, description };
    }
    return undefined;
  }

  /** A base or template may also serve releases with no autoscaler, which need their `replicas`. */
  #resizedIn(after: IndexedAnalysis): Regression | undefined {
    const before = new Map(
      this.#unscaledWorkloads().map(({ objectKey, replicas }) => [objectKey, replicas]),
    );
    const resized = after
      .#unscaledWorkloads()
      .find(
        ({ objectKey, replicas }) => before.has(objectKey) && before.get(objectKey) !== replicas,
      );
    if (!resized) return undefined;
    const { unit, name, objectKey, replicas } = resized;
    return {
      unit,
      description: `${name} of ${unit}, which has no autoscaler, would go from ${before.get(objectKey)} replicas to ${replicas}.`,
    };
  }

  #unscaledWorkloads() {
    return this.analysis.units.flatMap(({ inventory }, index) =>
      inventory.workloads
        .filter((workload) => inventory.autoscalersOf(workload).length === 0)
        .map(({ object, replicas }) => ({
          objectKey: objectKeyOf(index, inventory, object),
          unit: inventory.unit.name,
          name: nameOf(object),
          replicas,
        })),
    );
  }

  #count({ identity }: TrackedFinding): number {
    return this.#byIdentity.get(identity)?.length ?? 0;
  }

  #isNew(finding: TrackedFinding, after: IndexedAnalysis): boolean {
    return after.#count(finding) > this.#count(finding);
  }
}

/** The key includes the unit's index, since two parts of one file can be units of the same name. */
function objectKeyOf(index: number, { unit }: Inventory, object: KubeObject): string {
  return `${index} ${unit.name} ${nameOf(object)}`;
}

function causesOf({ unitIndex, report }: TrackedFinding): string[] {
  return report.causes?.map((cause) => `${unitIndex} ${cause}`) ?? [];
}

function wouldFire({ rule, report, inventory: { unit } }: TrackedFinding): string {
  // The rule may fire in another overlay than the one that is being fixed.
  const where = unit.overlayFile === undefined ? '' : ` in ${unit.name}`;
  return `${rule.id} would fire${where}: ${report.message}`;
}
