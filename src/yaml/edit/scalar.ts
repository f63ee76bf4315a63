import {
  editBetween,
  indentAt,
  startOfLine,
  startOfNextLine,
  type TextEdit,
} from '../../base/text-edit.ts';
import type { EditableDocument } from './editable-document.ts';
import { indented, scalarText } from './emit.ts';
import type { WrittenNode } from './tree.ts';

/** A word that occurs more often than this is too common to try every occurrence. */
const MAX_OCCURRENCES = 20;

/** Yields the ways to give a scalar another value in its own style, the most natural first. */
export function* scalarReplacements(
  { text, style }: EditableDocument,
  { start, end }: WrittenNode,
  isInFlow: boolean,
  old: unknown,
  wanted: unknown,
): Generator<TextEdit> {
  const written = text.slice(start, end);
  const isText = typeof old === 'string' && typeof wanted === 'string';
  const quote = isText ? /^["']/.exec(written)?.[0] : undefined;
  if (isText && written.startsWith('|')) yield literalEdit(text, start, old, wanted);
  if (isText && (written.includes('\n') || (!quote && written.includes(' '))))
    yield* wordEdits(written, start, old, wanted);
  if (isText && written.startsWith('>') && wanted.includes('\n')) {
    const margin = indentAt(text, startOfNextLine(text, start));
    const lines = indented(wanted.replace(/\n$/, '').split('\n'), margin);
    yield { start, end, text: [wanted.endsWith('\n') ? '|' : '|-', ...lines].join('\n') };
  }
  if (!written.startsWith('|') || !isText)
    yield { start, end, text: scalarText(wanted, style, isInFlow, quote) };
}

/** Edits only the lines that differ, since a `|` block has the lines of its value one for one. */
function literalEdit(text: string, start: number, old: string, wanted: string): TextEdit {
  const [oldLines = [], newLines = []] = [old, wanted].map((value) =>
    value.replace(/\n$/, '').split('\n'),
  );
  let prefixLength = 0;
  while (prefixLength < oldLines.length && oldLines[prefixLength] === newLines[prefixLength])
    prefixLength++;
  let suffixLength = 0;
  const maxSuffix = Math.min(oldLines.length, newLines.length) - prefixLength;
  while (
    suffixLength < maxSuffix &&
    oldLines.at(-1 - suffixLength) === newLines.at(-1 - suffixLength)
  )
    suffixLength++;

  const offsetOf = (line: number) => {
    let offset = start;
    for (let passed = 0; passed <= line; passed++) offset = startOfNextLine(text, offset);
    return offset;
  };
  const firstNonBlank = oldLines.findIndex((line) => line.trim() !== '');
  const margin = indentAt(text, offsetOf(firstNonBlank)).slice(
    indentAt(oldLines[firstNonBlank] ?? '', 0).length,
  );
  const [from, to] = [offsetOf(prefixLength), offsetOf(oldLines.length - suffixLength)];
  const lines = indented(newLines.slice(prefixLength, newLines.length - suffixLength), margin).join(
    '\n',
  );
  const endsLine = to === startOfLine(text, to);
  if (lines === '' && newLines.length < oldLines.length) return { start: from, end: to, text: '' };
  if (endsLine) return { start: from, end: to, text: `${lines}\n` };
  return { start: from, end: to, text: from === to ? `\n${lines}` : lines };
}

/** Locates a change in a folded scalar by the word around it, since folding shifts offsets. */
function* wordEdits(written: string, offset: number, old: string, wanted: string) {
  const edit = editBetween(old, wanted);
  const lead = /\S*$/.exec(old.slice(Math.max(0, edit.start - 80), edit.start))?.[0] ?? '';
  const trail = /^\s?\S*/.exec(old.slice(edit.end))?.[0] ?? '';
  const word = `${lead}${old.slice(edit.start, edit.end)}${trail}`;
  let at = written.indexOf(word);
  for (let tries = 0; at !== -1 && tries < MAX_OCCURRENCES; tries++) {
    const start = offset + at + lead.length;
    yield { start, end: start + edit.end - edit.start, text: edit.text };
    at = written.indexOf(word, at + 1);
  }
}
