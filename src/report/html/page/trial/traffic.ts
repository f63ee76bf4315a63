import { sum } from '../../../../base/collections.ts';
import type { Timeline, TrafficInterval } from '../../trial-page.ts';
import { type Child, svg } from '../dom.ts';
import { type LegendEntry, lineSample } from '../legend.ts';
import { type Frame, pathThrough, valueAxis } from '../scale.ts';
import { figure } from '../words.ts';
import { type Axis, timeGrid, timeLabels, timeOf } from './axis.ts';

type Traffic = NonNullable<Timeline['traffic']>;
type Outcome = 'ok' | 'shed' | 'lost';

const PANEL_HEIGHT = 112;
/** Slow replies come in waves, so only a silence of more intervals than this breaks the line. */
const LONGEST_BRIDGE = 4.5;
const OUTCOMES: readonly (readonly [Outcome, string])[] = [
  ['lost', 'Lost'],
  ['shed', 'Shed'],
  ['ok', 'Good'],
];
const LATENCIES = [
  ['medianMs', 'accent', 'median latency'],
  ['p99Ms', 'plain dashed', '99th percentile'],
] as const;

/** Gives each outcome its own panel, or a few lost requests would vanish among the good ones. */
export function trafficDrawing(traffic: Traffic, axis: Axis): SVGElement {
  const { intervals, intervalSeconds } = traffic;
  const panels = [
    ...OUTCOMES.filter(
      ([outcome]) => outcome !== 'shed' || intervals.some(({ shed }) => shed > 0),
    ).map(([outcome, word]) => ({
      name: `${word}: ${figure(sum(intervals.map((each) => each[outcome])))}`,
      unit: `requests in each ${timeOf(intervalSeconds)}`,
      draw: (frame: Frame) => bars(traffic, outcome, frame, axis),
    })),
    {
      name: 'Latency',
      unit: 'ms, of good replies',
      draw: (frame: Frame) => latency(traffic, frame, axis),
    },
  ];
  const height = panels.length * PANEL_HEIGHT + 24;
  return svg(
    'svg',
    { width: axis.width, height, role: 'img', 'aria-label': 'Requests and latency over time' },
    timeGrid(axis, 0, height - 24),
    panels.map(({ name, unit, draw }, at) => {
      const top = at * PANEL_HEIGHT + (axis.isNarrow ? 36 : 24);
      const bottom = (at + 1) * PANEL_HEIGHT;
      const y = axis.isNarrow ? top - 14 : top + 36;
      const below = axis.isNarrow ? { dx: 8 } : { x: 0, dy: 15 };
      return svg(
        'g',
        { class: 'panel' },
        svg(
          'text',
          { class: 'title', x: 0, y },
          name,
          svg('tspan', { class: 'tick', ...below }, unit),
        ),
        draw({ left: axis.left, right: axis.right, top, bottom }),
      );
    }),
    timeLabels(axis, height - 6),
  );
}

export function trafficLegend(): LegendEntry[] {
  return LATENCIES.map(([, look, meaning]) => [lineSample(look), meaning]);
}

function bars(
  { intervals, intervalSeconds }: Traffic,
  outcome: Outcome,
  frame: Frame,
  { xOf }: Axis,
): Child {
  const { yOf, grid } = valueAxis(Math.max(0, ...intervals.map((each) => each[outcome])), frame);
  return [
    grid,
    intervals
      .filter((each) => each[outcome] > 0)
      .map((each) => {
        const x = xOf(each.atSeconds);
        const height = Math.max(2, frame.bottom - yOf(each[outcome]));
        const width = Math.max(1.5, xOf(each.atSeconds + intervalSeconds) - x - 1);
        return svg(
          'rect',
          { class: `requests ${outcome}`, x, y: frame.bottom - height, width, height },
          svg('title', {}, describe(each)),
        );
      }),
  ];
}

function latency({ intervals, intervalSeconds }: Traffic, frame: Frame, { xOf }: Axis): Child {
  const { yOf, grid } = valueAxis(Math.max(0, ...intervals.map(({ p99Ms = 0 }) => p99Ms)), frame);
  const measured = intervals.filter(({ ok }) => ok > 0);
  const lines = LATENCIES.map(([key, look]) => {
    const points = measured.flatMap(({ atSeconds, [key]: value = 0 }, at) => {
      const point = [xOf(atSeconds + intervalSeconds / 2), yOf(value)] as const;
      const silence = atSeconds - (measured[at - 1]?.atSeconds ?? atSeconds);
      return silence > LONGEST_BRIDGE * intervalSeconds ? [undefined, point] : [point];
    });
    return svg('path', { class: `line latency ${look}`, d: pathThrough(points) });
  });
  return [grid, lines];
}

function describe({ atSeconds, ok, shed, lost, medianMs, p99Ms }: TrafficInterval): string {
  const times = medianMs === undefined ? '' : `; median ${medianMs} ms, p99 ${p99Ms} ms`;
  return `${timeOf(atSeconds)}: ${figure(ok)} good, ${figure(shed)} shed, ${figure(lost)} lost${times}`;
}
