import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { groupBy } from '../base/collections.ts';
import { orRefusal, Refusal } from '../base/refusal.ts';
import { applyEdits } from '../base/text-edit.ts';
import { RULES } from '../rules/catalogue.ts';
import type { EditableFiles, Editor } from '../yaml/edit/editor.ts';
import { type AppliedFix, type Drafts, editKey, FixBatch } from './batch.ts';
import {
  type Analysed,
  IndexedAnalysis,
  type Regression,
  type TrackedFinding,
} from './indexed-analysis.ts';
import type { OtherEnvironments } from './other-environments.ts';
import { Planner } from './plan.ts';
import { SharedFiles } from './shared-files.ts';
import { sideEffectOf } from './side-effects.ts';

export type Selection = (finding: TrackedFinding) => boolean;

export interface FixHost<State extends Analysed> {
  /** Checks the files as if the drafts were written. */
  analyse(drafts: Drafts): Promise<State>;
  filesWith(drafts: Drafts): EditableFiles;
  readonly editors: readonly Editor[];
  /** It is there if `analyse` checks only one environment. */
  readonly otherEnvironments: OtherEnvironments | undefined;
}

export interface FixOutcome<State extends Analysed> {
  readonly drafts: Drafts;
  readonly applied: readonly AppliedFix[];
  readonly latest: IndexedAnalysis<State>;
  refusalOf(finding: TrackedFinding): Refusal | undefined;
}

/** This only keeps two fixes from undoing each other for ever. No object has so many findings. */
const MAX_FIXES_PER_IDENTITY = 50;

/** Planning an edit of values runs helm. */
const planning = pLimit(availableParallelism());

/**
 * Makes fixes in memory, batch by batch, until none is left. A batch holds non-overlapping fixes
 * of one rule, and is kept only if each removes its finding and nothing gets worse.
 */
export class FixLoop<State extends Analysed> implements FixOutcome<State> {
  drafts: Drafts = new Map();
  readonly applied: AppliedFix[] = [];
  readonly #refusals = new Map<string, Refusal>();
  readonly #timesFixed = new Map<string, number>();
  readonly #shared = new SharedFiles();
  #isWanted: Selection = () => false;

  constructor(
    private readonly host: FixHost<State>,
    public latest: IndexedAnalysis<State>,
  ) {}

  refusalOf(finding: TrackedFinding): Refusal | undefined {
    return this.#refusals.get(keyOf(finding));
  }

  /** Makes the wanted fixes. It can be called again with more of them, and goes on from there. */
  async fixAll(isWanted: Selection): Promise<void> {
    this.#isWanted = isWanted;
    // One fix can clear the way for another that was refused, and a second run must change nothing.
    while (await this.#pass());
  }

  /** Tries every fix. Returns whether one was made after another had been refused. */
  async #pass(): Promise<boolean> {
    this.#refusals.clear();
    this.#shared.clear();
    let isStale = false;
    let batch = await this.#nextBatch();
    while (batch.length > 0) {
      const count = this.applied.length;
      const suspects = await this.#attempt(batch);
      isStale ||= this.applied.length > count && this.#refusals.size > 0;
      batch = suspects ?? (await this.#nextBatch());
    }
    return isStale;
  }

  /** Tries a batch. After a regression whose cause is unclear, returns a smaller one to try. */
  async #attempt(groups: readonly AppliedFix[][]): Promise<AppliedFix[][] | undefined> {
    const batch = groups.flat();
    const tried = batch.flatMap(({ findings }) => findings);
    const drafts = withFixes(this.drafts, batch);
    const after = new IndexedAnalysis(await this.host.analyse(drafts));
    const regression =
      this.latest.regressionIn(after) ??
      sideEffectOf(tried, this.latest.analysis, after.analysis) ??
      (await this.host.otherEnvironments?.regressionBetween(this.drafts, drafts, tried));
    if (regression && groups.length > 1) return suspectsAmong(groups, regression);
    if (regression && this.#narrows(batch, regression)) return undefined;
    const refused = this.#refusals.size;
    for (const finding of tried) {
      const failure = regression?.description ?? this.latest.failureOf(finding, after);
      if (failure !== undefined)
        this.#refusals.set(keyOf(finding), new Refusal(`With the fix, ${failure}`));
    }
    if (this.#refusals.size > refused) return undefined;
    [this.drafts, this.latest] = [drafts, after];
    for (const fix of batch) this.applied.push(fix);
    for (const { identity } of tried)
      this.#timesFixed.set(identity, (this.#timesFixed.get(identity) ?? 0) + 1);
    return undefined;
  }

  /** Rules out the files of fixes that harm another unit. Returns whether any is now to be planned again. */
  #narrows(batch: readonly AppliedFix[], { unit, description }: Regression): boolean {
    const why = new Refusal(`With the fix, ${description}`);
    const ruledOut = batch.flatMap(({ findings, edits }) =>
      findings
        .filter(({ inventory }) => unit !== undefined && inventory.unit.name !== unit)
        .map((finding) => this.#shared.ruleOut(keyOf(finding), edits, why)),
    );
    return ruledOut.includes(true);
  }

  /** Returns the fixes of the first rule that has any. */
  async #nextBatch(): Promise<AppliedFix[][]> {
    const files = this.host.filesWith(this.drafts);
    const open = this.latest.findings.filter((finding) => this.#isOpen(finding));
    const byRule = groupBy(open, ({ rule }) => rule);
    for (const rule of RULES) {
      const byObject = groupBy(byRule.get(rule) ?? [], ({ objectKey }) => objectKey);
      const planned = await planning.map(byObject.values(), (own) => this.#planFirst(own, files));
      const batch = new FixBatch();
      for (const each of planned) if (each) batch.add(each.finding, each.edits);
      const { groups } = batch;
      if (groups.length > 0) return groups;
    }
    return [];
  }

  #isOpen(finding: TrackedFinding): boolean {
    return (
      finding.safety !== undefined &&
      this.#isWanted(finding) &&
      !this.refusalOf(finding) &&
      (this.#timesFixed.get(finding.identity) ?? 0) < MAX_FIXES_PER_IDENTITY
    );
  }

  /** Plans the first of one object's findings that is not refused. */
  async #planFirst(findings: readonly TrackedFinding[], files: EditableFiles) {
    for (const finding of findings) {
      const { report, inventory } = finding;
      const key = keyOf(finding);
      const planner = new Planner(inventory, this.#shared.filesFor(key, files), this.host.editors);
      const plan = report.fix && (await orRefusal(planner.planFor(report.fix)));
      if (plan instanceof Refusal) this.#refusals.set(key, this.#shared.reasonFor(key) ?? plan);
      else if (plan)
        return { finding: { ...finding, report: { ...report, fix: plan.fix } }, edits: plan.edits };
    }
    return undefined;
  }
}

/** Narrows a batch to the groups in the unit that regressed, or else to its first half. */
function suspectsAmong(groups: readonly AppliedFix[][], { unit }: Regression): AppliedFix[][] {
  const isInUnit = ({ findings }: AppliedFix) =>
    findings.some(({ inventory }) => inventory.unit.name === unit);
  const inUnit = groups.filter((group) => group.some(isInUnit));
  return inUnit.length > 0 && inUnit.length < groups.length
    ? inUnit
    : groups.slice(0, groups.length >> 1);
}

function withFixes(drafts: Drafts, fixes: readonly AppliedFix[]): Drafts {
  const edits = fixes.flatMap((fix) => fix.edits);
  const distinct = new Map(edits.map((edit) => [editKey(edit), edit])).values();
  const edited = [...groupBy(distinct, ({ file }) => file.name)].map(
    ([name, own]) => [name, applyEdits(own[0]?.file.text ?? '', own)] as const,
  );
  return new Map([...drafts, ...edited]);
}

function keyOf({ identity, report }: TrackedFinding): string {
  return `${identity} ${report.message}`;
}
