// Keeps the reader's place: the menu of sections, and what is in view after a change of filter.
import { button, fill, html } from '../dom.ts';

/** A result counts as in view if this much of it is, which holds a heading and a first row. */
const ROOM_FOR_A_RESULT = 260;

export interface Navigation {
  readonly menu: HTMLElement;
  /** Lists the sections anew. They are buttons rather than links, since the URL's hash holds the filters. */
  readonly update: () => void;
  readonly reveal: () => void;
}

/** @param results What the filters narrow, which directly follows them. */
export function navigation(filters: HTMLElement, results: HTMLElement): Navigation {
  const menu = html('nav', { 'aria-label': 'Sections' });
  const heightOfBars = () =>
    menu.offsetHeight +
    (getComputedStyle(filters).position === 'sticky' ? filters.offsetHeight : 0);
  // The filters wrap onto more lines in a narrow window, and the styles must know how much they cover.
  new ResizeObserver(() =>
    document.documentElement.style.setProperty('--covered', `${heightOfBars()}px`),
  ).observe(filters);
  const scrollToFilters = () =>
    scrollBy(0, results.getBoundingClientRect().top - filters.offsetHeight - menu.offsetHeight);
  const goToFilters = () => {
    scrollToFilters();
    filters.focus({ preventScroll: true });
  };
  const goTo = (heading: HTMLElement) => {
    heading.scrollIntoView();
    heading.focus();
  };
  return {
    menu,
    update: () =>
      fill(
        menu,
        button({ class: 'quiet to-filters' }, goToFilters, 'Filters'),
        [...document.querySelectorAll<HTMLElement>('main h2')].map((heading) =>
          button({ class: 'quiet' }, () => goTo(heading), heading.textContent),
        ),
      ),
    reveal() {
      const { top } = results.getBoundingClientRect();
      const lowest = innerHeight - ROOM_FOR_A_RESULT;
      if (top >= heightOfBars() - 1 && top <= lowest) return;
      // The counts above the filters have changed too, so they are shown if there is room for both.
      if (top + scrollY <= lowest) scrollTo(0, 0);
      else scrollToFilters();
    },
  };
}
