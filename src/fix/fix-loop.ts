import { groupBy } from '../base/collections.ts';
import { Refusal } from '../base/refusal.ts';
import { applyEdits } from '../base/text-edit.ts';
import { RULES } from '../rules/catalogue.ts';
import type { EditableFiles, Editor, FileEdit } from '../yaml/edit/editor.ts';
import { type AppliedFix, FixBatch, spell } from './batch.ts';
import { Planner } from './plan.ts';
import { sideEffectOf } from './side-effects.ts';
import { type Analysed, type Found, type Regression, Survey } from './survey.ts';

/** The new text of each file that is to change, by its name. */
export type Drafts = ReadonlyMap<string, string>;

export interface FixHost<State extends Analysed> {
  /** Checks the files as they would be. */
  analyse(drafts: Drafts): Promise<State>;
  filesWith(drafts: Drafts): EditableFiles;
  readonly editors: readonly Editor[];
  isWanted(found: Found): boolean;
}

export interface FixOutcome<State extends Analysed> {
  readonly drafts: Drafts;
  readonly applied: readonly AppliedFix[];
  readonly survey: Survey<State>;
  refusalOf(found: Found): Refusal | undefined;
}

/** Far more than any object has findings. It only keeps two fixes from undoing each other for ever. */
const MOST_MENDS_OF_A_KIND = 50;

/**
 * Makes fixes in memory, round by round, until none is left. Each round takes those of one rule
 * that do not touch each other, checks the result, and keeps it only if each has done its job and no harm.
 */
export async function applyFixes<State extends Analysed>(
  host: FixHost<State>,
): Promise<FixOutcome<State>> {
  const mender = new FixLoop(host, new Survey(await host.analyse(new Map())));
  // One fix can clear the way for another that was refused, and a second run must change nothing.
  while (await mender.pass());
  return mender;
}

class FixLoop<State extends Analysed> implements FixOutcome<State> {
  drafts: Drafts = new Map();
  readonly applied: AppliedFix[] = [];
  readonly #refusals = new Map<string, Refusal>();
  readonly #timesMended = new Map<string, number>();

  constructor(
    private readonly host: FixHost<State>,
    public survey: Survey<State>,
  ) {}

  refusalOf(found: Found): Refusal | undefined {
    return this.#refusals.get(keyOf(found));
  }

  /** @returns Whether a fix was made after another had been refused. */
  async pass(): Promise<boolean> {
    this.#refusals.clear();
    let isStale = false;
    let batch = this.#nextBatch();
    while (batch.length > 0) {
      const count = this.applied.length;
      const suspects = await this.#attempt(batch);
      isStale ||= this.applied.length > count && this.#refusals.size > 0;
      batch = suspects ?? this.#nextBatch();
    }
    return isStale;
  }

  /** @returns What to try next, if some harm was done and it is not yet known by which fix. */
  async #attempt(groups: readonly AppliedFix[][]): Promise<AppliedFix[][] | undefined> {
    const batch = groups.flat();
    const tried = batch.flatMap(({ found }) => found);
    const drafts = withEdits(
      this.drafts,
      batch.flatMap(({ edits }) => edits),
    );
    const after = new Survey(await this.host.analyse(drafts));
    const harm =
      this.survey.regressionIn(after) ?? sideEffectOf(tried, this.survey.state, after.state);
    if (harm && groups.length > 1) return suspectsAmong(groups, harm);
    const refused = this.#refusals.size;
    for (const found of tried) {
      const fault = harm?.description ?? this.survey.faultOf(found, after);
      if (fault !== undefined)
        this.#refusals.set(keyOf(found), new Refusal(`With the fix, ${fault}`));
    }
    if (this.#refusals.size > refused) return undefined;
    [this.drafts, this.survey] = [drafts, after];
    for (const each of batch) {
      this.applied.push(each);
      for (const { kind } of each.found)
        this.#timesMended.set(kind, (this.#timesMended.get(kind) ?? 0) + 1);
    }
    return undefined;
  }

  #nextBatch(): AppliedFix[][] {
    const files = this.host.filesWith(this.drafts);
    const subjects = new Set<string>();
    const batch = new FixBatch();
    const ordered = this.survey.found.toSorted(
      (a, b) => RULES.indexOf(a.rule) - RULES.indexOf(b.rule),
    );
    for (const found of ordered) {
      if (batch.rule && batch.rule !== found.rule) break;
      const isOpen =
        !this.refusalOf(found) && (this.#timesMended.get(found.kind) ?? 0) < MOST_MENDS_OF_A_KIND;
      const { fix } = found.report;
      if (
        !fix ||
        !found.safety ||
        subjects.has(found.subject) ||
        !isOpen ||
        !this.host.isWanted(found)
      )
        continue;
      try {
        const edits = new Planner(found.inventory, files, this.host.editors).editsFor(fix);
        if (batch.add(found, edits)) subjects.add(found.subject);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.#refusals.set(keyOf(found), error);
      }
    }
    return batch.groups;
  }
}

/** Those in the unit that was harmed, or else half of them. */
function suspectsAmong(groups: readonly AppliedFix[][], { unit }: Regression): AppliedFix[][] {
  const isNear = ({ found }: AppliedFix) =>
    found.some(({ inventory }) => inventory.unit.name === unit);
  const near = groups.filter((group) => group.some(isNear));
  return near.length > 0 && near.length < groups.length
    ? near
    : groups.slice(0, groups.length >> 1);
}

function withEdits(drafts: Drafts, edits: readonly FileEdit[]): Drafts {
  const distinct = new Map(edits.map((edit) => [spell(edit), edit])).values();
  const edited = [...groupBy(distinct, ({ file }) => file.name)].map(
    ([name, own]) => [name, applyEdits(own[0]?.file.text ?? '', own)] as const,
  );
  return new Map([...drafts, ...edited]);
}

function keyOf({ kind, report }: Found): string {
  return `${kind} ${report.message}`;
}
