import type { Range } from './source-file.ts';

/** An edit that replaces a range with `text`. */
export interface TextEdit extends Range {
  readonly text: string;
}

export function insertion(at: number, text: string): TextEdit {
  return { start: at, end: at, text };
}

export function deletion(start: number, end: number): TextEdit {
  return { start, end, text: '' };
}

/** The edits must not overlap. Insertions at one offset keep their order. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const parts: string[] = [];
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(text.slice(from, edit.start), edit.text);
    from = edit.end;
  }
  return parts.join('') + text.slice(from);
}

/** Returns the smallest single edit that turns one text into another. */
export function editBetween(before: string, after: string): TextEdit {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let suffixLength = 0;
  while (
    start + suffixLength < shorter &&
    before.at(-1 - suffixLength) === after.at(-1 - suffixLength)
  )
    suffixLength++;
  return {
    start,
    end: before.length - suffixLength,
    text: after.slice(start, after.length - suffixLength),
  };
}

/** Converts an edit's line ends to CRLF if the text uses CRLF at that place. */
export function withLineEndsOf(text: string, edit: TextEdit): TextEdit {
  const next = text.indexOf('\n', edit.start);
  const isWindows = text[(next === -1 ? text.lastIndexOf('\n') : next) - 1] === '\r';
  return isWindows ? { ...edit, text: edit.text.replaceAll(/\r?\n/g, '\r\n') } : edit;
}

export function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Returns the offset at which a line ends, before any CR. */
export function endOfLine(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end === -1) return text.length;
  return text[end - 1] === '\r' && end > offset ? end - 1 : end;
}

export function startOfNextLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

/** Returns the indentation of the line that holds an offset. */
export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(startOfLine(text, offset), endOfLine(text, offset)))?.[0] ?? '';
}

export function startsLine(text: string, offset: number): boolean {
  return text.slice(startOfLine(text, offset), offset).trim() === '';
}

/** Returns the start of the comment lines directly above an offset's line, or else of that line. */
export function startOfComments(text: string, offset: number, comment = /^\s*#/): number {
  let start = startOfLine(text, offset);
  while (start > 0) {
    const above = startOfLine(text, start - 1);
    if (!comment.test(text.slice(above, start))) break;
    start = above;
  }
  return start;
}
