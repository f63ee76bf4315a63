import { getOrCreate, groupBy } from '../../base/collections.ts';
import { count, list } from '../../base/words.ts';
import type { Verdict, WorkloadResult } from '../../check/result.ts';
import { OPERATIONS } from '../../rules/rule.ts';
import { isClear } from '../summary.ts';
import { printable, type Style, type Terminal } from '../terminal.ts';

/** With more workloads than this, the clear ones are only counted. */
const MOST_ROWS_IN_FULL = 20;

const SIGNS: Readonly<Record<Verdict, readonly [string, Style]>> = {
  clear: ['✓', 'green'],
  'at-risk': ['!', 'yellow'],
  fails: ['✗', 'red'],
};
const HEADER = OPERATIONS.join('  ');

/** Draws each workload against each operation. Units with identical rows are shown together. */
export function tableLines(workloads: readonly WorkloadResult[], terminal: Terminal): string[] {
  const shown =
    workloads.length > MOST_ROWS_IN_FULL ? workloads.filter((each) => !isClear(each)) : workloads;
  const hidden = workloads.length - shown.length;
  if (shown.length === 0)
    return hidden > 0 ? [`All ${hidden} workloads are clear in what was seen.`] : [];

  const hasNamespaces = new Set(shown.map(({ namespace }) => namespace)).size > 1;
  const titleOf = ({ kind, namespace, name }: WorkloadResult) =>
    printable(
      `  ${kind} ${hasNamespaces && namespace !== 'default' && namespace !== '' ? `${namespace}/` : ''}${name}`,
    );
  const longest = shown.reduce((most, each) => Math.max(most, titleOf(each).length), 0);
  const titleWidth = Math.min(longest + 3, terminal.width - HEADER.length);
  const cells = new Map<string, string>();
  const rowOf = (workload: WorkloadResult) => {
    const title = titleOf(workload);
    const lead =
      title.length < titleWidth ? title.padEnd(titleWidth) : `${title}\n${' '.repeat(titleWidth)}`;
    const pattern = OPERATIONS.map((operation) => workload.verdicts[operation]).join();
    return lead + getOrCreate(cells, pattern, () => cellsOf(workload, terminal));
  };

  const hasUnits = new Set(workloads.map(({ unit }) => unit)).size > 1;
  const sections = [...groupBy(shown, ({ unit }) => unit)].map(([unit, rows]) => ({
    unit,
    rows: rows.map(rowOf).join('\n'),
  }));
  return [
    terminal.paint('dim', `${' '.repeat(titleWidth)}${HEADER}`),
    ...[...groupBy(sections, ({ rows }) => rows)].flatMap(([rows, alike]) => [
      ...(hasUnits ? terminal.wrapStyled('bold', list(alike.map(({ unit }) => unit))) : []),
      rows,
    ]),
    '',
    terminal.paint(
      'dim',
      `  ✗ fails   ! at risk   ✓ clear in what was seen${hidden > 0 ? `, as ${hidden === 1 ? 'is' : 'are'} ${count(hidden, 'other')}` : ''}`,
    ),
  ];
}

function cellsOf({ verdicts }: WorkloadResult, terminal: Terminal): string {
  return OPERATIONS.map((operation) => {
    const [sign, style] = SIGNS[verdicts[operation]];
    const before = Math.floor((operation.length - 1) / 2);
    return `${' '.repeat(before)}${terminal.paint(style, sign)}${' '.repeat(operation.length - before + 1)}`;
  })
    .join('')
    .trimEnd();
}
