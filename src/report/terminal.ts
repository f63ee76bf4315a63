import { styleText } from 'node:util';
import type { Location } from '../base/source-file.ts';

export type Style = 'red' | 'yellow' | 'green' | 'cyan' | 'blue' | 'bold' | 'dim';

/** What the text is written for. */
export class Terminal {
  constructor(
    readonly width = 80,
    readonly hasColour = false,
  ) {}

  paint(style: Style, text: string): string {
    return this.hasColour ? styleText(style, text, { validateStream: false }) : text;
  }

  /** Breaks prose at spaces. A longer word, such as a path, stays whole so that it can be copied. */
  wrap(text: string, firstIndent = '', indent = firstIndent): string[] {
    const lines: string[] = [];
    let rest = printable(text).replaceAll(/ {2,}/g, ' ').trim();
    do {
      const lead = lines.length === 0 ? firstIndent : indent;
      const room = this.width - lead.length;
      let end = rest.length <= room ? rest.length : rest.lastIndexOf(' ', room);
      if (end === -1) end = `${rest} `.indexOf(' ');
      lines.push(lead + rest.slice(0, end));
      rest = rest.slice(end + 1);
    } while (rest !== '');
    return lines;
  }

  /** An indented "name: text", or nothing without a text. */
  note(name: string, text: string | undefined): string[] {
    return text === undefined ? [] : this.wrap(text, `  ${name}: `, ' '.repeat(name.length + 4));
  }
}

/** Users' text must not move the cursor, start a line or reorder one. Its length stays the same. */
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
