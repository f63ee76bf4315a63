import type { Lane, LaneState } from '../../simulate/result.ts';
import { formatDuration } from '../../simulate/wording.ts';
import { compareText, groupBy } from '../../source/collections.ts';
import { count } from '../../source/words.ts';
import { printable, type Style, type Terminal } from '../terminal.ts';

const MOST_LANES = 24;

/** Each differs in shape as well as in colour. */
const LOOKS: Readonly<Record<LaneState, readonly [sign: string, style: Style]>> = {
  ready: ['█', 'green'],
  starting: ['▒', 'cyan'],
  pending: ['·', 'yellow'],
  blocked: ['✗', 'red'],
  terminating: ['░', 'dim'],
  finished: ['-', 'dim'],
  gone: [' ', 'dim'],
};
const POD_WORDS: Partial<Record<LaneState, string>> = {
  ready: 'ready',
  starting: 'not ready',
  pending: 'Pending',
  blocked: 'eviction refused',
  terminating: 'stopping',
  finished: 'finished',
};
const NODE_WORDS: Partial<Record<LaneState, string>> = {
  ready: 'ready',
  starting: 'joining',
  pending: 'cordoned',
  blocked: 'blocked',
  terminating: 'draining',
};

/** One lane a pod or node. The first column is the state before, and the last few are how it stays. */
export function timelineLines(all: readonly Lane[], seconds: number, terminal: Terminal): string[] {
  if (all.length === 0) return [];
  const lanes = mostTelling(all);
  const nameWidth = Math.min(26, Math.max(...lanes.map(({ name }) => name.length)));
  const nodeWidth = Math.min(16, Math.max(...lanes.map(({ node = '' }) => node.length)));
  const width = terminal.width - nameWidth - nodeWidth - 5;
  const span = width - 5;
  const columnOf = (at: number) => 1 + Math.round((at / Math.max(1, seconds)) * span);

  const rows = lanes.map((lane) => {
    const bar = cellsOf(lane, columnOf, width).map(([state, length]) =>
      terminal.paint(LOOKS[state][1], LOOKS[state][0].repeat(length)),
    );
    return `  ${fit(lane.name, nameWidth)} ${bar.join('')} ${terminal.paint('dim', fit(lane.node ?? '', nodeWidth).trimEnd())}`.trimEnd();
  });
  const end = seconds > 0 ? formatDuration(seconds) : '';
  const words = all.some(({ workload }) => workload) ? POD_WORDS : NODE_WORDS;
  const shown = new Set(lanes.flatMap(({ spans }) => spans.map(({ state }) => state)));
  const legend = [...shown].flatMap((state) =>
    words[state] ? `${LOOKS[state][0]} ${words[state]}` : [],
  );
  const rest =
    all.length > lanes.length ? [`and ${count(all.length - lanes.length, 'more lane')}`] : [];
  return [
    terminal.paint('dim', `${' '.repeat(nameWidth + 4)}0${end.padStart(span)}`.trimEnd()),
    ...rows,
    ...legendLines([...legend, ...rest], terminal),
  ];
}

function legendLines(items: readonly string[], terminal: Terminal): string[] {
  const lines = items.reduce<string[]>((all, item) => {
    const joined = `${all.at(-1)}  ${item}`;
    return all.length > 0 && joined.length <= terminal.width
      ? [...all.slice(0, -1), joined]
      : [...all, `  ${item}`];
  }, []);
  return lines.map((line) => terminal.paint('dim', line));
}

/** Those in trouble first if not all fit, and then each workload's together. */
function mostTelling(lanes: readonly Lane[]): Lane[] {
  const isTroubled = ({ spans, workload }: Lane) =>
    spans.some(({ state }) => state === 'blocked') ||
    (workload !== undefined && spans.at(-1)?.state === 'pending');
  const keyOf = ({ namespace = '', workload, name }: Lane) =>
    workload ? `${namespace}/${workload}` : name;
  const troubled = new Set(lanes.filter(isTroubled).map(keyOf));
  const groups = [...groupBy(lanes, keyOf)].toSorted(
    ([a], [b]) =>
      (lanes.length > MOST_LANES && Number(troubled.has(b)) - Number(troubled.has(a))) ||
      (lanes[0]?.workload ? compareText(a, b) : 0),
  );
  return groups.flatMap(([, alike]) => alike).slice(0, MOST_LANES);
}

/** Runs of one state. Each state that lasted gets at least one column, however short it was. */
function cellsOf(
  { spans }: Lane,
  columnOf: (seconds: number) => number,
  width: number,
): [LaneState, number][] {
  const [first] = spans;
  const existed = first?.fromSeconds === 0 && (first.state !== 'pending' || spans.length === 0);
  const lasting = spans.filter(
    ({ fromSeconds }, at) => (at === 0 && existed) || spans[at + 1]?.fromSeconds !== fromSeconds,
  );
  const cells: [LaneState, number][] = [];
  let column = existed ? 0 : columnOf(first?.fromSeconds ?? 0);
  if (column > 0) cells.push(['gone', column]);
  for (const [at, { state }] of lasting.entries()) {
    const next = lasting[at + 1];
    const end = Math.min(width, next ? Math.max(column + 1, columnOf(next.fromSeconds)) : width);
    cells.push([state, end - column]);
    column = end;
  }
  return cells;
}

/** The end of a name tells its pods apart, so the middle goes. */
function fit(name: string, width: number): string {
  const text = printable(name);
  const tail = Math.floor(width / 2);
  return text.length <= width
    ? text.padEnd(width)
    : `${text.slice(0, width - tail - 1)}…${text.slice(-tail)}`;
}
