import { groupBy } from '../../../../base/collections.ts';
import { type Child, html } from '../dom.ts';
import { section, table } from '../parts.ts';
import { breakable } from '../words.ts';
import { tallyOf, verdictBar, worstOf } from './looks.ts';
import type { Selection } from './selection.ts';
import { linkTo } from './view.ts';

export function environments(selection: Selection): Child {
  return groupTable('environment', 'Environment', 'that environment’s', selection);
}

export function owners(selection: Selection): Child {
  return groupTable('owner', 'Owner', 'that team’s', selection);
}

/** Counts the workloads of each group by their worst verdict. */
function groupTable(
  key: 'owner' | 'environment',
  title: string,
  whose: string,
  { view, scope }: Selection,
): Child {
  const { owner, namespace, repository, environment } = view;
  const rows = [...groupBy(scope.workloads, (workload) => workload[key])]
    .flatMap(([name, own]) =>
      name === undefined ? [] : { name, tally: tallyOf(own.map(worstOf)) },
    )
    .toSorted((a, b) => b.tally.fails - a.tally.fails || b.tally['at-risk'] - a.tally['at-risk'])
    .map(({ name, tally }) => [
      html(
        'a',
        { href: linkTo({ owner, namespace, repository, environment, [key]: name }) },
        breakable(name),
      ),
      verdictBar(tally),
      tally.fails,
      tally['at-risk'],
      tally.down,
      tally.unseen,
      tally.clear,
    ]);
  if (rows.length < 2) return undefined;
  return section(
    `${title}s`,
    `Each name is a link to ${whose} own view.`,
    table(`${key}s`, [title, 'Workloads', 'Failing', 'At risk', 'Down', 'Not seen', 'Clear'], rows),
  );
}
