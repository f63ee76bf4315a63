/** A position counted from 1, as editors do. `line` is absent if only the file is known. */
export interface Location {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

/** Offsets into a text; the end is exclusive. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A place in a file that the user edits. `range` is absent if only the file is known. */
export interface Place {
  readonly file: SourceFile;
  readonly range?: Range | undefined;
}

/** Something whose place can be worked out, which is put off until a finding is shown. */
export interface Locatable {
  /** Set for a place in a file of a real image, which nobody can edit. */
  readonly isInImage?: boolean;
  locate(): Place;
}

export const CLUSTER_NAME = '<cluster>';

/** Whether a name stands for no file on disk, as for standard input, a cluster or a chart from elsewhere. */
export function isVirtualFile(name: string): boolean {
  return name.startsWith('<');
}

export class SourceFile {
  #lineStarts: number[] | undefined;

  /** @param name The path as it is shown to the user. */
  constructor(
    readonly name: string,
    readonly text: string,
  ) {}

  /** Returns the line that holds an offset, without its line end. */
  lineAt(offset: number): Range & { readonly number: number } {
    const starts = (this.#lineStarts ??= findLineStarts(this.text));
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    const start = starts[low] ?? 0;
    const end = (starts[low + 1] ?? this.text.length + 1) - 1;
    return { number: low + 1, start, end: this.text.startsWith('\r\n', end - 1) ? end - 1 : end };
  }

  /** Returns the line below the one that holds an offset, or that line if it is the last. */
  lineAfter(offset: number): Range & { readonly number: number } {
    const { number } = this.lineAt(offset);
    return this.lineAt(this.#lineStarts?.[number] ?? offset);
  }

  at(start: number, end = start + 1): Place {
    return { file: this, range: { start, end } };
  }
}

export function locationOf({ file, range }: Place): Location {
  if (!range) return { file: file.name };
  const line = file.lineAt(range.start);
  return { file: file.name, line: line.number, column: range.start - line.start + 1 };
}

/** Editors and YAML also end a line at a CR alone. */
function findLineStarts(text: string): number[] {
  const starts = [0];
  if (/\r(?!\n)/.test(text)) {
    for (const { 0: end, index } of text.matchAll(/\r\n?|\n/g)) starts.push(index + end.length);
    return starts;
  }
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}
