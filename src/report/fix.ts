import { groupBy } from '../base/collections.ts';
import { count, list } from '../base/words.ts';
import type { Fixed, FixResult, Left } from '../fix/result.ts';
import { nameOf } from '../rules/wording.ts';
import { formatLocation, paragraphs, printable, type Style, type Terminal } from './terminal.ts';
import { SEVERITY_STYLES } from './text/finding.ts';

/** Lists what was fixed and its effects, then what is left and what to do about it. */
export function formatFix(result: FixResult, terminal: Terminal): string {
  const alike = groupBy(result.fixed, ({ rule, effect }) => `${rule} ${effect}`);
  const sameToDo = groupBy(
    result.left,
    ({ finding: { rule, severity, help }, status, summary, effect, reason, change }) =>
      JSON.stringify([rule, severity, help, status, summary, effect, reason, change]),
  );
  return paragraphs([
    ...[...alike.values()].map((fixes) => fixedLines(fixes, result.written, terminal)),
    ...[...sameToDo.values()].map((left) => leftLines(left, terminal)),
    summaryLines(result, terminal),
  ]);
}

/** Returns the exact patch or, given a terminal, a coloured one that is safe to print. */
export function formatPatch({ files }: FixResult, terminal: Terminal | undefined): string {
  const patch = files.map((file) => file.patch).join('');
  if (!terminal) return patch;
  return patch.replaceAll(/(.*)\r?\n/g, (_, line: string) => `${diffLine(line, terminal)}\n`);
}

function fixedLines(fixes: readonly Fixed[], written: boolean, terminal: Terminal): string[] {
  const [{ rule, effect } = { rule: '', effect: undefined }] = fixes;
  return [
    `${terminal.paintBold('green', written ? 'fixed' : 'would fix')}  ${terminal.paint('dim', rule)}`,
    ...fixes.flatMap(({ object, summary, files }) => {
      const subject = object.kind === 'Dockerfile' ? '' : `${nameOf(object)} in `;
      return terminal.wrap(`${subject}${list(files)}: ${summary}`, '  ', '    ');
    }),
    ...terminal.note('effect', effect),
  ];
}

function leftLines(alike: readonly Left[], terminal: Terminal): string[] {
  if (!alike[0]) return [];
  const { finding, status, summary, effect, reason, change } = alike[0];
  const severity = terminal.paint(SEVERITY_STYLES[finding.severity], finding.severity);
  return [
    `${terminal.paint('bold', 'left')}  ${severity}  ${terminal.paint('dim', finding.rule)}`,
    ...alike.flatMap((each) =>
      terminal.wrap(
        `${formatLocation(each.location ?? each.finding.location)}: ${each.finding.message}`,
        '  ',
        '    ',
      ),
    ),
    ...terminal.note('not edited', reason),
    ...terminal.note(
      status === 'unsafe' ? 'with --unsafe' : 'by hand',
      change || status === 'unsafe' ? summary : finding.help,
    ),
    ...(change?.split('\n') ?? []).map((line) => `    ${diffLine(line, terminal)}`),
    ...terminal.note('effect', effect),
  ];
}

const DIFF_STYLES: Readonly<Record<string, Style>> = {
  '+': 'green',
  '-': 'red',
  '@': 'cyan',
  '#': 'dim',
};

function diffLine(line: string, terminal: Terminal): string {
  const style = DIFF_STYLES[line.charAt(0)];
  return style ? terminal.paint(style, printable(line)) : printable(line);
}

function summaryLines(
  { fixed, findingsFixed, otherFindingsFixed, left, files, written, problems }: FixResult,
  terminal: Terminal,
): string[] {
  if (fixed.length + left.length === 0) return problems.length > 0 ? [] : ['Nothing to fix.'];
  const unsafe = left.filter(({ status }) => status === 'unsafe').length;
  const sentences = [
    fixed.length === 0
      ? 'No file was changed.'
      : `${written ? 'Fixed' : 'Would fix'} ${count(findingsFixed, 'finding')} in ${count(files.length, 'file')}.`,
    otherFindingsFixed > 0 &&
      `The edits also mend ${otherFindingsFixed} more, which went with those or came to light on the way.`,
    unsafe > 0 && `--unsafe would try ${unsafe} more.`,
    left.length > unsafe && `${left.length - unsafe} left to do by hand.`,
  ];
  return terminal.wrap(sentences.filter(Boolean).join(' '));
}
