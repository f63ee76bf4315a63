import { nameOf } from '../../rules/wording.ts';
import { type Adoption, type Tally, totalOf } from '../../track/adoption.ts';
import type { Run } from '../../track/history.ts';
import { comparableRuns } from '../../track/trend.ts';
import { printable, type Terminal } from '../terminal.ts';
import { sparklineOf } from './trend.ts';

const BAR_WIDTH = 20;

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
    ...sparklineOf(
      'left',
      history,
      comparableRuns(history),
      ({ rules }) => rules[rule]?.failing ?? 0,
    ),
  ];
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
