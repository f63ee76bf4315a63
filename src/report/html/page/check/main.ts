import type { CheckPage } from '../../check-page.ts';
import { embeddedJson } from '../data.ts';
import { fill, html } from '../dom.ts';
import { masthead, problemsAlert } from '../parts.ts';
import { adoption } from './adoption.ts';
import { changeSections } from './changes.ts';
import { drawer } from './drawer.ts';
import { filterBar } from './filters.ts';
import { environments, owners } from './groups.ts';
import { headline } from './headline.ts';
import { findingSections, remarkSections } from './lists.ts';
import { matrix } from './matrix.ts';
import { navigation } from './navigation.ts';
import { select } from './selection.ts';
import { trend } from './trend.ts';
import { unseenAlert } from './unseen.ts';
import { currentView, filtersOf, linkTo } from './view.ts';

const SECTIONS = [changeSections, matrix, findingSections, adoption, trend, environments, owners];

const page: CheckPage = JSON.parse(await embeddedJson());
const controls = { filters: filterBar(page), drawer: drawer(page) };
const [counts, unseen, filtered] = [html('div'), html('div'), html('div', { class: 'results' })];
const place = navigation(controls.filters.element, filtered);
let drawnFilters: string | undefined;

function show(): void {
  const view = currentView();
  const focused = document.activeElement;
  controls.filters.show(view);
  // Opening a cell leaves the matrix as it is, on its page and with its focus.
  const filters = linkTo(filtersOf(view));
  if (filters !== drawnFilters) {
    const selection = select(page, view);
    fill(counts, headline(selection));
    fill(unseen, unseenAlert(selection));
    fill(
      filtered,
      SECTIONS.map((draw) => draw(selection)),
    );
    place.update();
    if (drawnFilters !== undefined) {
      place.reveal();
      // A link in the results has been redrawn, and the one that clears the filters has hidden itself.
      if (focused === document.body || !focused?.checkVisibility())
        filtered.querySelector('h2')?.focus({ preventScroll: true });
    }
    drawnFilters = filters;
  }
  controls.drawer.show(view);
}

document.body.append(
  masthead(`${page.title} · Kubernetes ${page.versions}`),
  place.menu,
  html(
    'main',
    {},
    counts,
    problemsAlert(page.problems),
    unseen,
    controls.filters.element,
    filtered,
    remarkSections(page),
  ),
  controls.drawer.element,
);
addEventListener('hashchange', show);
show();
