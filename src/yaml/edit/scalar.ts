import {
  editBetween,
  indentAt,
  startOfLine,
  startOfNextLine,
  type TextEdit,
} from '../../base/text-edit.ts';
import type { EditableDocument } from './editable-document.ts';
import { indented, scalarText } from './emit.ts';
import type { Written } from './tree.ts';

/** Past this, a word is too common to be worth trying each of its places. */
const MOST_PLACES = 20;

/** The ways to give a scalar another value in the style that it has, the most natural first. */
export function* scalarReplacements(
  { text, style }: EditableDocument,
  { start, end }: Written,
  isInFlow: boolean,
  values: { readonly old: unknown; readonly wanted: unknown },
): Generator<TextEdit> {
  const { old, wanted } = values;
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

/** A literal block has the lines of its value one for one, so only those that differ are touched. */
function literalEdit(text: string, start: number, old: string, wanted: string): TextEdit {
  const [was = [], is = []] = [old, wanted].map((value) => value.replace(/\n$/, '').split('\n'));
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  let kept = 0;
  const most = Math.min(was.length, is.length) - same;
  while (kept < most && was.at(-1 - kept) === is.at(-1 - kept)) kept++;

  const offsetOf = (line: number) => {
    let offset = start;
    for (let passed = 0; passed <= line; passed++) offset = startOfNextLine(text, offset);
    return offset;
  };
  const filled = was.findIndex((line) => line.trim() !== '');
  const margin = indentAt(text, offsetOf(filled)).slice(indentAt(was[filled] ?? '', 0).length);
  const [from, to] = [offsetOf(same), offsetOf(was.length - kept)];
  const lines = indented(is.slice(same, is.length - kept), margin).join('\n');
  const endsLine = to === startOfLine(text, to);
  if (lines === '' && is.length < was.length) return { start: from, end: to, text: '' };
  return {
    start: from,
    end: to,
    text: endsLine ? `${lines}\n` : from === to ? `\n${lines}` : lines,
  };
}

/** In a scalar that is folded over lines, a change within a line is found by the word that it is in. */
function* wordEdits(written: string, offset: number, old: string, wanted: string) {
  const edit = editBetween(old, wanted);
  const lead = /\S*$/.exec(old.slice(Math.max(0, edit.start - 80), edit.start))?.[0] ?? '';
  const trail = /^\s?\S*/.exec(old.slice(edit.end))?.[0] ?? '';
  const word = `${lead}${old.slice(edit.start, edit.end)}${trail}`;
  let at = written.indexOf(word);
  for (let tries = 0; at !== -1 && tries < MOST_PLACES; tries++) {
    const start = offset + at + lead.length;
    yield { start, end: start + edit.end - edit.start, text: edit.text };
    at = written.indexOf(word, at + 1);
  }
}
