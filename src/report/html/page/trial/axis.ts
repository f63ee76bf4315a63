import { formatDuration } from '../../../../base/duration.ts';
import { type Child, svg } from '../dom.ts';

const STEPS_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const NARROW = 640;

/** The time axis that a drawing's lanes, requests and latency share. */
export interface Axis {
  readonly width: number;
  readonly left: number;
  readonly right: number;
  /** Whether labels go above their rows, because there is no room beside them. */
  readonly isNarrow: boolean;
  readonly xOf: (seconds: number) => number;
  readonly ticks: readonly number[];
}

export function axisOf(seconds: number, width: number): Axis {
  const isNarrow = width < NARROW;
  const [left, right] = [isNarrow ? 44 : 220, width - 4];
  // The margins show the states before and after the operation.
  const [from, to] = [left + 22, right - 26];
  const span = seconds || 1;
  const least = span / ((to - from) / 70);
  const step = STEPS_SECONDS.find((each) => each >= least) ?? Math.ceil(least / 3600) * 3600;
  return {
    width,
    left,
    right,
    isNarrow,
    xOf: (at) => from + (Math.min(at, span) / span) * (to - from),
    ticks: Array.from({ length: Math.floor(seconds / step) + 1 }, (_, at) => at * step),
  };
}

export function timeGrid({ ticks, xOf }: Axis, top: number, bottom: number): Child {
  return ticks.map((at) =>
    svg('line', { class: 'grid', x1: xOf(at), x2: xOf(at), y1: top, y2: bottom }),
  );
}

export function timeLabels({ ticks, xOf }: Axis, y: number): Child {
  return ticks.map((at) => svg('text', { class: 'tick middle', x: xOf(at), y }, timeOf(at)));
}

/** Gives a time in the words of the headline and the text report. */
export function timeOf(seconds: number): string {
  return formatDuration(Number(seconds.toFixed(seconds < 120 ? 2 : 0)));
}
