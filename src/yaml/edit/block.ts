import type { Key } from '../../base/field.ts';
import {
  deletion,
  endOfLine,
  insertion,
  startOfComments,
  startOfLine,
  startOfNextLine,
  startsLine,
  type TextEdit,
} from '../../base/text-edit.ts';
import type { EditableDocument } from './editable-document.ts';
import { blockLines, indented, valueLines, type Verbatim } from './emit.ts';
import { columnOf } from './style.ts';
import type { Entry, WrittenNode } from './tree.ts';

export interface NewEntry {
  readonly key: Key;
  readonly value: unknown;
  readonly before: Entry | undefined;
  /** Whether the new entry takes the place of `before`, and so inherits the comments above it. */
  readonly replacesBefore: boolean;
}

/**
 * Yields the ways to add to a block collection, the most natural first.
 * @param owner The entry whose value is the collection.
 */
export function* blockInsertions(
  editable: EditableDocument,
  collection: WrittenNode,
  owner: Entry | undefined,
  { key, value, before, replacesBefore }: NewEntry,
): Generator<TextEdit> {
  const { text, language } = editable;
  const lines = blockLines(key, value, editable.style);
  const from = owner?.start ?? collection.start;
  const unconditional = collection.entries.filter(({ start }) =>
    language.isUnconditional(text.slice(from, start)),
  );
  if (before && (replacesBefore || unconditional.includes(before)))
    yield insertBefore(text, before, lines, replacesBefore);
  const last = collection.entries.at(-1);
  const canFollow = last && (collection.form === 'list' || !endsInOpenText(text, last));
  if (canFollow && editable.logicAround(from, collection.end).length === 0)
    yield insertAfter(text, last, lines);
  if (collection.form === 'list') return;
  // A template may print more of an entry, unless its value is a scalar on one line.
  const line = unconditional.findLast(
    ({ start, value: { form, start: at, end } }) =>
      form === 'scalar' && !/[|>]/.test(text.charAt(at)) && end <= endOfLine(text, start),
  );
  if (line) yield insertAfter(text, line, lines);
  for (const entry of unconditional.slice(-1)) yield insertBefore(text, entry, lines, false);
}

/** Whether an entry ends the file with a block of text that has no line end. kustomize would see one that is added. */
function endsInOpenText(text: string, { value }: Entry): boolean {
  const last = value.entries.at(-1);
  if (last) return endsInOpenText(text, last);
  return value.end === text.length && /^[|>](?!\d?-)/.test(text.slice(value.start, value.end));
}

function insertBefore(
  text: string,
  { start }: Entry,
  lines: string[],
  replacesBefore: boolean,
): TextEdit {
  const indent = ' '.repeat(columnOf(text, start));
  const block = `${indented(lines, indent).join('\n')}\n`;
  if (!startsLine(text, start)) return insertion(start, `${block.trimStart()}${indent}`);
  return insertion(
    replacesBefore ? startOfLine(text, start) : startOfOwnComments(text, start),
    block,
  );
}

function insertAfter(text: string, entry: Entry, lines: string[]): TextEdit {
  const indent = ' '.repeat(columnOf(text, entry.start));
  return insertion(endOfEntry(text, entry), `\n${indented(lines, indent).join('\n')}`);
}

/** Only comments in an entry's own column count as belonging to it. */
function startOfOwnComments(text: string, start: number): number {
  return startOfComments(text, start, new RegExp(`^ {${columnOf(text, start)}}#`));
}

/** Returns an entry's end, including the further-indented comments below it. */
function endOfEntry(text: string, { start, end }: Entry): number {
  const lineEnd = endOfLine(text, end);
  const deeper = new RegExp(`(?:\\r?\\n {${columnOf(text, start) + 1},}#.*)*`, 'y');
  deeper.lastIndex = lineEnd;
  return lineEnd + (deeper.exec(text)?.[0].length ?? 0);
}

/** @param isMoved Whether the entry was copied elsewhere with its comments, so they go too. */
export function blockRemoval(
  { text }: EditableDocument,
  collection: WrittenNode,
  owner: Entry | undefined,
  entry: Entry,
  isMoved: boolean,
): TextEdit[] {
  const end = isMoved ? endOfEntry(text, entry) : endOfLine(text, entry.end);
  if (!startsLine(text, entry.start)) {
    if (collection.entries.length === 1) return [{ start: entry.start, end, text: '{}' }];
    return [deletion(entry.start, end + text.slice(end).search(/\S|$/))];
  }
  const start = isMoved ? startOfOwnComments(text, entry.start) : startOfLine(text, entry.start);
  const isLastLine = end === text.length;
  const lines = isLastLine
    ? deletion(endOfLine(text, startOfLine(text, start - 1)), end)
    : deletion(start, startOfNextLine(text, end));
  if (collection.entries.length > 1 || !owner) return [lines];
  return [insertion(owner.head, collection.form === 'list' ? ' []' : ' {}'), lines];
}

/** Gives a key in block style a whole new value. A comment on its line stays there. */
export function blockReplacement(
  { text, style }: EditableDocument,
  entry: Entry,
  value: unknown,
): TextEdit[] {
  // A list may stand in the column of its key, but not in that of a dash.
  const listStep = typeof entry.key === 'number' ? style.step : style.listStep;
  const [first = '', ...rest] = valueLines(value, { ...style, listStep });
  const body = indented(rest, ' '.repeat(columnOf(text, entry.start)));
  return [
    { start: entry.head, end: entry.end, text: first },
    insertion(endOfLine(text, entry.end), body.map((line) => `\n${line}`).join('')),
  ];
}

/** Returns an entry's value and comments, outdented so that they can be written at any depth. */
export function blockSpelling(
  text: string,
  entry: Entry,
  withCommentsAbove: boolean,
): Verbatim['block'] {
  const margin = new RegExp(`^ {0,${columnOf(text, entry.start)}}`);
  const linesIn = (start: number, end: number) => text.slice(start, end).split(/\r?\n/);
  const [first = '', ...rest] = linesIn(entry.head, endOfEntry(text, entry));
  const above =
    withCommentsAbove && startsLine(text, entry.start)
      ? linesIn(startOfOwnComments(text, entry.start), entry.start).slice(0, -1)
      : [];
  const outdented = (lines: string[]) => lines.map((line) => line.replace(margin, ''));
  return { above: outdented(above), lines: [first, ...outdented(rest)] };
}
