/** An edit that keeps what kubectl would read, and turns the text into standard YAML. */
export interface Repair {
  readonly at: number;
  readonly removed: number;
  readonly inserted: string;
  /** It indents a line that goes on with a bracketed or quoted value. */
  readonly isContinuation?: boolean;
}

const PADDING = ' '.repeat(64);

/** The repair for what js-yaml objects to at an offset, if kubectl would not object. */
export function repairOf(text: string, reason: string, offset: number): Repair | undefined {
  const lineStart = lineStartAt(text, offset);
  const next = text.slice(offset, offset + 2);
  const indent = { at: lineStart, removed: 0, inserted: PADDING };

  // A bracketed or quoted value may go on at any indentation.
  if (reason === 'deficient indentation') return { ...indent, isContinuation: true };
  // So may a block scalar's header stand on a line of its own, as `toYaml` leaves it.
  if (/^[|>]/.test(next) && isBelowKey(text, offset)) return indent;
  // A comment needs no space ahead of it where no plain value could go on.
  if (next.startsWith('#') && /\S/.test(text.charAt(offset - 1)))
    return { at: offset, removed: 0, inserted: ' ' };
  if (reason === 'unknown escape sequence' && next.startsWith("'")) {
    return { at: offset, removed: 1, inserted: 'x27' };
  }
  // As in `command: [cat, -]`.
  if (/^-[,\]}]/.test(next)) return { at: offset, removed: 1, inserted: '"-"' };
  // The name of an alias ends at a colon, so an alias can be a key.
  const from = lineStartAt(text, Math.max(0, lineStart - 1));
  const aliasKey = [...text.slice(from, offset + 1).matchAll(/(?<![^\s,{])\*[\w-]+(?=:\s)/g)].at(
    -1,
  );
  return aliasKey && { at: from + aliasKey.index + aliasKey[0].length, removed: 0, inserted: ' ' };
}

/** Turns an offset in the repaired text into one in the text as it was. */
export function offsetBefore(offset: number, { at, removed, inserted }: Repair): number {
  return offset < at + inserted.length ? Math.min(offset, at) : offset - inserted.length + removed;
}

export function lineStartAt(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Whether only a key that waits for its value stands above, in the same column. */
function isBelowKey(text: string, offset: number): boolean {
  const end = text.slice(0, offset).trimEnd().length;
  const line = text.slice(lineStartAt(text, end), end);
  const start = lineStartAt(text, offset);
  return end < start && line.endsWith(':') && line.search(/[^ -]/) === offset - start;
}
