import { indentAt, startOfLine, startsLine } from '../../base/text-edit.ts';
import { allEntries, type Entry, type WrittenNode } from './tree.ts';

/** How a document is written, so that what is added looks like the rest. */
export interface Style {
  readonly isJson: boolean;
  /** One level of indentation. */
  readonly step: string;
  /** The indentation of a list's dashes, relative to its key. */
  readonly listStep: string;
  /** A list item's dash, with the spaces after it. */
  readonly dash: string;
  readonly quote: '"' | "'";
  /** The space, if any, just inside braces that are on one line. */
  readonly padding: string;
  /** The space after a colon or comma in flow style. Only minified JSON has none. */
  readonly gap: string;
}

export function columnOf(text: string, offset: number): number {
  return offset - startOfLine(text, offset);
}

export function styleOf(root: WrittenNode, text: string): Style {
  const entries = [...allEntries(root)];
  const isJson = /^\s*\{\s*"/.test(text);
  const blockUnder = (form: WrittenNode['form']) =>
    entries.find(({ key, value }) => typeof key === 'string' && isBlock(value, form));
  const stepOf = (entry: Entry | undefined) =>
    entry && ' '.repeat(columnOf(text, entry.value.start) - columnOf(text, entry.start));
  const [first] = root.entries;
  const flowStep = first && startsLine(text, first.start) ? indentAt(text, first.start) : '';
  const step = stepOf(blockUnder('mapping')) ?? (flowStep || '  ');
  const item = blockUnder('list')?.value.start;
  const braces = entries.find(
    ({ value }) => value.isFlow && value.form === 'mapping' && isOnOneLine(value, text),
  );
  const quotes = entries.map(({ value }) => text[value.start]);
  const countOf = (quote: string) => quotes.filter((each) => each === quote).length;
  return {
    isJson,
    step,
    listStep: stepOf(blockUnder('list')) ?? step,
    dash: (item === undefined ? undefined : /^- {1,7}(?=\w)/.exec(text.slice(item))?.[0]) ?? '- ',
    quote: countOf("'") > countOf('"') ? "'" : '"',
    padding: text[(braces?.value.start ?? root.start) + 1] === ' ' ? ' ' : '',
    gap: isJson && first && !/\s/.test(text.charAt(first.head)) ? '' : ' ',
  };
}

function isBlock(written: WrittenNode, form: WrittenNode['form']): boolean {
  return written.form === form && !written.isFlow;
}

function isOnOneLine({ start, end, entries }: WrittenNode, text: string): boolean {
  return entries.length > 0 && !text.slice(start, end).includes('\n');
}
