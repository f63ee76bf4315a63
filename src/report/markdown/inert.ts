import { encodable } from '../ci/wording.ts';

const MOST_IN_CODE = 200;
const MOST_IN_PROSE = 1500;

/** Letters and digits, with the punctuation of a sentence around and between them. */
const ORDINARY_WORD = /^["(]?[\p{L}\p{N}]+(?:[-/.'][\p{L}\p{N}]+)*%?[")]?[.,;:?]?$/u;

/** Ordinary words that GitHub turns into links: hosts, issues and commits. */
const LINKED_WORD = /www\.|\bgh-\d|\b(?=[a-f]*\d)[\da-f]{7,40}\b/i;

/**
 * Escapes text for the middle of a line by making every unusual word code. Backslashes would not
 * do: GitHub finds mentions, addresses and emoji after parsing, everywhere but in code.
 */
export function prose(text: string): string {
  // seatrial's own sentences put commands in backticks.
  const words = clip(text, MOST_IN_PROSE).matchAll(/`([^`]+)`([.,;:]?)(?= |$)|[^ ]+/g);
  return [...words]
    .map(([word, command, stop]) => {
      if (command !== undefined) return `${code(command)}${stop}`;
      if (ORDINARY_WORD.test(word) && !LINKED_WORD.test(word)) return word;
      const end = /.[.,;]$/.test(word) ? -1 : word.length;
      return `${code(word.slice(0, end))}${word.slice(end)}`;
    })
    .join(' ');
}

export function code(text: string): string {
  return codeOf(clip(text, MOST_IN_CODE) || ' ');
}

/** Formats a command to run, which would do something else if it were cut short. */
export function wholeCode(text: string): string {
  return codeOf(clip(text, Infinity));
}

function codeOf(shown: string): string {
  const ticks = '`'.repeat(mostTicksIn(shown) + 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return `${ticks}${padding}${shown}${padding}${ticks}`;
}

/** A `|` ends a cell even in code. Parsers disagree on one after two backslashes, so avoid that. */
export function codeInCell(text: string): string {
  return code(text).replaceAll('\\|', '\\ |').replaceAll('|', '\\|');
}

export function codeBlock(lines: readonly string[]): string {
  const body = lines.map((line) => clip(line, MOST_IN_CODE)).join('\n');
  const fence = '`'.repeat(Math.max(3, mostTicksIn(body) + 1));
  return `${fence}text\n${body}\n${fence}`;
}

function mostTicksIn(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
}

function clip(text: string, most: number): string {
  const short = text.length > most ? `${text.slice(0, most - 1)}…` : text;
  // GitHub's parser knows no code span that opens with more than 80 backticks.
  return encodable(short).replaceAll(/`{20,}/g, '```…');
}
