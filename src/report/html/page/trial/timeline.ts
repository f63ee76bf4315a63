import type { Timeline, TimelineEvent } from '../../trial-page.ts';
import { type Child, fill, html, responsive } from '../dom.ts';
import { legend, type LegendEntry } from '../legend.ts';
import { paged } from '../paged.ts';
import { section, sign, table } from '../parts.ts';
import { count, figure, prose } from '../words.ts';
import { axisOf, timeOf } from './axis.ts';
import { existedBefore, lanesDrawing, markShape, spanShape } from './lanes.ts';
import { trafficDrawing, trafficLegend } from './traffic.ts';

const EVENTS_A_PAGE = 25;

export function timelineSection(timeline: Timeline): Child {
  const { seconds, lanes, traffic, caption } = timeline;
  if (lanes.length === 0 && !traffic) return undefined;
  // A new page is drawn at once at the last one's width, so that nothing jumps when it is turned.
  let knownWidth = 0;
  const drawing = paged(lanes, { size: 24, noun: 'lanes' }, (shown, from) =>
    responsive((width) => {
      const axis = axisOf(seconds, (knownWidth = width));
      return [lanesDrawing(shown, from, timeline, axis), traffic && trafficDrawing(traffic, axis)];
    }, knownWidth),
  );
  return section(
    'Timeline',
    caption || 'Point at a mark or a bar for its time.',
    html(
      'div',
      { class: 'chart' },
      legend([...laneLegend(timeline), ...(traffic ? trafficLegend() : [])]),
      drawing,
    ),
  );
}

export function eventsSection({ events }: Timeline): Child {
  if (events.length === 0) return undefined;
  const trouble = events.filter(({ isTrouble }) => isTrouble);
  const list = html('div', { class: 'stacks' }, eventTable(events));
  const box = html('input', { type: 'checkbox' });
  const filter = html('label', { class: 'only' }, box, `Only trouble (${figure(trouble.length)})`);
  box.addEventListener('change', () => {
    fill(list, eventTable(box.checked ? trouble : events));
    filter.scrollIntoView();
  });
  const isWorthFiltering = events.length > EVENTS_A_PAGE && trouble.length > 0;
  return section('Events', count(events.length, 'event'), isWorthFiltering && filter, list);
}

function eventTable(events: readonly TimelineEvent[]): HTMLElement {
  const rows = events.map(({ atSeconds, message, isTrouble }) => [
    html('span', { class: 'time muted' }, timeOf(atSeconds)),
    html('span', { class: 'event' }, isTrouble && sign('bad'), html('span', {}, prose(message))),
  ]);
  return table('events', ['At', 'What happened'], rows, EVENTS_A_PAGE);
}

function laneLegend({ lanes, states, events }: Timeline): LegendEntry[] {
  const lasting = lanes.flatMap(({ spans }) =>
    spans.filter(
      (span, at) => existedBefore(span, at) || spans[at + 1]?.fromSeconds !== span.fromSeconds,
    ),
  );
  const used = new Set(lasting.map(({ state }) => state));
  const marks = new Map(events.flatMap(({ mark }) => (mark ? [[mark.sign, mark]] : [])));
  return [
    ...Object.entries(states)
      .filter(([state]) => used.has(state))
      .map(([state, word]) => [spanShape(state, 1, 20, 8), word] as const),
    ...[...marks.values()].map((mark) => [markShape(mark, 13, 8), mark.meaning] as const),
  ];
}
