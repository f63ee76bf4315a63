import type { CheckPage } from '../../check-page.ts';
import { embeddedJson } from '../data.ts';
import { button, fill, html } from '../dom.ts';
import { masthead, problemsAlert } from '../parts.ts';
import { adoption } from './adoption.ts';
import { drawer } from './drawer.ts';
import { filterBar } from './filters.ts';
import { headline } from './headline.ts';
import { findingSections, remarkSections } from './lists.ts';
import { matrix } from './matrix.ts';
import { owners } from './owners.ts';
import { select } from './selection.ts';
import { trend } from './trend.ts';
import { unseenAlert } from './unseen.ts';
import { currentView, filtersOf, linkTo } from './view.ts';

const page: CheckPage = JSON.parse(await embeddedJson());
const controls = { filters: filterBar(page), drawer: drawer(page) };
const [counts, unseen, filtered] = [html('div'), html('div'), html('div')];
const contents = html('nav', { 'aria-label': 'Sections' });
let drawnFilters: string | undefined;

function show(): void {
  const view = currentView();
  controls.filters.show(view);
  // Opening a cell leaves the matrix as it is, on its page and with its focus.
  const filters = linkTo(filtersOf(view));
  if (filters !== drawnFilters) {
    drawnFilters = filters;
    const selection = select(page, view);
    const hadFocus = filtered.contains(document.activeElement);
    fill(counts, headline(selection));
    fill(unseen, unseenAlert(selection));
    fill(
      filtered,
      [matrix, findingSections, adoption, trend, owners].map((draw) => draw(selection)),
    );
    listContents();
    if (hadFocus) {
      filtered.querySelector('h2')?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  }
  controls.drawer.show(view);
}

/** Lists the sections as buttons rather than links, since the URL's hash holds the filters. */
function listContents(): void {
  const goTo = (heading: HTMLElement) => {
    heading.scrollIntoView();
    heading.focus();
  };
  fill(
    contents,
    [...filtered.querySelectorAll('h2')].map((heading) =>
      button({ class: 'quiet' }, () => goTo(heading), heading.textContent),
    ),
  );
}

const top = masthead(`${page.title} · Kubernetes ${page.versions}`);
top.lastElementChild?.before(contents);
document.body.append(
  top,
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
