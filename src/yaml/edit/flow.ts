import {
  deletion,
  endOfLine,
  indentAt,
  insertion,
  startOfLine,
  startOfNextLine,
  startsLine,
  type TextEdit,
} from '../../base/text-edit.ts';
import type { NewEntry } from './block.ts';
import type { EditableDocument } from './editable-document.ts';
import { flowEntry, flowText } from './emit.ts';
import type { Entry, WrittenNode } from './tree.ts';

/** What may follow an entry that has its line to itself. */
const REST_OF_LINE = /^(\s*,)?\s*(#.*)?$/;

/** Adds to a collection in brackets that is not empty. */
export function flowInsertion(
  { text, style }: EditableDocument,
  last: Entry,
  { key, value, before }: NewEntry,
): TextEdit[] {
  const neighbour = before ?? last;
  const indent = startsLine(text, neighbour.start) ? indentAt(text, neighbour.start) : undefined;
  const entry = flowEntry(key, value, style, style.isJson ? indent : undefined);
  const gap = indent === undefined ? style.gap : `\n${indent}`;
  if (before) return [insertion(before.start, `${entry},${gap}`)];
  const lineEnd = endOfLine(text, last.end);
  const rest = REST_OF_LINE.exec(text.slice(last.end, lineEnd));
  if (!rest || indent === undefined) return [insertion(last.end, `,${gap}${entry}`)];
  return rest[1]
    ? [insertion(lineEnd, `${gap}${entry},`)]
    : [insertion(last.end, ','), insertion(lineEnd, `${gap}${entry}`)];
}

/** @param isMoved Whether the entry was copied elsewhere. If so, a comment beside it stays. */
export function flowRemoval(
  { text }: EditableDocument,
  collection: WrittenNode,
  entry: Entry,
  isMoved: boolean,
): TextEdit[] {
  const index = collection.entries.indexOf(entry);
  const [previous, next] = [collection.entries[index - 1], collection.entries[index + 1]];
  const around = text.slice(collection.start, entry.start) + text.slice(entry.end, collection.end);
  if (!previous && !next && !around.includes('#'))
    return [deletion(collection.start + 1, collection.end - 1)];
  const rest = REST_OF_LINE.exec(text.slice(entry.end, endOfLine(text, entry.end)));
  if (!rest || !startsLine(text, entry.start)) {
    const isFirstOnLine = !previous || startsLine(text, entry.start);
    return next && (isFirstOnLine || !rest)
      ? [deletion(entry.start, next.start)]
      : [deletion(previous?.end ?? entry.start, entry.end)];
  }
  const lines =
    isMoved && rest[2]
      ? deletion(entry.start, text.indexOf('#', entry.end))
      : deletion(startOfLine(text, entry.start), startOfNextLine(text, entry.end));
  if (next || rest[1] || !previous) return [lines];
  const comma = text.indexOf(',', previous.end);
  return [deletion(comma, comma + 1), lines];
}

/** Gives a key or item in brackets a whole new value. */
export function flowReplacement(
  { text, style }: EditableDocument,
  entry: Entry,
  value: unknown,
): TextEdit[] {
  const isMultiline = style.isJson && startsLine(text, entry.start);
  const written = flowText(value, style, isMultiline ? indentAt(text, entry.start) : undefined);
  const { start, end, form } = entry.value;
  return [{ start, end, text: form === 'empty' ? ` ${written}` : written }];
}
