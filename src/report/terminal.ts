import { styleText } from 'node:util';
import type { Location } from '../base/source-file.ts';

export type Style = 'red' | 'yellow' | 'green' | 'cyan' | 'blue' | 'bold' | 'dim';

const SPACE_BEFORE_UNIT = /(?<=\d) (?=(?:ms|s|min|h|(?:second|minute|hour)s?)(?![\w'-]))/g;
/** Stands for a space at which no line may break. Printable text has no such character of its own. */
const UNBREAKABLE_SPACE = '\0';

/** Wraps and colours text for an output of a given width. */
export class Terminal {
  constructor(
    readonly width = 80,
    readonly hasColour = false,
  ) {}

  paint(style: Style, text: string): string {
    return this.hasColour ? styleText(style, text, { validateStream: false }) : text;
  }

  /** Breaks prose at spaces, but not inside "5 s". A longer word, such as a path, stays whole for copying. */
  wrap(text: string, firstIndent = '', indent = firstIndent): string[] {
    const lines: string[] = [];
    let rest = printable(text)
      .replaceAll(/ {2,}/g, ' ')
      .trim()
      .replaceAll(SPACE_BEFORE_UNIT, UNBREAKABLE_SPACE);
    do {
      const lead = lines.length === 0 ? firstIndent : indent;
      const room = this.width - lead.length;
      let end = rest.length <= room ? rest.length : rest.lastIndexOf(' ', room);
      if (end === -1) end = `${rest} `.indexOf(' ');
      lines.push(lead + rest.slice(0, end).replaceAll(UNBREAKABLE_SPACE, ' '));
      rest = rest.slice(end + 1);
    } while (rest !== '');
    return lines;
  }

  wrapStyled(style: Style, text: string, firstIndent = '', indent = firstIndent): string[] {
    return this.wrap(text, firstIndent, indent).map((line) => this.paint(style, line));
  }

  paintBold(colour: Style, text: string): string {
    return this.paint('bold', this.paint(colour, text));
  }

  bullets(texts: readonly string[]): string[] {
    return texts.flatMap((text) => this.wrap(text, '  - ', '    '));
  }

  /** Puts a title above the lines. An empty section is left out altogether. */
  section(title: string, lines: readonly string[]): string[] {
    return lines.length > 0 ? [this.paint('bold', title), ...lines] : [];
  }

  /** Returns an indented "name: text", or no lines if the text is `undefined`. */
  note(name: string, text: string | undefined): string[] {
    return text === undefined ? [] : this.wrap(text, `  ${name}: `, ' '.repeat(name.length + 4));
  }
}

/** Replaces, one for one, characters that could move the cursor, or start or reorder a line. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text
    .replaceAll(/[\t\n\r]/g, ' ')
    .replaceAll(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

export function formatLocation({ file, line }: Location): string {
  return printable(line === undefined ? file : `${file}:${line}`);
}

export function paragraphs(blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
