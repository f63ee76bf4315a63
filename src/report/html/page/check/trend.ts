import type { RunCounts, RunEntry } from '../../check-page.ts';
import { trendSubjectOf } from '../../trend-subject.ts';
import { type Child, disclosure, html, responsive, svg } from '../dom.ts';
import { legend, lineSample } from '../legend.ts';
import { section, table } from '../parts.ts';
import { pathThrough, valueAxis } from '../scale.ts';
import { count, figure } from '../words.ts';
import type { Selection } from './selection.ts';

interface Series {
  readonly name: string;
  readonly look: string;
  /** One value for each run, or `undefined` where that run did not count it. */
  readonly values: readonly (number | undefined)[];
}

const HEIGHT = 180;
const MOST_DOTS = 60;

export function trend(selection: Selection): Child {
  const { runs } = selection.page;
  if (runs.length < 2) return undefined;
  const counts = countsOf(selection);
  const series = [
    { name: 'Errors', look: 'bad', values: counts.map((each) => each?.errors) },
    { name: 'Warnings', look: 'doubtful dashed', values: counts.map((each) => each?.warnings) },
  ];
  const rows = runs.map((run, at) => [
    `${timeOf(run)}${run.isPartial ? ' (incomplete)' : ''}${run.isComparable ? '' : ' (not comparable)'}`,
    ...series.map(({ values }) => values[at] ?? '–'),
  ]);
  return section(
    'Trend',
    `${count(runs.length, 'run')} of ${trendSubjectOf(selection.view)}.${selection.page.hasBaseline ? ' They count what the baseline lists too.' : ''}`,
    chart(runs, series),
    disclosure({ class: 'row group' }, 'As a table', () =>
      table('runs', ['Run', 'Errors', 'Warnings'], rows.toReversed()),
    ),
  );
}

export function ruleTrend(rule: string, selection: Selection): Child {
  const { runs } = selection.page;
  if (runs.length < 2) return undefined;
  const values = countsOf(selection).map((counts, at) =>
    counts && runs[at]?.failing[rule] !== undefined ? (counts.failing[rule] ?? 0) : undefined,
  );
  return chart(runs, [
    { name: `Workloads left, of ${trendSubjectOf(selection.view)}`, look: 'bad', values },
  ]);
}

/** Returns each run's counts. Only the owner filter applies, since a history records no other. */
function countsOf({ page, view }: Selection): (RunCounts | undefined)[] {
  return page.runs.map((run) =>
    view.owner === undefined ? run : run.owners.find(([owner]) => owner === view.owner)?.[1],
  );
}

function chart(runs: readonly RunEntry[], series: readonly Series[]): HTMLElement {
  const captions = series.map(({ name, look, values }) => {
    const known = values.flatMap((value, at) =>
      value !== undefined && runs[at]?.isComparable ? figure(value) : [],
    );
    const change = known.length > 1 ? `${known[0]} → ${known.at(-1)}` : (known[0] ?? 'not counted');
    return [lineSample(look), `${name}: ${change}`] as const;
  });
  const hollowDot = () => svg('circle', { class: 'dot plain partial', cx: 11, cy: 8, r: 4 });
  return html(
    'div',
    { class: 'chart' },
    legend([
      ...captions,
      ...(runs.some(({ isPartial }) => isPartial)
        ? [[hollowDot(), 'could not read everything, and may count too few'] as const]
        : []),
      ...(runs.some(({ isComparable }) => !isComparable)
        ? [[hollowDot(), 'off the line: saw more or less than the last run'] as const]
        : []),
    ]),
    responsive((width) =>
      svg(
        'svg',
        {
          width,
          height: HEIGHT,
          role: 'img',
          'aria-label': captions.map(([, text]) => text).join('. '),
        },
        plot(runs, series, width),
      ),
    ),
  );
}

function plot(runs: readonly RunEntry[], series: readonly Series[], width: number): Child {
  const frame = { left: 48, right: width - 12, top: 12, bottom: HEIGHT - 28 };
  const most = Math.max(...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const { yOf, grid } = valueAxis(most, frame);
  const times = runs.map(({ at }) => Date.parse(at));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const xOf = (at: number) =>
    frame.left + (((times[at] ?? 0) - first) / (last - first || 1)) * (frame.right - frame.left);
  const lines = series.map(({ name, look, values }) => [
    svg('path', {
      class: `line ${look}`,
      d: pathThrough(
        values
          .map((value, at) => (value === undefined ? value : ([xOf(at), yOf(value)] as const)))
          .filter((_point, at) => runs[at]?.isComparable),
      ),
    }),
    runs.map((run, at) => {
      const value = values[at];
      const isHollow = run.isPartial || !run.isComparable;
      return (
        value !== undefined &&
        (runs.length <= MOST_DOTS || isHollow || at === runs.length - 1) &&
        svg(
          'circle',
          {
            class: `dot ${look}${isHollow ? ' partial' : ''}`,
            cx: xOf(at),
            cy: yOf(value),
            r: isHollow ? 4 : 2.5,
          },
          svg('title', {}, `${timeOf(run)} · ${name}: ${figure(value)}`),
        )
      );
    }),
  ]);
  const [from, to] = [runs[0], runs.at(-1)].map((run) => run && timeOf(run));
  return [
    grid,
    lines,
    svg('text', { class: 'tick', x: frame.left, y: HEIGHT - 8 }, from),
    svg('text', { class: 'tick end', x: frame.right, y: HEIGHT - 8 }, to),
  ];
}

function timeOf({ at }: RunEntry): string {
  return `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}
