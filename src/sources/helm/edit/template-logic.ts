import { formatPath, type Key } from '../../../base/field.ts';
import { Refusal } from '../../../base/refusal.ts';
import { locationOf } from '../../../base/source-file.ts';
import { startOfLine } from '../../../base/text-edit.ts';
import type { Document } from '../../../yaml/document.ts';
import type { EditableDocument } from '../../../yaml/edit/editable-document.ts';
import type { Entry } from '../../../yaml/edit/tree.ts';

/** An entry of a template. An `entry` of `undefined` stands for the whole object. */
export interface TemplateEntry {
  readonly document: Document;
  readonly editable: EditableDocument;
  readonly entry: Entry | undefined;
}

const VALUE = /\.Values\.([\w.]+)/;
const HELPER = /(?:include|template) "([^"]+)"/;

/** Whether actions print lines of an entry, or decide which of its lines are printed. */
export function holdsLogic(editable: EditableDocument, { start, end, value }: Entry): boolean {
  const isClosed =
    value.isFlow || (value.form === 'scalar' && !/[|>]/.test(editable.text.charAt(value.start)));
  if (
    editable.logicIn(start, end).length > 0 ||
    /\bn?indent\b/.test(editable.text.slice(start, end))
  )
    return true;
  // An `end` only closes what was opened before it.
  return (
    !isClosed && editable.logicAround(end, end).some((line) => !/^\s*\{\{-?\s*end\b/.test(line))
  );
}

/** Names the value or helper that is in the way of an edit. */
export function notLiteral(
  path: readonly Key[],
  { document, editable, entry }: TemplateEntry,
): Refusal {
  const [source = "the template's logic"] = textsAbout(editable, entry).flatMap(sourceIn);
  return new Refusal(
    `In the template, ${formatPath(path) || 'this object'} depends on ${source}.`,
    locationOf(document.file.at(document.start + (entry?.start ?? 0))),
  );
}

/** Returns the texts to search for the cause, nearest first. A filled collection has no one cause. */
function textsAbout(editable: EditableDocument, entry: Entry | undefined): string[] {
  if (entry && entry.value.entries.length > 0) return [];
  const { start = 0, end = 0 } = entry ?? {};
  const lineAbove = startOfLine(editable.text, Math.max(0, startOfLine(editable.text, start) - 1));
  return [
    editable.text.slice(start, end),
    ...editable.logicAround(end, end).slice(0, 1),
    ...editable.logicIn(Math.max(0, lineAbove - 1), start),
  ];
}

/** Prefers the value to the helper, since a helper that is handed a value only renders it. */
function sourceIn(text: string): string[] {
  const [value, helper] = [VALUE.exec(text)?.[1], HELPER.exec(text)?.[1]];
  if (value !== undefined) return [`the value ${value}`];
  return helper === undefined ? [] : [`the helper ${helper}`];
}
