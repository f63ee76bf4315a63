import { groupBy } from '../../../../base/collections.ts';
import { type Child, html } from '../dom.ts';
import { section, table } from '../parts.ts';
import { tallyOf, verdictBar, worstOf } from './looks.ts';
import type { Selection } from './selection.ts';
import { linkTo } from './view.ts';

export function owners({ view: { namespace, repository, environment }, scope }: Selection): Child {
  const rows = [...groupBy(scope.workloads, ({ owner }) => owner)]
    .map(([owner, workloads]) => ({ owner, tally: tallyOf(workloads.map(worstOf)) }))
    .toSorted((a, b) => b.tally.fails - a.tally.fails || b.tally['at-risk'] - a.tally['at-risk'])
    .map(({ owner, tally }) => [
      html('a', { href: linkTo({ owner, namespace, repository, environment }) }, owner),
      verdictBar(tally),
      tally.fails,
      tally['at-risk'],
      tally.down,
      tally.unseen,
      tally.clear,
    ]);
  if (rows.length < 2) return undefined;
  return section(
    'Owners',
    'Each name is a link to that team’s own view.',
    table(
      'owners',
      ['Owner', 'Workloads', 'Failing', 'At risk', 'Down', 'Not seen', 'Clear'],
      rows,
    ),
  );
}
