import {
  type Addition,
  type Change,
  END,
  isFieldChange,
  type Rewrite,
  set,
} from '../base/change.ts';
import { groupBy } from '../base/collections.ts';
import { EmbeddedFile, EmbeddedSpan } from '../base/embedded.ts';
import { Field, type Origin } from '../base/field.ts';
import { firstAllowedInTurn, Refusal } from '../base/refusal.ts';
import type { SourceFile } from '../base/source-file.ts';
import { applyEdits, endOfLine, insertion, withLineEndsOf } from '../base/text-edit.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Fix } from '../rules/rule.ts';
import {
  type ChangedInputs,
  type EditableFiles,
  type Editor,
  type FileEdit,
  isTarget,
  type PlannedEdit,
  withoutRepeats,
} from '../yaml/edit/editor.ts';
import { childLines } from '../yaml/edit/emit.ts';
import { textEditOf } from '../yaml/edit/list-item.ts';
import { plainEditor } from '../yaml/edit/plain-editor.ts';
import { targetAt } from '../yaml/edit/target.ts';
import { requireChangeable } from './guards.ts';
import { objectAround } from './objects.ts';

const NOT_WRITTEN_OUT = 'What would have to change is not written out in a file of yours.';

/** Turns the changes of a fix into edits of the files that the user writes. */
export class Planner {
  constructor(
    private readonly inventory: Inventory,
    private readonly files: EditableFiles,
    private readonly editors: readonly Editor[],
  ) {}

  /**
   * Plans a fix, or else the first of its fallbacks that can be written.
   * @throws Refusal
   */
  planFor(best: Fix): Promise<{ fix: Fix; edits: FileEdit[] }> {
    const withFallbacks = (fix?: Fix): Fix[] => (fix ? [fix, ...withFallbacks(fix.otherwise)] : []);
    const plan = async (fix: Fix) => ({ fix, edits: await this.#editsFor(fix) });
    return firstAllowedInTurn(withFallbacks(best), plan, NOT_WRITTEN_OUT);
  }

  async #editsFor({ changes, inOtherBranches }: Fix): Promise<FileEdit[]> {
    const planned = await this.#planAll(changes, true);
    const targets = planned.filter(isTarget);
    const further = inOtherBranches
      ? this.editors.flatMap((editor) => editor.inOtherBranches?.(targets, inOtherBranches) ?? [])
      : [];
    return this.#toFileEdits([...planned, ...further]);
  }

  /** @param areApplied Whether the changes are to the inventory's objects, and not to what renders those. */
  async #planAll(changes: readonly Change[], areApplied: boolean): Promise<PlannedEdit[]> {
    if (areApplied)
      for (const change of changes.filter(isFieldChange)) requireChangeable(change, this.inventory);
    const inputs = await this.#inputsFor(changes);
    const replaced = new Set(inputs.flatMap((each) => each.replaced));
    const throughInputs = changes.filter((change) => !replaced.has(change));
    const instead = inputs.flatMap((each) => each.instead);
    const plan = async (usesInputs: boolean) => {
      const planned = usesInputs ? await this.#planAll(instead, false) : [];
      for (const change of usesInputs ? throughInputs : changes)
        planned.push(...(await this.#plan(change, areApplied)));
      return planned;
    };
    return inputs.length > 0 ? this.#firstPossible([true, false], plan) : plan(false);
  }

  async #inputsFor(changes: readonly Change[]): Promise<ChangedInputs[]> {
    const ofObjects = changes.filter((change) => 'field' in change);
    const found: ChangedInputs[] = [];
    for (const [origin, own] of groupBy(ofObjects, ({ field }) => field.origin)) {
      const inputs = await this.#editorOf(origin).throughInputs?.(own);
      if (inputs) found.push(inputs);
    }
    return found;
  }

  async #plan(change: Change, isApplied: boolean): Promise<PlannedEdit[]> {
    if ('field' in change) {
      const ways = this.editors.flatMap((editor) => editor.beforeSubstitution?.(change) ?? []);
      if (ways.length > 0)
        return this.#firstPossible(ways, (way) =>
          this.#planAll([way], isApplied && way.field.parent === change.field.parent),
        );
    }
    switch (change.type) {
      case 'choice':
        return this.#firstPossible(change.ways, (way) => this.#planAll(way, isApplied));
      case 'rewrite':
        return [editOfRewrite(change)];
      case 'add':
        return [this.#planAddition(change)];
      default: {
        const ways = this.#editorOf(change.field.origin).waysToMake(change, this.files, !isApplied);
        return ways.length === 1 ? ways.flat() : this.#firstPossible(ways, async (way) => way);
      }
    }
  }

  #firstPossible<Way>(
    ways: readonly Way[],
    plan: (way: Way) => Promise<PlannedEdit[]>,
  ): Promise<PlannedEdit[]> {
    const attempt = async (way: Way) => {
      const planned = await plan(way);
      await this.#toFileEdits(planned);
      return planned;
    };
    return firstAllowedInTurn(ways, attempt, NOT_WRITTEN_OUT);
  }

  #editorOf(origin: Origin): Editor {
    return this.editors.find((editor) => editor.edits(origin)) ?? plainEditor;
  }

  #planAddition(addition: Addition): PlannedEdit {
    const written = this.#editorOf(addition.field.origin).asWritten(addition, this.files);
    if ('file' in written) return written;
    const { neighbour, value } = written;
    const path = [...neighbour.path.slice(0, -1), END];
    const target = targetAt(neighbour, { type: 'set', path, value });
    if (neighbour.parent) return target;
    const { document, editable } = target;
    if (editable.style.isJson)
      throw new Refusal('A JSON file holds one object. Put the new one in a file of its own.');
    const end = document.start + endOfLine(document.text, document.text.trimEnd().length);
    const edit = insertion(end, ['', '---', ...childLines(value, editable.style)].join('\n'));
    return { file: document.file, ...withLineEndsOf(document.file.text, edit) };
  }

  /** An edit inside an embedded file becomes a new value for the field that holds the file. */
  async #toFileEdits(planned: readonly PlannedEdit[]): Promise<FileEdit[]> {
    const fileOf = (edit: PlannedEdit) => ('file' in edit ? edit.file : edit.document.file);
    const byHolder = groupBy(planned, (edit) => holderOf(fileOf(edit)));
    const outer = byHolder.get(undefined) ?? [];
    if (outer.length === planned.length) {
      for (const edit of planned) this.files.requireEditable(fileOf(edit));
      return splice(planned);
    }
    const lifted: PlannedEdit[] = [];
    for (const inner of byHolder.values()) {
      const file = inner[0] && fileOf(inner[0]);
      if (!(file instanceof EmbeddedFile)) continue;
      // A holder may also be a patch, or the object that deploys a chart with values of its own.
      const isApplied = objectAround(file.holder, this.inventory) !== undefined;
      const change = set(file.holder, applyEdits(file.text, splice(inner)));
      lifted.push(...(await this.#planAll([change], isApplied)));
    }
    return this.#toFileEdits([...outer, ...lifted]);
  }
}

/** Returns a key that two readings of one embedded file share, or `undefined` for a real file. */
function holderOf(file: SourceFile): string | undefined {
  if (!(file instanceof EmbeddedFile)) return undefined;
  const { file: outer, range } = file.holder.locate();
  return JSON.stringify([outer.name, range, file.holder.path]);
}

/** @throws Refusal */
export function editOfRewrite({ at, edit }: Rewrite): FileEdit {
  // A `Field` is located in YAML, not in the language that the rewrite edits.
  const place = at instanceof EmbeddedSpan ? at : at instanceof Field ? undefined : at.locate();
  const made = place?.range && edit(place.file.text, place.range);
  if (!place || !made) throw new Refusal(NOT_WRITTEN_OUT);
  return { file: place.file, ...withLineEndsOf(place.file.text, made) };
}

function splice(planned: readonly PlannedEdit[]): FileEdit[] {
  const targets = planned.filter(isTarget);
  const byDocument = groupBy(targets, ({ document }) => `${document.file.name} ${document.start}`);
  const edited = [...byDocument.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const { document, editable } = first;
    const edits = withoutRepeats([first, ...others].map(({ edit }) => edit));
    const { start, end, text } = textEditOf(editable, edits);
    return { file: document.file, start: document.start + start, end: document.start + end, text };
  });
  const direct = planned.filter((edit) => 'file' in edit);
  return [...edited, ...withoutRepeats(direct)].filter(
    ({ start, end, text }) => start < end || text !== '',
  );
}
