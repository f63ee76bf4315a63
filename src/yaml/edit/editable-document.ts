import { SourceFile } from '../../base/source-file.ts';
import { Document, DocumentError } from '../document.ts';
import { type Style, styleOf } from './style.ts';
import { parseTree, type Written } from './tree.ts';

/** The language that a document is embedded in, if any. */
export interface Dialect {
  /** The YAML in a text, with whatever is not YAML blanked out. Offsets stay the same. */
  mask(text: string): string;
  /** Whether what is at the end of a text is printed just when what is at its start is. */
  isUnconditional(text: string): boolean;
}

export const PLAIN_YAML: Dialect = { mask: (text) => text, isUnconditional: () => true };

/** One state of a document that is being edited. */
export class EditableDocument {
  readonly masked: string;
  /** As kubectl reads it. Undefined if it does not. */
  readonly value: unknown;
  #root: Written | undefined;
  #style: Style | undefined;

  constructor(
    readonly text: string,
    readonly dialect: Dialect,
  ) {
    this.masked = dialect.mask(text);
    try {
      this.value = new Document(new SourceFile('', this.masked), 0, this.masked).parse().value;
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
    }
  }

  get root(): Written {
    return (this.#root ??= parseTree(this.masked));
  }

  get style(): Style {
    return (this.#style ??= styleOf(this.root, this.masked));
  }

  isLiteral(start: number, end: number): boolean {
    return this.text.slice(start, end) === this.masked.slice(start, end);
  }

  /** The lines in a range that hold nothing but a template's actions. */
  logicIn(start: number, end: number): string[] {
    return [...this.masked.slice(start, end).matchAll(/(?<=\n) +(?=\r?$)/gm)]
      .map(({ 0: blank, index }) => this.text.slice(start + index, start + index + blank.length))
      .filter((line) => line.trim() !== '');
  }

  /** The same, with those directly after the range, which may print more of what it holds. */
  logicAround(start: number, end: number): string[] {
    const following = /^.*(?:\r?\n[ \t]*(?:#.*)?(?=\r?\n|$))*/.exec(this.masked.slice(end));
    return this.logicIn(start, end + (following?.[0].length ?? 0));
  }
}
