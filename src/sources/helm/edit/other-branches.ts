import { type BranchChanges, type FieldChange, isFieldChange } from '../../../base/change.ts';
import { childOf, Field } from '../../../base/field.ts';
import { Refusal } from '../../../base/refusal.ts';
import { editDocument } from '../../../yaml/edit/edit.ts';
import type { EditableDocument } from '../../../yaml/edit/editable-document.ts';
import type { PathEdit } from '../../../yaml/edit/path-edit.ts';
import { plainEditOf } from '../../../yaml/edit/plain-editor.ts';
import type { EditTarget } from '../../../yaml/edit/target.ts';
import { entriesAlong, type Entry, type WrittenNode } from '../../../yaml/edit/tree.ts';
import { holdsLogic, notLiteral } from './template-logic.ts';

const PRINTS_NOTHING = /^\s*\{\{-?\s*(?:(?:if|else|end|range|with)\b|\/\*|\$\w+\s*:?=)/;

/**
 * Carries a fix on into the branches of a template that were not rendered.
 * @param made The fix's edits to the branches that were rendered.
 * @throws Refusal
 */
export function otherBranchTargets(
  { document, editable: original }: EditTarget,
  made: readonly PathEdit[],
  changesTo: BranchChanges,
): EditTarget[] {
  const editable = made.reduce(editDocument, original);
  const changes = changesTo(
    new Field(withActions(editable, editable.root, editable.value), document),
  );
  if (!changes)
    throw new Refusal(
      'A part of the template that these values leave out must change too, and how depends on its values.',
    );
  return changes.filter(isFieldChange).map((change) => {
    if (canEdit(editable, change))
      return { document, editable: original, edit: plainEditOf(change) };
    const { path } = change.field;
    const entry = entriesAlong(original.root, path).at(-1);
    throw notLiteral(path, { document, editable: original, entry });
  });
}

function canEdit(editable: EditableDocument, change: FieldChange): boolean {
  const { path } = change.field;
  const entries = entriesAlong(editable.root, path);
  const nearest = entries.at(-1);
  if (!nearest) return false;
  if (entries.length < path.length)
    return nearest.value.form === 'mapping' && !mayPrintEntries(editable, nearest);
  // The finding says nothing about this branch, so a value in it is never overwritten.
  if (change.type === 'set') return false;
  const isRenamed = change.type === 'move' && change.to.path.length === path.length;
  return isRenamed || !holdsLogic(editable, nearest);
}

function mayPrintEntries(editable: EditableDocument, { start, end }: Entry): boolean {
  return editable.logicAround(start, end).some((line) => !PRINTS_NOTHING.test(line));
}

/** Restores the template actions that were masked in order to parse the document. */
function withActions(
  editable: EditableDocument,
  { form, start, end, entries }: WrittenNode,
  value: unknown,
): unknown {
  const children = entries.map(
    (entry) => [entry.key, withActions(editable, entry.value, childOf(value, entry.key))] as const,
  );
  if (form === 'mapping') return Object.fromEntries(children);
  if (form === 'list') return children.map(([, child]) => child);
  return editable.isLiteral(start, end) ? value : editable.text.slice(start, end);
}
