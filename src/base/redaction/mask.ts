import { REDACTED } from '../placeholder.ts';
import type { Range } from '../source-file.ts';

/** Returns what stands in for a part of a text that is not shown. */
export type Replacer = (hidden: string) => string;

/** Records which characters of a text may be shown. All are hidden until a reason is found. */
export class Mask {
  readonly #shown: Uint8Array;

  constructor(readonly text: string) {
    this.#shown = new Uint8Array(text.length);
  }

  show(start: number, end: number): void {
    this.#shown.fill(1, start, end);
  }

  /** Shows each match of a global pattern. */
  showMatches(pattern: RegExp): void {
    for (const { 0: match, index } of this.text.matchAll(pattern))
      this.show(index, index + match.length);
  }

  /** Returns a part of the text, with each run of hidden characters replaced. */
  render({ start, end }: Range, replace: Replacer = () => REDACTED): string {
    let result = '';
    for (let from = start, to = start; from < end; from = to) {
      const length = this.#shown.subarray(from, end).indexOf(this.#shown[from] === 1 ? 0 : 1);
      to = length === -1 ? end : from + length;
      const run = this.text.slice(from, to);
      result += this.#shown[from] === 1 ? run : replace(run);
    }
    return result;
  }

  /** Widens a range so that neither of its ends cuts a hidden run in two. */
  widened({ start, end }: Range, within: Range): Range {
    const isCut = (at: number) => this.#shown[at - 1] === 0 && this.#shown[at] === 0;
    while (start > within.start && isCut(start)) start--;
    while (end < within.end && isCut(end)) end++;
    return { start, end };
  }
}

/** A piece of a mask's text, which may have had its escapes undone without a change of length. */
export interface Piece {
  readonly text: string;
  readonly start: number;
}

export function slicePiece({ text, start }: Piece, from: number, to = text.length): Piece {
  return { text: text.slice(from, to), start: start + from };
}

export function showPiece(mask: Mask, { text, start }: Piece, length = text.length): void {
  mask.show(start, start + length);
}

/** Takes the place of an escape's backslash, so that offsets stay as they are. */
export const FILLER = '\u200b';

/** Undoes the escapes of text between double quotes, in a shell or in JSON. */
export function unescaped({ text, start }: Piece): Piece {
  const undo = (_: string, escaped: string) => `${FILLER}${escaped === 'n' ? '\n' : escaped}`;
  return { text: text.replaceAll(/\\(["\\$n])/g, undo), start };
}
