import { SourceFile } from '../../base/source-file.ts';
import { Document, DocumentError } from '../document.ts';
import { type Style, styleOf } from './style.ts';
import { parseTree, type WrittenNode } from './tree.ts';

/** The template language that a document is written in. A file that is no template has `PLAIN_YAML`. */
export interface TemplateLanguage {
  /** Blanks out whatever is not YAML, and keeps all offsets the same. */
  mask(text: string): string;
  /** Whether the start and the end of a text are printed under the same conditions. */
  isUnconditional(text: string): boolean;
}

export const PLAIN_YAML: TemplateLanguage = { mask: (text) => text, isUnconditional: () => true };

/** One state of a document that is being edited. */
export class EditableDocument {
  readonly masked: string;
  /** The value as kubectl reads it, or `undefined` if the text does not parse. */
  readonly value: unknown;
  #root: WrittenNode | undefined;
  #style: Style | undefined;
  readonly #givenStyle: Style | undefined;

  /** @param style The style of the document that this one was cut from. */
  constructor(
    readonly text: string,
    readonly language: TemplateLanguage,
    style?: Style,
  ) {
    this.#givenStyle = style;
    this.masked = language.mask(text);
    try {
      this.value = new Document(new SourceFile('', this.masked), 0, this.masked).parse().value;
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
    }
  }

  get root(): WrittenNode {
    return (this.#root ??= parseTree(this.masked));
  }

  get style(): Style {
    return (this.#style ??= this.#givenStyle ?? styleOf(this.root, this.masked));
  }

  /** Returns the next state of this document. */
  withText(text: string): EditableDocument {
    return new EditableDocument(text, this.language, this.#givenStyle);
  }

  isLiteral(start: number, end: number): boolean {
    return this.text.slice(start, end) === this.masked.slice(start, end);
  }

  /** Returns the lines in a range that hold nothing but template actions. */
  logicIn(start: number, end: number): string[] {
    return [...this.masked.slice(start, end).matchAll(/(?<=\n) +(?=\r?$)/gm)]
      .map(({ 0: blank, index }) => this.text.slice(start + index, start + index + blank.length))
      .filter((line) => line.trim() !== '');
  }

  /** Like `logicIn`, plus the actions just after the range, which may print more of its value. */
  logicAround(start: number, end: number): string[] {
    const following = /^.*(?:\r?\n[ \t]*(?:#.*)?(?=\r?\n|$))*/.exec(this.masked.slice(end));
    return this.logicIn(start, end + (following?.[0].length ?? 0));
  }
}
