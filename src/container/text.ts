import { EmbeddedFile, EmbeddedSpan } from '../base/embedded.ts';
import type { Field } from '../base/field.ts';
import { REDACTIONS } from '../base/placeholder.ts';
import { redactCommand } from '../base/redaction/commands.ts';
import type { Locatable, SourceFile } from '../base/source-file.ts';

/** Stands for the part of a string that is only decided when the container runs. */
export const UNKNOWN = '\ufffc';

export function isKnown(value: string): boolean {
  return !value.includes(UNKNOWN);
}

/** A value, and where the user wrote it. */
export interface Written<Value> {
  readonly value: Value;
  readonly at: Locatable;
}

/** An argument or a variable, which may hold UNKNOWN. */
export type Word = Written<string>;

/** Makes the words that a snapshot left out unknown. A shell would read them as unset variables. */
export function withRedactionsUnknown(value: string): string {
  return value.includes('$') ? value.replaceAll(REDACTIONS, UNKNOWN) : value;
}

/** Formats a command for users: shortened, and with only the arguments that the model reads. */
export function formatCommand(words: readonly Word[]): string {
  const values = words.map(({ value }) => value);
  const line = redactCommand(values, 'program', () => UNKNOWN)
    .join(' ')
    .replaceAll(UNKNOWN, '…')
    .replaceAll(/\s+/g, ' ')
    .replaceAll(/…( …)+/g, '…')
    .trim();
  return line.length > 48 ? `${line.slice(0, 47)}…` : line;
}

export function wholeNumber(word: Word | undefined): Written<number> | undefined {
  return word && /^\d+$/.test(word.value) ? { value: Number(word.value), at: word.at } : undefined;
}

/** What a file in a container holds. Its parts may come from several of the user's files. */
export interface Text {
  readonly content: string;
  at(start: number, end: number): Locatable;
}

export function textOfFile(file: SourceFile): Text {
  return { content: file.text, at: (start, end) => ({ locate: () => file.at(start, end) }) };
}

/** Returns the text of a field, such as a ConfigMap's entry or a script in a container's `args`. */
export function textOfField(field: Field): Text {
  return new FieldText(field);
}

/** Every argument of every container has one of these, and few are ever asked for a position. */
class FieldText implements Text {
  readonly content: string;
  #file: EmbeddedFile | undefined;

  constructor(private readonly field: Field) {
    this.content = field.text() ?? '';
  }

  at(start: number, end: number): Locatable {
    return new EmbeddedSpan((this.#file ??= new EmbeddedFile('', this.field)), { start, end });
  }
}

/** Returns a text whose every position leads to the place of the word. */
export function textOfWord({ value, at }: Word): Text {
  return { content: value, at: () => at };
}

export function sliceText(text: Text, from: number, to = text.content.length): Text {
  return {
    content: text.content.slice(from, to),
    at: (start, end) => text.at(from + start, from + end),
  };
}

/** `rest` is an array, since a file may have more lines than a call can take as arguments. */
export function joinTexts(first: Text, rest: readonly Text[]): Text {
  const parts = [first, ...rest];
  return {
    content: parts.map(({ content }) => content).join(''),
    at(start, end) {
      let offset = 0;
      for (const part of parts) {
        const { length } = part.content;
        if (start < offset + length) return part.at(start - offset, Math.min(end - offset, length));
        offset += length;
      }
      return first.at(0, 0);
    },
  };
}

/** Splits a text into lines, each with its line end. */
export function linesOf(text: Text): Text[] {
  return [...text.content.matchAll(/[^\n]*\n|[^\n]+/g)].map(({ 0: line, index }) =>
    sliceText(text, index, index + line.length),
  );
}

/** Rewrites a text line by line. Each new line keeps the position of the line it was made from. */
export function mapLines(text: Text, change: (line: string) => string): Text {
  const lines = linesOf(text).map((line) => {
    const value = change(line.content);
    return value === line.content ? line : textOfWord({ value, at: placeOfLine(line) });
  });
  return joinTexts(sliceText(text, 0, 0), lines);
}

export function placeOfLine(line: Text): Locatable {
  const { content } = line;
  return line.at(content.length - content.trimStart().length, content.trimEnd().length);
}
