import type { Timeline } from '../../trial-page.ts';
import { type Child, html, responsive } from '../dom.ts';
import { legend, type LegendEntry } from '../legend.ts';
import { paged } from '../paged.ts';
import { section, sign, table } from '../parts.ts';
import { count } from '../words.ts';
import { axisOf, timeOf } from './axis.ts';
import { existedBefore, lanesDrawing, markShape, spanShape } from './lanes.ts';
import { trafficDrawing, trafficLegend } from './traffic.ts';

export function timelineSection(timeline: Timeline): Child {
  const { seconds, lanes } = timeline;
  const traffic = timeline.traffic?.intervals.length ? timeline.traffic : undefined;
  if (lanes.length === 0 && !traffic) return undefined;
  const drawing = paged(lanes, { size: 24, noun: 'lanes' }, (shown, from) =>
    responsive((width) => {
      const axis = axisOf(seconds, width);
      return [lanesDrawing(shown, from, timeline, axis), traffic && trafficDrawing(traffic, axis)];
    }),
  );
  return section(
    'Timeline',
    'Point at a mark or a bar for its time.',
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
  const rows = events.map(({ atSeconds, message, isTrouble }) => [
    html('span', { class: 'time muted' }, timeOf(atSeconds)),
    html('span', { class: 'event' }, isTrouble && sign('bad'), message),
  ]);
  const content = table('events', ['At', 'What happened'], rows, 25);
  return section('Events', count(rows.length, 'event'), content);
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
