import {
  type Addition,
  type Change,
  END,
  type FieldChange,
  type Rewrite,
  set,
} from '../base/change.ts';
import { groupBy } from '../base/collections.ts';
import { EmbeddedFile, EmbeddedSpan } from '../base/embedded.ts';
import { Field } from '../base/field.ts';
import { firstAllowed, Refusal } from '../base/refusal.ts';
import type { SourceFile } from '../base/source-file.ts';
import { applyEdits, editBetween, insertion, withLineEndsOf } from '../base/text-edit.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Fix } from '../rules/rule.ts';
import { editDocument } from '../yaml/edit/edit.ts';
import {
  distinct,
  type EditableFiles,
  type Editor,
  type FileEdit,
  isTarget,
  type PlannedEdit,
} from '../yaml/edit/editor.ts';
import { childLines } from '../yaml/edit/emit.ts';
import { plainEditor } from '../yaml/edit/plain-editor.ts';
import { targetAt } from '../yaml/edit/target.ts';
import { refuseIfFixed } from './guards.ts';

export const NOT_WRITTEN_OUT = 'What would have to change is not written out in a file of yours.';

/** Turns the changes of a fix into edits of the files that the user writes. */
export class Planner {
  constructor(
    private readonly inventory: Inventory,
    private readonly files: EditableFiles,
    private readonly editors: readonly Editor[],
  ) {}

  /** @throws Refusal */
  editsFor({ changes, inOtherBranches }: Fix): FileEdit[] {
    const pieces = changes.flatMap((change) => this.#piecesOf(change));
    const targets = pieces.filter(isTarget);
    const further = inOtherBranches
      ? this.editors.flatMap((editor) => editor.inOtherBranches?.(targets, inOtherBranches) ?? [])
      : [];
    return this.#finish([...pieces, ...further]);
  }

  #piecesOf(change: Change): PlannedEdit[] {
    switch (change.type) {
      case 'choice':
        return this.#firstPossible(change.ways, (way) =>
          way.flatMap((each) => this.#piecesOf(each)),
        );
      case 'rewrite':
        return [rewritten(change)];
      case 'add':
        return [this.#added(change)];
      default:
        return this.#targetsOf(change);
    }
  }

  #firstPossible<Way>(ways: readonly Way[], piecesOf: (way: Way) => PlannedEdit[]): PlannedEdit[] {
    const attempt = (way: Way) => {
      const pieces = piecesOf(way);
      this.#finish(pieces);
      return pieces;
    };
    return firstAllowed(ways, attempt, NOT_WRITTEN_OUT);
  }

  #targetsOf(change: FieldChange): PlannedEdit[] {
    refuseIfFixed(change, this.inventory);
    const ways = this.#editorOf(change).waysToMake(change, this.files);
    return ways.length === 1 ? ways.flat() : this.#firstPossible(ways, (way) => way);
  }

  #editorOf({ field }: FieldChange | Addition): Editor {
    return this.editors.find((editor) => editor.edits(field.origin)) ?? plainEditor;
  }

  #added(addition: Addition): PlannedEdit {
    const { neighbour, value } = this.#editorOf(addition).asWritten(addition);
    const path = [...neighbour.path.slice(0, -1), END];
    const target = targetAt(neighbour, { type: 'set', path, value });
    if (neighbour.parent) return target;
    const { document, editable } = target;
    if (editable.style.isJson)
      throw new Refusal('A JSON file holds one object. Put the new one in a file of its own.');
    const end = document.start + document.text.trimEnd().length;
    const edit = insertion(end, ['', '---', ...childLines(value, editable.style)].join('\n'));
    return { file: document.file, ...withLineEndsOf(document.file.text, edit) };
  }

  /** What is edited in an embedded file becomes a new value of the field that holds it. */
  #finish(pieces: readonly PlannedEdit[]): FileEdit[] {
    const fileOf = (piece: PlannedEdit) => ('file' in piece ? piece.file : piece.document.file);
    const byHolder = groupBy(pieces, (piece) => holderOf(fileOf(piece)));
    const outer = byHolder.get(undefined) ?? [];
    if (outer.length === pieces.length) {
      for (const piece of pieces) this.files.requireEditable(fileOf(piece));
      return spliced(pieces);
    }
    const lifted = [...byHolder.values()].flatMap((inner) => {
      const file = inner[0] && fileOf(inner[0]);
      if (!(file instanceof EmbeddedFile)) return [];
      const text = applyEdits(file.text, spliced(inner));
      const isPatch = file.name !== '';
      return isPatch
        ? targetAt(file.holder, { type: 'set', path: file.holder.path, value: text })
        : this.#piecesOf(set(file.holder, text));
    });
    return this.#finish([...outer, ...lifted]);
  }
}

/** The same for two readings of one embedded file, and nothing for a real file. */
function holderOf(file: SourceFile): string | undefined {
  if (!(file instanceof EmbeddedFile)) return undefined;
  const { file: outer, range } = file.holder.locate();
  return JSON.stringify([outer.name, range, file.holder.path]);
}

/** @throws Refusal */
export function rewritten({ at, edit }: Rewrite): FileEdit {
  // The place of a field is a line of YAML, and not of the language that is being edited.
  const place = at instanceof EmbeddedSpan ? at : at instanceof Field ? undefined : at.locate();
  const made = place?.range && edit(place.file.text, place.range);
  if (!place || !made) throw new Refusal(NOT_WRITTEN_OUT);
  return { file: place.file, ...withLineEndsOf(place.file.text, made) };
}

function spliced(pieces: readonly PlannedEdit[]): FileEdit[] {
  const targets = pieces.filter(isTarget);
  const byDocument = groupBy(targets, ({ document }) => `${document.file.name} ${document.start}`);
  const edited = [...byDocument.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const { document, editable } = first;
    // A loop in a template prints several fields from one line.
    const edits = distinct([first, ...others].map(({ edit }) => edit));
    const { start, end, text } = editBetween(
      editable.text,
      edits.reduce(editDocument, editable).text,
    );
    return { file: document.file, start: document.start + start, end: document.start + end, text };
  });
  const direct = pieces.filter((piece) => 'file' in piece);
  return [...edited, ...distinct(direct)].filter(
    ({ start, end, text }) => start < end || text !== '',
  );
}
