import { startOfLine } from '../base/text-edit.ts';

/** An edit that keeps what kubectl would read, and turns the text into standard YAML. */
export interface Repair {
  readonly at: number;
  readonly removed: number;
  readonly inserted: string;
  /** Whether the repair indents a line that continues a bracketed or quoted value. */
  readonly isContinuation?: boolean;
}

const PADDING = ' '.repeat(64);

/** Returns the repair for a js-yaml error, or `undefined` if kubectl would reject the text too. */
export function repairOf(text: string, reason: string, offset: number): Repair | undefined {
  const lineStart = startOfLine(text, offset);
  const next = text.slice(offset, offset + 2);
  const indent = { at: lineStart, removed: 0, inserted: PADDING };

  // kubectl lets a bracketed or quoted value continue at any indentation.
  if (reason === 'deficient indentation') return { ...indent, isContinuation: true };
  // It also lets a block scalar's header stand on a line of its own, as `toYaml` leaves it.
  if (/^[|>]/.test(next) && isBelowKey(text, offset)) return indent;
  // It needs no space before a comment where no plain value could continue.
  if (next.startsWith('#') && /\S/.test(text.charAt(offset - 1)))
    return { at: offset, removed: 0, inserted: ' ' };
  if (reason === 'unknown escape sequence' && next.startsWith("'")) {
    return { at: offset, removed: 1, inserted: 'x27' };
  }
  // It reads a lone dash in brackets as text, as in `command: [cat, -]`.
  if (/^-[,\]}]/.test(next)) return { at: offset, removed: 1, inserted: '"-"' };
  // It ends the name of an alias at a colon, so an alias can be a key.
  const from = startOfLine(text, Math.max(0, lineStart - 1));
  const lastLines = text.slice(from, offset + 1);
  const aliasKey = [...lastLines.matchAll(/(?<![^\s,{])\*[\w-]+(?=:\s)/g)].at(-1);
  return aliasKey && { at: from + aliasKey.index + aliasKey[0].length, removed: 0, inserted: ' ' };
}

/** Turns an offset in the repaired text into one in the text as it was. */
export function offsetBefore(offset: number, { at, removed, inserted }: Repair): number {
  return offset < at + inserted.length ? Math.min(offset, at) : offset - inserted.length + removed;
}

/** Whether the previous non-blank line is a key without a value, in the same column as `offset`. */
function isBelowKey(text: string, offset: number): boolean {
  const end = text.slice(0, offset).trimEnd().length;
  const line = text.slice(startOfLine(text, end), end);
  const start = startOfLine(text, offset);
  return end < start && line.endsWith(':') && line.search(/[^ -]/) === offset - start;
}
