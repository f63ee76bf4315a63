import { unique } from '../../base/collections.ts';
import { formatDuration } from '../../base/duration.ts';
import { withoutDomain } from '../../base/short-name.ts';
import { count } from '../../base/words.ts';
import { type Lane, LANE_STATES, type LaneState } from '../../world/timeline.ts';
import { NODE_WORDS, POD_WORDS } from '../lane-words.ts';
import { printable, type Style, type Terminal } from '../terminal.ts';
import { isTroubledLane } from '../trouble-first.ts';

const MOST_LANES = 24;
/** The number of first lanes that are always drawn, however many later ones are in trouble. */
const LEADING_LANES = 8;

/** Each state differs in shape as well as in colour. */
const LOOKS: Readonly<Record<LaneState, readonly [sign: string, style: Style]>> = {
  ready: ['█', 'green'],
  starting: ['▒', 'cyan'],
  pending: ['·', 'yellow'],
  blocked: ['✗', 'red'],
  lost: ['×', 'red'],
  terminating: ['░', 'dim'],
  finished: ['-', 'dim'],
  gone: [' ', 'dim'],
};

/**
 * Draws a lane for each pod or node. The outer columns show the states before and after.
 * @param all The lanes, with those that matter most first.
 */
export function timelineLines(all: readonly Lane[], seconds: number, terminal: Terminal): string[] {
  if (all.length === 0) return [];
  const lanes = lanesToShow(all);
  const nameWidth = Math.min(26, Math.max(...lanes.map(({ name }) => name.length)));
  const nodeWidth = Math.min(16, Math.max(...lanes.map(({ node = '' }) => node.length)));
  const width = terminal.width - nameWidth - nodeWidth - 5;
  const span = width - 5;
  const columnOf = (at: number) => 1 + Math.round((at / Math.max(1, seconds)) * span);

  const drawn = new Set<LaneState>();
  const rows = lanes.map((lane) => {
    const bar = runsOf(lane, columnOf, width).map(([state, length]) => {
      const [sign, style] = LOOKS[state];
      drawn.add(state);
      return terminal.paint(style, sign.repeat(length));
    });
    const node = terminal.paint(
      'dim',
      fit(withoutDomain(lane.node ?? '', nodeWidth), nodeWidth).trimEnd(),
    );
    return `  ${fit(lane.workload ? lane.name : withoutDomain(lane.name, nameWidth), nameWidth)} ${bar.join('')} ${node}`.trimEnd();
  });
  const end = seconds > 0 ? formatDuration(seconds) : '';
  const words = all.some(({ workload }) => workload) ? POD_WORDS : NODE_WORDS;
  const legend = LANE_STATES.filter((state) => drawn.has(state) && words[state]).map(
    (state) => `${LOOKS[state][0]} ${words[state]}`,
  );
  if (all.length > lanes.length)
    legend.push(`and ${count(all.length - lanes.length, 'more lane')}`);
  return [
    terminal.paint('dim', `${' '.repeat(nameWidth + 4)}0${end.padStart(span)}`.trimEnd()),
    ...rows,
    ...legendLines(legend, terminal),
  ];
}

function legendLines(items: readonly string[], terminal: Terminal): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const last = lines.at(-1);
    const fits = last !== undefined && last.length + 2 + item.length <= terminal.width;
    lines.push(`${fits ? lines.pop() : ''}  ${item}`);
  }
  return lines.map((line) => terminal.paint('dim', line));
}

/** Prefers the lanes in trouble, so that one large workload cannot crowd out the others. */
function lanesToShow(lanes: readonly Lane[]): Lane[] {
  const troubled = lanes.filter(isTroubledLane).slice(0, MOST_LANES - LEADING_LANES);
  const kept = new Set(unique([...troubled, ...lanes]).slice(0, MOST_LANES));
  return lanes.filter((lane) => kept.has(lane));
}

/** Returns each state with its width. A state that lasted at all gets at least one column. */
function runsOf(
  { spans, workload }: Lane,
  columnOf: (seconds: number) => number,
  width: number,
): [LaneState, number][] {
  const [first] = spans;
  const initialState = workload ? 'pending' : 'starting';
  const existed = first?.fromSeconds === 0 && first.state !== initialState;
  const lasting = spans.filter(
    ({ fromSeconds }, at) => (at === 0 && existed) || spans[at + 1]?.fromSeconds !== fromSeconds,
  );
  let column = existed ? 0 : columnOf(first?.fromSeconds ?? 0);
  const runs: [LaneState, number][] = [['gone', column]];
  for (const [at, { state }] of lasting.entries()) {
    const next = lasting[at + 1];
    const end = next ? Math.min(width, Math.max(column + 1, columnOf(next.fromSeconds))) : width;
    runs.push([state, end - column]);
    column = end;
  }
  return runs.filter(([, length]) => length > 0);
}

/** Pads a name or cuts out its middle, since its end tells pods apart. */
function fit(name: string, width: number): string {
  const text = printable(name);
  const tail = Math.floor(width / 2);
  return text.length <= width
    ? text.padEnd(width)
    : `${text.slice(0, width - tail - 1)}…${text.slice(-tail)}`;
}
