import type { DrillEvent, DrillResult } from '../../drill/result.ts';
import type { LaneState } from '../../world/timeline.ts';
import { printable, type Style, type Terminal } from '../terminal.ts';

type Look = readonly [sign: string, style: Style, meaning: string];

const STATES: Partial<Record<LaneState, Look>> = {
  ready: ['█', 'green', 'ready'],
  starting: ['▒', 'cyan', 'not ready'],
  terminating: ['░', 'dim', 'stopping'],
};
const MARKS: Partial<Record<DrillEvent['type'], Look>> = {
  signalled: ['T', 'yellow', 'stop signal'],
  killed: ['K', 'red', 'SIGKILL'],
  frozen: ['F', 'yellow', 'frozen'],
  restarted: ['R', 'red', 'restarted'],
};
const LOST: Look = ['✗', 'red', 'lost'];
const LONGEST_NAME = 22;

/** Draws each pod as a lane with its signals, and the lost requests below on the same axis. */
export function drillTimelineLines(
  { timeline, events, seconds }: DrillResult,
  terminal: Terminal,
): string[] {
  if (timeline.length === 0 || seconds < 1) return [];
  const nameWidth = Math.min(
    LONGEST_NAME,
    Math.max('requests'.length, ...timeline.map(({ name }) => name.length)),
  );
  const width = terminal.width - nameWidth - 3;
  const columnOf = (at: number) => Math.min(width - 1, Math.floor((at / seconds) * width));
  const used = new Set<Look>();
  const row = (name: string, lookAt: (column: number) => Look | undefined) => {
    const cells = Array.from({ length: width }, (_, column) => {
      const look = lookAt(column);
      if (look) used.add(look);
      return look ? terminal.paint(look[1], look[0]) : ' ';
    });
    return `  ${printable(name).slice(-nameWidth).padEnd(nameWidth)} ${cells.join('')}`.trimEnd();
  };

  const lanes = timeline.map(({ name, spans }) =>
    row(name, (column) => {
      const mark = events.findLast(
        ({ pod, type, atSeconds }) => pod === name && MARKS[type] && columnOf(atSeconds) === column,
      );
      const span = spans.findLast(({ fromSeconds }) => columnOf(fromSeconds) <= column);
      return mark ? MARKS[mark.type] : span && STATES[span.state];
    }),
  );
  const lost = new Set(
    events.filter(({ type }) => type === 'lost').map(({ atSeconds }) => columnOf(atSeconds)),
  );
  const losses =
    lost.size > 0 ? [row('requests', (column) => (lost.has(column) ? LOST : undefined))] : [];
  const axis = `${' '.repeat(nameWidth + 3)}0${`${seconds.toFixed(0)} s`.padStart(width - 1)}`;
  const legend = `  ${[...used].map(([sign, , meaning]) => `${sign} ${meaning}`).join('  ')}`;
  return [terminal.paint('dim', axis), ...lanes, ...losses, terminal.paint('dim', legend)];
}
