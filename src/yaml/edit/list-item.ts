import { getOrCreate } from '../../base/collections.ts';
import type { Key } from '../../base/field.ts';
import {
  editBetween,
  indentAt,
  startOfLine,
  startsLine,
  type TextEdit,
} from '../../base/text-edit.ts';
import { editDocument } from './edit.ts';
import { EditableDocument, PLAIN_YAML } from './editable-document.ts';
import type { PathEdit } from './path-edit.ts';
import { allEntries, entryOf } from './tree.ts';

/**
 * Returns the one change of text that makes some edits in a document. Each edit parses its document
 * again, so an item of a List is edited on its own, or the cost would grow with the square of the List.
 * @throws Refusal
 */
export function textEditOf(editable: EditableDocument, edits: readonly PathEdit[]): TextEdit {
  const index = itemEditedBy(edits);
  const item = index === undefined ? undefined : listOfOneItem(editable, index);
  const before = item?.editable ?? editable;
  const after = (item ? edits.map(inFirstItem) : edits).reduce(editDocument, before);
  const { start, end, text } = editBetween(before.text, after.text);
  const shift = item?.shift ?? 0;
  return { start: start + shift, end: end + shift, text };
}

/** Returns the index of the item that all the edits lie strictly within, if there is one. */
function itemEditedBy(edits: readonly PathEdit[]): number | undefined {
  const paths = edits.flatMap((edit) =>
    edit.type === 'move' ? [edit.path, edit.to] : [edit.path],
  );
  const index = paths[0]?.[1];
  const isInItem = (path: readonly Key[]) =>
    path.length > 2 && path[0] === 'items' && path[1] === index;
  return typeof index === 'number' && paths.every(isInItem) ? index : undefined;
}

function inFirstItem(edit: PathEdit): PathEdit {
  const path = edit.path.with(1, 0);
  return edit.type === 'move' ? { ...edit, path, to: edit.to.with(1, 0) } : { ...edit, path };
}

const anchored = new WeakMap<EditableDocument, boolean>();

/** Cuts a List down to one item. `shift` turns an offset in the result into one in the whole List. */
function listOfOneItem(
  whole: EditableDocument,
  index: number,
): { editable: EditableDocument; shift: number } | undefined {
  const { text, root } = whole;
  const items = entryOf(root, 'items');
  const item = items?.value.entries[index];
  if (!items || !item || whole.language !== PLAIN_YAML) return undefined;
  // Through an anchor, an edit of one item could change another.
  const hasAnchor = () => [...allEntries(root)].some(({ value }) => value.anchor !== undefined);
  if (getOrCreate(anchored, whole, hasAnchor)) return undefined;

  const lineEnd = text.charAt(text.indexOf('\n') - 1) === '\r' ? '\r\n' : '\n';
  const cut = (head: string, start: number, end: number, tail = '') => ({
    editable: new EditableDocument(head + text.slice(start, end) + tail, PLAIN_YAML, whole.style),
    shift: start - head.length,
  });
  if (items.value.isFlow) {
    const indent = indentAt(text, item.start);
    const head = startsLine(text, item.start)
      ? `{"items":[${lineEnd}${indent}`
      : `${indent}{"items":[`;
    return cut(head, item.start, item.end, ']}');
  }
  const next = items.value.entries[index + 1] ?? root.entries[root.entries.indexOf(items) + 1];
  const end = next ? startOfLine(text, next.start) : text.length;
  return cut(`items:${lineEnd}`, startOfLine(text, item.start), end);
}
