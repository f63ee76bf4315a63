import { count } from '../../base/words.ts';
import type { BaselineComparison } from '../../check/result.ts';
import { nameOf } from '../../rules/wording.ts';
import { type Adoption, type Tally, totalOf } from '../../track/adoption.ts';
import type { Run } from '../../track/history.ts';
import { comparableRuns } from '../../track/trend.ts';
import { printable, type Terminal } from '../terminal.ts';

const BAR_WIDTH = 20;
const LEVELS = '▁▂▃▄▅▆▇█';
const MOST_RUNS = 40;

export function fixedLines(baseline: BaselineComparison | undefined, terminal: Terminal): string[] {
  if (!baseline?.fixed.length) return [];
  return [
    terminal.paintBold('green', 'Fixed since the baseline'),
    ...baseline.fixed.flatMap(({ rule, object, file }) =>
      terminal.wrap(`${rule}: ${nameOf(object)} in ${file}`, '  ', '    '),
    ),
  ];
}

/** @param isBrief Gives the rule a single line, for when many rules are shown. */
export function adoptionLines(
  adoption: Adoption,
  history: readonly Run[],
  isBrief: boolean,
  terminal: Terminal,
): string[] {
  const { rule, owners } = adoption;
  if (isBrief) return [`${barOf(adoption, terminal)}  ${rule}: ${figuresOf(adoption)}`];
  if (owners.length === 0)
    return [`${terminal.paint('bold', rule)} applies to none of these workloads.`];
  return [
    `${terminal.paint('bold', rule)}: ${figuresOf(adoption)}`,
    ...owners.flatMap((each) => [
      `  ${barOf(each, terminal)}  ${printable(each.owner)}: ${figuresOf(each)}`,
      ...(['failing', 'unseen'] as const).flatMap((standing) => {
        const names = each.left.filter((workload) => workload.standing === standing).map(nameOf);
        const lead = standing === 'failing' ? '    left: ' : '    not seen: ';
        return names.length > 0 ? terminal.wrap(names.join(', '), lead, '      ') : [];
      }),
    ]),
    ...trendOf('left', history, comparableRuns(history), ({ rules }) => rules[rule]?.failing ?? 0),
  ];
}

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
    ...trendOf('errors', runs, comparable, ({ errors }) => errors),
    ...trendOf('warnings', runs, comparable, ({ warnings }) => warnings),
    ...(apart > 0 ? terminal.wrap(note, '  ', '  ') : []),
    ...(partial > 0
      ? [`  ${count(partial, 'run')} could not read everything, and may count too few.`]
      : []),
  ];
}

function trendOf(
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
      each === undefined ? '·' : LEVELS.charAt(Math.ceil((each / most) * (LEVELS.length - 1))),
    )
    .join('');
  return figures.length > 1
    ? [`  ${name.padEnd(9)} ${line}  ${figures[0]} → ${figures.at(-1)}`]
    : [];
}

function figuresOf(tally: Tally): string {
  return `${tally.complying} of ${totalOf(tally)} comply${tally.unseen > 0 ? `, ${tally.unseen} not seen` : ''}`;
}

/** Draws a progress bar, which rounds down so that it is full only when all workloads comply. */
function barOf(tally: Tally, terminal: Terminal): string {
  const widthOf = (part: number) => Math.floor((part / totalOf(tally)) * BAR_WIDTH);
  const done = widthOf(tally.complying);
  const unseen = tally.failing === 0 ? BAR_WIDTH - done : widthOf(tally.unseen);
  return `${terminal.paint('green', '█'.repeat(done))}${terminal.paint('red', '░'.repeat(BAR_WIDTH - done - unseen))}${terminal.paint('dim', '·'.repeat(unseen))}`;
}
