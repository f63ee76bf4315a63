import type { CheckPage, WorkloadEntry } from '../../check-page.ts';
import { button, type Child, fill, html } from '../dom.ts';
import { paged } from '../paged.ts';
import { badge, empty } from '../parts.ts';
import { breakable, count, prose } from '../words.ts';
import { changesTo } from './changes.ts';
import type { Control } from './filters.ts';
import { findingList } from './finding.ts';
import { environmentTag, fullNameOf, nameOf, VERDICTS, worstOf } from './looks.ts';
import { findingOfWorkload } from './narrowing.ts';
import { change, currentView, linkTo, severitiesOf, type View } from './view.ts';

/** Makes the dialog that shows the findings of one cell or row of the matrix. */
export function drawer(page: CheckPage): Control {
  const element = html('dialog', { class: 'drawer', 'aria-labelledby': 'drawer-title' });
  const close = () => element.close();
  element.addEventListener('click', ({ target }) => target === element && close());
  element.addEventListener('close', () => {
    if (!element.open && currentView().workload !== undefined)
      change({ workload: undefined, cell: undefined }, true);
  });
  return {
    element,
    show(view) {
      if (view.workload === undefined) return close();
      const workload = page.workloads.find(({ id }) => id === view.workload);
      const content = workload
        ? [
            headerOf(nameOf(workload), close),
            verdictSummaryOf(workload, view, page),
            bodyOf(workload, view, page),
          ]
        : [
            headerOf('This workload is not in this report', close),
            missingWorkloadNote(view.workload, view, page),
          ];
      const hadFocus = element.contains(document.activeElement);
      fill(element, html('div', {}, content));
      if (hadFocus) element.querySelector('button')?.focus();
      if (!element.open) element.showModal();
    },
  };
}

function headerOf(title: string, close: () => void): HTMLElement {
  return html(
    'header',
    {},
    html('h2', { id: 'drawer-title' }, breakable(title)),
    button({}, close, 'Close'),
  );
}

function verdictSummaryOf(workload: WorkloadEntry, { cell }: View, page: CheckPage): HTMLElement {
  const { owner, unit, environment, verdicts } = workload;
  const { tone, word, shape } =
    VERDICTS[verdicts[page.operations.indexOf(cell ?? '')] ?? worstOf(workload)];
  const changes = changesTo(page.workloads.indexOf(workload), page);
  return html(
    'div',
    { class: 'standing' },
    html(
      'p',
      { class: 'muted' },
      badge(tone, cell === undefined ? word : `${cell}: ${word}`, shape),
      breakable(` Owner ${owner} · ${unit}`),
      environmentTag(environment),
    ),
    changes.length > 0 &&
      html('p', {}, html('strong', {}, 'With this change: '), prose(`${changes.join('; ')}.`)),
  );
}

/** A link outlasts its workload, since later reports are published at the same address. */
function missingWorkloadNote(
  id: string,
  view: View,
  { workloads, comparison }: CheckPage,
): HTMLElement {
  const namesakes = workloads.filter(({ kind, namespace, name }) =>
    id.endsWith(`:${kind}/${namespace}/${name}`),
  );
  const link = (each: WorkloadEntry) =>
    html(
      'li',
      {},
      html(
        'a',
        { href: linkTo({ ...view, workload: each.id }) },
        breakable(`${fullNameOf(each)} (${each.unit})`),
      ),
    );
  return html(
    'div',
    { class: 'standing' },
    html('p', {}, 'The link names ', html('code', {}, breakable(id)), '.'),
    html(
      'p',
      {},
      'It has been removed, renamed or moved, or it could not be read.',
      comparison?.newOnly &&
        ' This report also leaves out the workloads that are no worse than before.',
    ),
    namesakes.length > 0 && [
      html('p', {}, 'These have its name:'),
      paged(namesakes, { size: 15, noun: 'workloads' }, (shown) => html('ul', {}, shown.map(link))),
    ],
  );
}

function causeList({ notes }: WorkloadEntry, { cell }: View, { causes }: CheckPage): Child {
  const items = notes.flatMap(({ cause, operations, detail }) => {
    const explained = causes[cause];
    if (!explained || (cell !== undefined && !operations.includes(cell))) return [];
    const { verdict, reason, remedy } = explained;
    const { tone, word, shape } = VERDICTS[verdict];
    return html(
      'li',
      {},
      badge(tone, operations.length > 0 ? `${operations.join(', ')}: ${word}` : word, shape),
      html('p', {}, prose(`${reason}${detail === undefined ? '' : ` (${detail})`}. ${remedy}.`)),
    );
  });
  return items.length > 0 && html('ul', { class: 'rows causes' }, items);
}

/** Whatever decides the verdict is shown, even where the filters leave it out of the list. */
function bodyOf(workload: WorkloadEntry, view: View, page: CheckPage): Child {
  const position = page.workloads.indexOf(workload);
  const own = page.findings
    .filter(({ operations }) => view.cell === undefined || operations.includes(view.cell))
    .flatMap((each) => findingOfWorkload(each, position) ?? []);
  const wantsAdvice = severitiesOf(view, page.hasAdvice).includes('advice');
  const shown = own.filter(({ severity }) => wantsAdvice || severity !== 'advice');
  const hidden = own.length - shown.length;
  const verdict = workload.verdicts[page.operations.indexOf(view.cell ?? '')];
  return [
    causeList(workload, view, page),
    shown.length > 0
      ? findingList(shown, page, true)
      : empty(
          verdict === 'not-applicable'
            ? 'This operation means nothing for this workload.'
            : 'No findings.',
        ),
    hidden > 0 &&
      empty(`Tick Advice in the filters for ${count(hidden, 'piece')} of good practice.`),
  ];
}
