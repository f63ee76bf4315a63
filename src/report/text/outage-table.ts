import { count } from '../../base/words.ts';
import type { Outage, OutageImpact } from '../../simulate/result.ts';
import { type Gravity, gravityOf, impactInBrief, type OutageRow } from '../outage.ts';
import { printable, type Style, type Terminal } from '../terminal.ts';

const MOST_ROWS = 30;
const NARROWEST_TITLE = 20;
/** A title that is too long keeps the start of its kind, and the end of its name. */
const KIND_LETTERS = 4;

const LOOKS: Readonly<Record<Gravity, readonly [sign: string, style: Style]>> = {
  bad: ['✗', 'red'],
  doubtful: ['!', 'yellow'],
  accent: ['▽', 'cyan'],
};

function cellOf(impact: OutageImpact | undefined): readonly [text: string, style: Style] {
  if (!impact) return ['✓', 'green'];
  const [sign, style] = LOOKS[gravityOf(impact)];
  return [`${sign} ${impactInBrief(impact)}`, style];
}

/** Draws workloads against zones. Zones that do not fit side by side go into further tables. */
export function outageTable(
  outages: readonly Outage[],
  rows: readonly OutageRow[],
  terminal: Terminal,
): string[] {
  if (rows.length === 0) return [];
  const shown = rows.slice(0, MOST_ROWS);
  const columns = outages.map(({ name }, at) => [
    [printable(name), 'bold'] as const,
    ...shown.map(({ impacts }) => cellOf(impacts[at])),
  ]);
  const cellWidth = 2 + Math.max(...columns.flat().map(([text]) => text.length));
  const room = terminal.width - 2;
  const abreast = Math.min(
    columns.length,
    Math.max(1, Math.floor((room - NARROWEST_TITLE) / cellWidth)),
  );
  const titles = ['', ...shown.map(({ title }) => printable(title))];
  const titleWidth = Math.min(
    Math.max(NARROWEST_TITLE, room - abreast * cellWidth),
    Math.max(...titles.map(({ length }) => length)),
  );
  const fitted = (title: string) =>
    title.length > titleWidth
      ? `${title.slice(0, KIND_LETTERS)}…${title.slice(KIND_LETTERS + 1 - titleWidth)}`
      : title.padEnd(titleWidth);

  const lines: string[] = [];
  for (let first = 0; first < columns.length; first += abreast) {
    if (first > 0) lines.push('');
    for (const [row, title] of titles.entries()) {
      const cells = columns.slice(first, first + abreast).map((column) => {
        const [text, style] = column[row] ?? cellOf(undefined);
        return `  ${terminal.paint(style, text)}${' '.repeat(cellWidth - 2 - text.length)}`;
      });
      lines.push(`  ${fitted(title)}${cells.join('')}`.trimEnd());
    }
  }
  const more =
    rows.length > shown.length
      ? ` Not shown: ${count(rows.length - shown.length, 'more row')}.`
      : '';
  const legend = `✓ means that no pod is lost, as for a workload with no row.${more}`;
  return [...lines, ...terminal.wrapStyled('dim', legend, '  ')];
}
