import type { ChangeEntry, CheckPage } from '../../check-page.ts';
import { type Child, html } from '../dom.ts';
import { paged } from '../paged.ts';
import { empty, section } from '../parts.ts';
import { breakable, count, prose } from '../words.ts';
import { environmentTag } from './looks.ts';
import type { Selection } from './selection.ts';
import { filtersOf, linkTo } from './view.ts';

/** Shows what a pull request does. That goes above the matrix, since a reviewer comes for it. */
export function changeSections(selection: Selection): Child {
  const { page, worse, changes } = selection;
  if (!page.comparison) return undefined;
  return [
    worse.length > 0 &&
      section('Worse than before', `${count(worse.length, 'workload')}.`, listOf(worse, selection)),
    section(
      'What the change will do',
      `It touches ${count(changes.length, 'workload')}.`,
      changes.length > 0
        ? listOf(changes, selection)
        : empty(
            page.comparison.changes.length > 0
              ? 'No workload that it touches matches.'
              : 'No workload restarts, scales, appears or goes.',
          ),
    ),
  ];
}

/** Returns what the change does to the workload at a position. */
export function changesTo(position: number, { comparison }: CheckPage): string[] {
  return [...(comparison?.changes ?? []), ...(comparison?.worse ?? [])]
    .filter(({ workload }) => workload === position)
    .map(({ text }) => text);
}

function listOf(entries: readonly ChangeEntry[], { page, view }: Selection): HTMLElement {
  const item = ({ name, environment, unit, workload, text }: ChangeEntry) => {
    const row = workload === undefined ? undefined : page.workloads[workload];
    const title = html('strong', {}, breakable(name));
    return html(
      'li',
      {},
      html(
        'span',
        {},
        row ? html('a', { href: linkTo({ ...filtersOf(view), workload: row.id }) }, title) : title,
        environmentTag(environment) ??
          html('span', { class: 'muted small' }, ' · ', breakable(unit)),
      ),
      html('span', {}, prose(text)),
    );
  };
  return paged(entries, { size: 10, noun: 'changes' }, (shown) =>
    html('ul', { class: 'rows changes' }, shown.map(item)),
  );
}
