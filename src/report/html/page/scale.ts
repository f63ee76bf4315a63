import { type Child, svg } from './dom.ts';
import { figure } from './words.ts';

export interface Frame {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

/** Rounds up to the next of 1, 2, 5, 10, 20 and so on. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((each) => each * power >= value) ?? 10);
}

/** Makes a vertical axis from zero, with a grid line at each round number. */
export function valueAxis(
  most: number,
  { left, right, top, bottom }: Frame,
): { yOf: (value: number) => number; grid: Child } {
  const step = roundUp(Math.max(1, most / 4));
  const steps = Math.max(1, Math.ceil(most / step));
  const yOf = (value: number) => bottom - (value / (step * steps)) * (bottom - top);
  const grid = Array.from({ length: steps + 1 }, (_, at) => at * step).map((value) => [
    svg('line', { class: 'grid', x1: left, x2: right, y1: yOf(value), y2: yOf(value) }),
    svg('text', { class: 'tick end', x: left - 8, y: yOf(value) + 4 }, figure(value)),
  ]);
  return { yOf, grid };
}

/** Returns an SVG path that breaks at missing points, and draws an isolated point as a dot. */
export function pathThrough(points: readonly (readonly [number, number] | undefined)[]): string {
  return points
    .map((point, at) => {
      const place = point?.map((each) => each.toFixed(1)).join(' ');
      if (place === undefined) return '';
      return points[at - 1] ? `L${place}` : `M${place}h0.1`;
    })
    .join('');
}
