import type { CheckPage, WorkloadEntry } from '../../check-page.ts';
import { button, type Child, fill, html } from '../dom.ts';
import { badge, empty } from '../parts.ts';
import { count, prose } from '../words.ts';
import type { Control } from './filters.ts';
import { findingList } from './finding.ts';
import { nameOf, VERDICTS, worstOf } from './looks.ts';
import { change, currentView, severitiesOf, type View } from './view.ts';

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
      const workload = page.workloads.find(({ id }) => id === view.workload);
      if (!workload) return close();
      fill(
        element,
        html('div', {}, headerOf(workload, view, page, close), bodyOf(workload, view, page)),
      );
      if (!element.open) element.showModal();
    },
  };
}

function headerOf(workload: WorkloadEntry, { cell }: View, page: CheckPage, close: () => void) {
  const { owner, unit, verdicts } = workload;
  const { tone, word, shape } =
    VERDICTS[verdicts[page.operations.indexOf(cell ?? '')] ?? worstOf(workload)];
  return html(
    'header',
    {},
    html('h2', { id: 'drawer-title' }, nameOf(workload)),
    button({}, close, 'Close'),
    html(
      'p',
      { class: 'muted' },
      badge(tone, cell === undefined ? word : `${cell}: ${word}`, shape),
      ` Owner ${owner} · ${unit}`,
    ),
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
  const own = page.findings.filter(
    ({ workloads, operations }) =>
      workloads.includes(position) && (view.cell === undefined || operations.includes(view.cell)),
  );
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
