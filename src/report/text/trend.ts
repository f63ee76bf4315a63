import { count } from '../../base/words.ts';
import type { Run } from '../../track/history.ts';
import { comparableRuns } from '../../track/trend.ts';
import type { Terminal } from '../terminal.ts';

const SPARK_HEIGHTS = '▁▂▃▄▅▆▇█';
const MOST_RUNS = 40;

export function trendLines(history: readonly Run[], terminal: Terminal): string[] {
  const runs = history.slice(-MOST_RUNS);
  if (!runs[0] || runs.length < 2) return [];
  const comparable = comparableRuns(history);
  const partial = runs.filter(({ problems }) => problems > 0).length;
  const apart = runs.filter((run) => !comparable.has(run)).length;
  const note =
    apart === runs.length - 1
      ? 'This run saw less than the earlier ones, so it is not compared with them.'
      : `${count(apart, 'run')} (·) saw more or less than this one, and cannot be compared with it.`;
  return [
    terminal.paint('bold', `The last ${runs.length} runs, since ${runs[0].at.slice(0, 10)}`),
    ...sparklineOf('errors', runs, comparable, ({ errors }) => errors),
    ...sparklineOf('warnings', runs, comparable, ({ warnings }) => warnings),
    ...(apart > 0 ? terminal.wrap(note, '  ', '  ') : []),
    ...(partial > 0
      ? [`  ${count(partial, 'run')} could not read everything, and may count too few.`]
      : []),
  ];
}

export function sparklineOf(
  name: string,
  runs: readonly Run[],
  comparable: ReadonlySet<Run>,
  valueOf: (run: Run) => number,
): string[] {
  const values = runs
    .slice(-MOST_RUNS)
    .map((run) => (comparable.has(run) ? valueOf(run) : undefined));
  const figures = values.filter((each) => each !== undefined);
  const most = Math.max(1, ...figures);
  const line = values
    .map((each) =>
      each === undefined
        ? '·'
        : SPARK_HEIGHTS.charAt(Math.ceil((each / most) * (SPARK_HEIGHTS.length - 1))),
    )
    .join('');
  return figures.length > 1
    ? [`  ${name.padEnd(9)} ${line}  ${figures[0]} → ${figures.at(-1)}`]
    : [];
}
