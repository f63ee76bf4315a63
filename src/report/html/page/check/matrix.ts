import type { WorkloadEntry } from '../../check-page.ts';
import { button, html } from '../dom.ts';
import { paged } from '../paged.ts';
import { empty, section, sign } from '../parts.ts';
import { breakable, count, figure } from '../words.ts';
import { withArrowKeys } from './arrow-keys.ts';
import { environmentTag, fullNameOf, tallyOf, verdictBar, VERDICTS } from './looks.ts';
import type { Selection } from './selection.ts';
import { change } from './view.ts';

export function matrix(selection: Selection): HTMLElement {
  const { page, scope, workloads } = selection;
  const head = headOf(selection);
  const differs = (key: 'unit' | 'owner') =>
    page.workloads.some((each) => each[key] !== page.workloads[0]?.[key]);
  const noted = (['owner', 'unit'] as const).filter(differs);
  const row = (workload: WorkloadEntry) => rowOf(workload, noted, selection);
  const draw = (shown: readonly WorkloadEntry[]) =>
    withArrowKeys(
      html(
        'table',
        { class: 'matrix', role: 'grid', 'aria-label': 'Workloads by operation' },
        head,
        html('tbody', {}, shown.map(row)),
      ),
    );
  const part = workloads.length < scope.workloads.length ? `${figure(workloads.length)} of ` : '';
  return section(
    'Workloads',
    [
      html('span', { role: 'status' }, `${part}${count(scope.workloads.length, 'workload')}`),
      ', worst first. A cell opens what is behind it.',
    ],
    workloads.length > 0
      ? paged(workloads, { size: 20, noun: 'workloads' }, draw)
      : empty('No workload matches.'),
  );
}

function headOf({ page, view, workloads }: Selection): HTMLElement {
  const columns = page.operations.map((operation, at) => {
    const tally = tallyOf(workloads.map(({ verdicts }) => verdicts[at]));
    return html(
      'th',
      { scope: 'col', class: view.operation === operation && 'chosen' },
      operation,
      verdictBar(tally),
      html(
        'span',
        { class: 'tally' },
        html('span', {}, `${figure(tally.fails)} fail`),
        html('span', {}, `${figure(tally['at-risk'])} at risk`),
        tally.down > 0 && html('span', {}, `${figure(tally.down)} down`),
        tally.unseen > 0 && html('span', {}, `${figure(tally.unseen)} not seen`),
      ),
    );
  });
  const key = Object.values(VERDICTS).map(({ tone, word, shape }) =>
    html('span', {}, sign(tone, shape), word),
  );
  const corner = html('th', { scope: 'col' }, 'Workload', html('span', { class: 'key' }, key));
  return html('thead', {}, html('tr', {}, corner, columns));
}

function rowOf(
  workload: WorkloadEntry,
  noted: readonly ('owner' | 'unit')[],
  { page, view }: Selection,
): HTMLElement {
  const { id, name, kind, namespace, verdicts } = workload;
  // A deployed unit's name only repeats its release and its environment.
  const notes = noted
    .filter((key) => key !== 'unit' || !workload.environment)
    .map((key) => workload[key]);
  const cells = page.operations.map((operation, at) => {
    const { tone, word, shape } = VERDICTS[verdicts[at] ?? 'unseen'];
    return html(
      'td',
      { class: view.operation !== undefined && view.operation !== operation && 'aside' },
      button(
        { class: `cell ${tone}`, 'aria-label': `${fullNameOf(workload)}, ${operation}: ${word}` },
        () => change({ workload: id, cell: operation }),
        sign(tone, shape),
        html('span', { class: 'word' }, word),
      ),
    );
  });
  const title = button(
    { class: 'workload' },
    () => change({ workload: id, cell: undefined }),
    html('strong', {}, breakable(name)),
    environmentTag(workload.environment),
    html(
      'span',
      { class: 'muted small' },
      breakable([kind, ...new Set([namespace, ...notes])].filter(Boolean).join(' · ')),
    ),
  );
  return html('tr', {}, html('th', { scope: 'row' }, title), cells);
}
