import { unique } from '../../base/collections.ts';
import { list } from '../../base/words.ts';
import type { Excerpt, Finding, RelatedLocation } from '../../check/result.ts';
import type { ProcessStep, Severity } from '../../rules/rule.ts';
import { indentOfEntries } from '../entry-indent.ts';
import { reachOf } from '../reach.ts';
import { formatLocation, printable, type Style, type Terminal } from '../terminal.ts';

export const SEVERITY_STYLES: Readonly<Record<Severity, Style>> = {
  error: 'red',
  warning: 'yellow',
  advice: 'cyan',
};

/** @param copies The same finding in other files. */
export function findingLines(
  finding: Finding,
  copies: readonly Finding[],
  terminal: Terminal,
): string[] {
  const { severity, operation, rule, location, excerpt, label, related, detail, help } = finding;
  const style = SEVERITY_STYLES[severity];
  const otherPlaces = copies.map((copy) => formatLocation(copy.location));
  const environments = unique([finding, ...copies].flatMap((each) => each.environments ?? []));
  const { hits, within } = reachOf(
    environments.length > 0 ? { ...finding, environments } : finding,
  );
  const gutter = Math.max(
    2,
    ...[finding, ...related].map((each) => String(each.location.line ?? '').length + 1),
  );
  return [
    `${terminal.paintBold(style, severity)}  ${operation}  ${terminal.paint('dim', rule)}`,
    ...terminal.wrapStyled('bold', finding.message),
    '',
    ...frame({ location, excerpt, message: label }, { gutter, underline: '^', style }, terminal),
    ...related.flatMap((each) => frame(each, { gutter, underline: '-', style: 'blue' }, terminal)),
    '',
    ...processLines(finding.processes ?? [], style, terminal),
    ...(detail === undefined ? [] : terminal.wrap(detail, '  ')),
    ...terminal.note('help', help),
    ...terminal.note('hits', hits),
    ...terminal.note('in', within),
    ...(copies.length > 0 ? terminal.note('also in', list(otherPlaces, 10)) : []),
  ];
}

function processLines(steps: readonly ProcessStep[], style: Style, terminal: Terminal): string[] {
  const lines = steps.map(({ command, stopsSignal }, depth) => {
    const lead = depth === 0 ? '  PID 1  ' : `${' '.repeat(6 + 3 * depth)}└─ `;
    const note = stopsSignal ? terminal.paint(style, '  ✗ the signal fails here') : '';
    return `${terminal.paint('dim', lead)}${printable(command)}${note}`;
  });
  return lines.length > 0 ? [...lines, ''] : [];
}

interface FrameStyle {
  readonly gutter: number;
  readonly underline: string;
  readonly style: Style;
}

function frame(
  { location, excerpt, message }: RelatedLocation,
  look: FrameStyle,
  terminal: Terminal,
): string[] {
  const margin = (text: string, bar: string) =>
    terminal.paint('dim', `${text.padEnd(look.gutter)}${bar}`);
  const heading = `${margin('', '┌─')} ${formatLocation(location)}`;
  const room = look.gutter + 2;
  const under = (lines: readonly string[]) =>
    lines.map((line) => `${margin('', '│')} ${terminal.paint(look.style, line.slice(room))}`);
  if (!excerpt)
    return [
      heading,
      ...under(terminal.wrap(`${message} (only the file is certain)`, ' '.repeat(room))),
    ];

  const { text, start, length } = clip(excerpt, terminal.width - room);
  const indent = ' '.repeat(room + start);
  const pointer = `${indent}${look.underline.repeat(length)}`;
  const fitsBeside = pointer.length + 1 + message.length <= terminal.width;
  const labelIndent = indent.slice(
    0,
    Math.max(room, terminal.width - Math.min(message.length, 50)),
  );
  return [
    heading,
    `${margin(String(location.line), '│')} ${printable(text)}`,
    ...under(
      fitsBeside
        ? [`${pointer} ${printable(message)}`]
        : [pointer, ...terminal.wrap(message, labelIndent)],
    ),
    ...(excerpt.entries ?? []).map((entry) => {
      const line = { text: `${indentOfEntries(text)}${entry}`, start: 0, length: 0 };
      return `${margin('', '┆')} ${printable(clip(line, terminal.width - room).text)}`;
    }),
  ];
}

/** Cuts a line down to a width, keeping the start of the marked part in view. */
function clip({ text, start, length }: Excerpt, width: number): Excerpt {
  if (text.length <= width) return { text, start, length };
  const from = Math.min(Math.max(0, start - 4), text.length - width);
  const isCut = text.length - from > width;
  const body = text.slice(from, from + width - Number(isCut));
  const shown = from > 0 && text.slice(0, from + 1).trim() !== '' ? `…${body.slice(1)}` : body;
  return {
    text: isCut ? `${shown}…` : shown,
    start: start - from,
    length: Math.min(length, width - start + from),
  };
}
