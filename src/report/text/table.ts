import { concatenated, getOrCreate, groupBy } from '../../base/collections.ts';
import { count, list } from '../../base/words.ts';
import type { Verdict, WorkloadResult } from '../../check/result.ts';
import { OPERATIONS } from '../../rules/rule.ts';
import { declaredEnvironmentOf } from '../reach.ts';
import { printable, type Style, type Terminal } from '../terminal.ts';
import { VERDICT_LOOKS, verdictsAmong } from '../verdicts.ts';
import { patternOf, placeOf, sectionsOf } from './table-sections.ts';

const STYLES: Readonly<Record<Verdict, Style>> = {
  fails: 'red',
  'at-risk': 'yellow',
  'not-applicable': 'dim',
  down: 'cyan',
  unseen: 'dim',
  clear: 'green',
};
const HEADER = OPERATIONS.join('  ');

/** Draws each workload against each operation. Environments or units with identical rows are shown together. */
export function tableLines(workloads: readonly WorkloadResult[], terminal: Terminal): string[] {
  if (workloads.length === 0) return [];
  const { sections, counted: others } = sectionsOf(workloads);
  const shown = concatenated(sections.map(({ rows }) => rows));
  const counted = [...groupBy(others, patternOf).values()].toSorted((a, b) => b.length - a.length);
  const titleOfCount = ({ length }: readonly WorkloadResult[]) => `  ${count(length, 'workload')}`;

  const hasNamespaces = new Set(shown.map(({ namespace }) => namespace)).size > 1;
  const titleOf = ({ kind, namespace, name }: WorkloadResult) =>
    printable(
      `  ${kind} ${hasNamespaces && namespace !== 'default' && namespace !== '' ? `${namespace}/` : ''}${name}`,
    );
  const longest = [...shown.map(titleOf), ...counted.map(titleOfCount)].reduce(
    (most, { length }) => Math.max(most, length),
    0,
  );
  const titleWidth = Math.min(longest + 3, terminal.width - HEADER.length);
  const cells = new Map<string, string>();
  const rowOf = (workload: WorkloadResult, title = titleOf(workload)) => {
    const lead =
      title.length < titleWidth ? title.padEnd(titleWidth) : `${title}\n${' '.repeat(titleWidth)}`;

    return lead + getOrCreate(cells, patternOf(workload), () => cellsOf(workload, terminal));
  };

  const hasPlaces =
    new Set(workloads.map(placeOf)).size > 1 ||
    workloads.some((each) => declaredEnvironmentOf(each));
  const drawn = sections.map(({ places, rows }) => ({
    places,
    rows: rows.map((each) => rowOf(each)).join('\n'),
  }));
  return [
    terminal.paint('dim', `${' '.repeat(titleWidth)}${HEADER}`),
    ...[...groupBy(drawn, ({ rows }) => rows)].flatMap(([rows, alike]) => [
      ...(hasPlaces
        ? terminal.wrapStyled('bold', list(alike.flatMap(({ places }) => places)))
        : []),
      rows,
    ]),
    ...(counted.length > 0 && shown.length > 0 ? [terminal.paint('bold', 'The others')] : []),
    ...counted.flatMap((alike) => (alike[0] ? rowOf(alike[0], titleOfCount(alike)) : [])),
    '',
    ...legendOf(workloads, terminal),
  ];
}

/** Explains only the signs that the table has. */
function legendOf(workloads: readonly WorkloadResult[], terminal: Terminal): string[] {
  const entries = verdictsAmong(workloads).map(
    (verdict) => `${VERDICT_LOOKS[verdict].sign} ${VERDICT_LOOKS[verdict].words}`,
  );
  return [terminal.paint('dim', `  ${entries.join('  ')}`)];
}

function cellsOf({ verdicts }: WorkloadResult, terminal: Terminal): string {
  return OPERATIONS.map((operation) => {
    const verdict = verdicts[operation];
    const before = Math.floor((operation.length - 1) / 2);
    return `${' '.repeat(before)}${terminal.paint(STYLES[verdict], VERDICT_LOOKS[verdict].sign)}${' '.repeat(operation.length - before + 1)}`;
  })
    .join('')
    .trimEnd();
}
