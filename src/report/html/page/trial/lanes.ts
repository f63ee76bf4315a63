import { groupBy } from '../../../../base/collections.ts';
import { shortName, withoutDomain } from '../../../../base/short-name.ts';
import type { EventMark, Timeline, TimelineEvent, TimelineLane } from '../../trial-page.ts';
import { type Child, svg } from '../dom.ts';
import { type Axis, timeGrid, timeLabels, timeOf } from './axis.ts';

const TOP = 24;
/** The room above the time axis for the label of the headline's moment. */
const HEADROOM = 20;
const MARK_WIDTH = 15;
/** A pod or node that begins in one of these states did not exist before the operation. */
const INITIAL_STATES = new Set(['pending', 'starting']);

/** @param from The index of the first of these lanes in the whole timeline. */
export function lanesDrawing(
  lanes: readonly TimelineLane[],
  from: number,
  timeline: Timeline,
  axis: Axis,
): SVGElement {
  const marked = groupBy(
    timeline.events.filter(({ mark }) => mark),
    ({ lane }) => lane,
  );
  const overall = marked.get(undefined);
  const rows = [
    ...(overall ? [{ lane: { name: 'Overall', spans: [] }, events: overall }] : []),
    ...lanes.map((lane, at) => ({ lane, events: marked.get(from + at) ?? [] })),
  ];
  const rowHeight = axis.isNarrow ? (lanes.some(({ note }) => note) ? 70 : 56) : 40;
  const { moment } = timeline;
  const above = moment ? HEADROOM : 0;
  const height = TOP + rows.length * rowHeight + 8;
  return svg(
    'svg',
    {
      width: axis.width,
      height: height + above,
      viewBox: `0 ${-above} ${axis.width} ${height + above}`,
      role: 'img',
      'aria-label': 'Lanes. The events below say the same.',
    },
    timeLabels(axis, 12),
    timeGrid(axis, TOP - 6, height),
    moment && momentLine(moment, height, axis),
    rows.map(({ lane, events }, at) =>
      svg(
        'g',
        // A row's origin is the middle of its bar.
        { class: 'lane', transform: `translate(0 ${TOP + (at + 1) * rowHeight - 12})` },
        axis.isNarrow && svg('line', { class: 'grid', x1: 0, x2: axis.width, y1: 13, y2: 13 }),
        labelOf(lane, axis),
        spansOf(lane, timeline.states, axis),
        marksOf(events, lane.spans.length > 0, axis),
      ),
    ),
  );
}

export function existedBefore(
  { state, fromSeconds }: TimelineLane['spans'][number],
  position: number,
): boolean {
  return position === 0 && fromSeconds === 0 && !INITIAL_STATES.has(state);
}

export function spanShape(state: string, x: number, width: number, y: number, ...more: Child[]) {
  // Each state has a thickness or an outline of its own, as well as a colour.
  const height = { terminating: 6, finished: 2 }[state] ?? 14;
  return svg('rect', { class: `span ${state}`, x, width, y: y - height / 2, height, rx: 2 }, more);
}

export function markShape({ sign, tone }: EventMark, x: number, y: number, ...more: Child[]) {
  return svg(
    'g',
    { class: `mark ${tone}` },
    svg('circle', { cx: x, cy: y, r: MARK_WIDTH / 2 }),
    svg('text', { x, y: y + 3.5 }, sign),
    more,
  );
}

function labelOf({ name, note }: TimelineLane, { isNarrow, left, width }: Axis): Child {
  const full = svg('title', {}, note === undefined ? name : `${name} on ${note}`);
  const room = Math.floor((isNarrow ? width : left - 12) / 7.3);
  const fitted = (text: string) => shortName(withoutDomain(text, room), room);
  const y = isNarrow ? (note ? -41 : -27) : note ? -6 : 2;
  return [
    svg('text', { class: 'name', x: 0, y }, fitted(name), full),
    note && svg('text', { class: 'tick caption', x: 0, y: y + 14 }, fitted(note)),
  ];
}

function momentLine(
  { atSeconds, label }: NonNullable<Timeline['moment']>,
  bottom: number,
  { xOf, width }: Axis,
): Child {
  const x = xOf(atSeconds);
  const text = `${label}: ${timeOf(atSeconds)}`;
  const half = text.length * 3.8;
  return svg(
    'g',
    { class: 'moment' },
    svg('line', { x1: x, x2: x, y1: TOP - 6, y2: bottom }),
    svg(
      'text',
      { class: 'title middle', x: Math.max(half, Math.min(x, width - half)), y: -6 },
      text,
    ),
  );
}

function spansOf({ name, spans }: TimelineLane, states: Timeline['states'], axis: Axis): Child {
  return spans.map(({ state, fromSeconds }, at) => {
    const [word, next] = [states[state], spans[at + 1]];
    const x = existedBefore({ state, fromSeconds }, at) ? axis.left : axis.xOf(fromSeconds);
    const width = (next ? axis.xOf(next.fromSeconds) : axis.right) - x;
    const title = svg('title', {}, `${name}: ${word} from ${timeOf(fromSeconds)}`);
    return word !== undefined && width > 0 && spanShape(state, x, Math.max(2, width), 0, title);
  });
}

/**
 * Shifts marks that would overlap, and ties each to its time with a line. Nearby repeats of a mark
 * are folded into it, so that a burst of them does not run off the page.
 */
function marksOf(events: readonly TimelineEvent[], hasBar: boolean, { xOf, right }: Axis): Child {
  const y = hasBar ? -17 : -6;
  const placed: { mark: EventMark; moment: number; x: number; events: TimelineEvent[] }[] = [];
  for (const event of events) {
    const { mark, atSeconds } = event;
    if (!mark) continue;
    const moment = xOf(atSeconds);
    const alike = placed.findLast((each) => each.mark.sign === mark.sign);
    const free = (placed.at(-1)?.x ?? -Infinity) + MARK_WIDTH;
    if (alike && moment < Math.min(free, alike.x + 2 * MARK_WIDTH)) alike.events.push(event);
    else placed.push({ mark, moment, x: Math.max(moment, free), events: [event] });
  }
  let edge = right + MARK_WIDTH / 2;
  for (const each of placed.toReversed()) each.x = edge = Math.min(each.x, edge - MARK_WIDTH);
  const captionOf = ([only, second]: readonly TimelineEvent[], x: number, next = right) =>
    !hasBar &&
    only &&
    !second &&
    x + 1.5 * MARK_WIDTH + only.message.length * 5.8 < next &&
    svg('text', { class: 'tick caption', x: x + 11, y: y + 4 }, only.message);
  return placed.map(({ mark, moment, x, events: folded }, at) => [
    captionOf(folded, x, placed[at + 1]?.x),
    svg('path', { class: 'tie', d: `M${x} ${y + 6}L${moment} ${y + 11}V7` }),
    markShape(
      mark,
      x,
      y,
      svg(
        'title',
        {},
        folded.map((each) => `${timeOf(each.atSeconds)}: ${each.message}`).join('\n'),
      ),
    ),
  ]);
}
