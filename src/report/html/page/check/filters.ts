import type { CheckPage } from '../../check-page.ts';
import { fill, html } from '../dom.ts';
import { change, filtersOf, linkTo, SEVERITIES, severitiesOf, type View } from './view.ts';

const SEVERITY_LABELS = { error: 'Errors', warning: 'Warnings', advice: 'Advice' };

/** A control is created once and then updated, so that it keeps the keyboard focus. */
export interface Control {
  readonly element: HTMLElement;
  readonly show: (view: View) => void;
}

export function filterBar(page: CheckPage): Control {
  const { workloads, findings, comparison } = page;
  const sorted = (values: readonly (string | undefined)[]) =>
    [...new Set(values)].flatMap((value) => value || []).toSorted();
  const controls = [
    searchBox(),
    menu('repository', sorted([...workloads, ...findings].map(({ repository }) => repository)), 2),
    menu(
      'environment',
      sorted([...workloads, ...(comparison?.changes ?? [])].map(({ environment }) => environment)),
    ),
    menu(
      'owner',
      sorted([...workloads.map(({ owner }) => owner), ...findings.flatMap(({ owners }) => owners)]),
    ),
    menu(
      'namespace',
      sorted([
        ...workloads.map(({ namespace }) => namespace),
        ...findings.flatMap(({ namespaces }) => namespaces),
      ]),
    ),
    menu('operation', page.operations),
    menu('rule', sorted(findings.map(({ rule }) => rule))),
    severityBoxes(page.hasAdvice),
  ];
  const reset = html('a', { href: '#', class: 'reset' }, 'Clear filters');
  return {
    element: html(
      'div',
      { class: 'filters', role: 'search', tabindex: -1 },
      controls.map(({ element }) => element),
      reset,
    ),
    show(view) {
      for (const { show } of controls) show(view);
      reset.hidden = linkTo(filtersOf(view)) === '#';
    },
  };
}

function searchBox(): Control {
  const element = html('input', {
    type: 'search',
    placeholder: 'Search  ( / )',
    'aria-label': 'Search',
    'aria-keyshortcuts': '/',
  });
  element.addEventListener('input', () => change({ search: element.value || undefined }, true));
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === element || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    element.focus();
  });
  return {
    element,
    show({ search = '' }) {
      // Writing the same text again would end a word that an input method is still composing.
      if (element.value !== search) element.value = search;
    },
  };
}

/** @param fewest The menu is hidden if it has fewer values than this. */
function menu(key: keyof View, values: readonly string[], fewest = 1): Control {
  const option = (value: string) => html('option', { value }, value);
  const element = html('select', { 'aria-label': `${key.charAt(0).toUpperCase()}${key.slice(1)}` });
  element.addEventListener('change', () => change({ [key]: element.value || undefined }));
  let offered = new Set<string>();
  return {
    element,
    show(view) {
      const chosen = view[key] ?? '';
      if (!offered.has(chosen)) {
        // A link may name a team that has since gone, and the menu must say why nothing is shown.
        offered = new Set(['', ...values, chosen]);
        fill(
          element,
          html('option', { value: '' }, `Any ${key}`),
          [...offered].slice(1).map(option),
        );
      }
      element.value = chosen;
      element.classList.toggle('chosen', chosen !== '');
      element.hidden = values.length < fewest && chosen === '';
    },
  };
}

function severityBoxes(hasAdvice: boolean): Control {
  const boxes = SEVERITIES.map((each) => [each, html('input', { type: 'checkbox' })] as const);
  const element = html(
    'div',
    { class: 'severities', role: 'group', 'aria-label': 'Severity' },
    boxes.map(([severity, box]) => html('label', {}, box, SEVERITY_LABELS[severity])),
  );
  element.addEventListener('change', () => {
    const ticked = boxes.flatMap(([severity, { checked }]) => (checked ? severity : [])).join();
    change({ severity: ticked === severitiesOf({}, hasAdvice).join() ? undefined : ticked });
  });
  return {
    element,
    show(view) {
      const shown = severitiesOf(view, hasAdvice);
      for (const [severity, box] of boxes) box.checked = shown.includes(severity);
    },
  };
}
