import { sum } from '../../../base/collections.ts';
import type { Remark } from '../check-page.ts';
import type { Figure, Tone } from '../trial-page.ts';
import { button, type Child, disclosure, html } from './dom.ts';
import { paged } from './paged.ts';
import { breakable, count, figure, prose } from './words.ts';

/** Each tone has a shape, so that none depends on its colour. */
const SIGNS: Readonly<Record<Tone, string>> = {
  good: '✓',
  doubtful: '!',
  bad: '✕',
  accent: '▽',
  plain: 'i',
  absent: '·',
};
const PLACES_AT_FIRST = 6;

export function sign(tone: Tone, shape = SIGNS[tone]): HTMLElement {
  return html('span', { class: `sign ${tone}`, 'aria-hidden': 'true' }, shape);
}

export function badge(tone: Tone, text: string, shape?: string): HTMLElement {
  return html('span', { class: `badge ${tone}` }, sign(tone, shape), text);
}

export function masthead(...context: Child[]): HTMLElement {
  const root = document.documentElement;
  const switchTheme = () => {
    const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    root.dataset.theme = (root.dataset.theme ?? system) === 'dark' ? 'light' : 'dark';
  };
  return html(
    'header',
    { class: 'masthead' },
    html('strong', {}, 'seatrial'),
    html('span', { class: 'muted' }, context),
    button({ class: 'quiet' }, switchTheme, 'Light / dark'),
  );
}

export function section(title: string, note: Child, ...content: Child[]): HTMLElement {
  return html(
    'section',
    { 'aria-label': title },
    html(
      'div',
      { class: 'heading' },
      html('h2', { tabindex: -1 }, title),
      html('p', { class: 'muted' }, note),
    ),
    html('div', { class: 'card' }, content),
  );
}

export function tiles(figures: readonly Figure[]): HTMLElement {
  return html(
    'dl',
    { class: 'tiles' },
    figures.map(({ label, value, tone = 'plain' }) =>
      html(
        'div',
        { class: tone },
        html('dt', {}, label),
        html('dd', {}, typeof value === 'number' ? figure(value) : value),
      ),
    ),
  );
}

export function empty(text: string): HTMLElement {
  return html('p', { class: 'empty muted' }, text);
}

export function command(text: string): HTMLElement {
  // A line may break between its words, and not inside a flag.
  const words = text.split(/(?<= )/).map((word) => html('span', {}, word));
  return html('code', { class: 'command' }, words);
}

/** Makes a paged table, in which columns of numbers are right-aligned. */
export function table(
  noun: string,
  columns: readonly string[],
  rows: readonly (readonly (Child | number)[])[],
  size = 15,
): HTMLElement {
  const classOf = (at: number) => typeof rows[0]?.[at] === 'number' && 'number';
  const head = () => columns.map((name, at) => html('th', { class: classOf(at) }, name));
  const cell = (value: Child | number, at: number) =>
    html('td', { class: classOf(at) }, typeof value === 'number' ? figure(value) : value);
  return paged(rows, { size, noun }, (shown) =>
    html(
      'div',
      { class: 'scrolls' },
      html(
        'table',
        {},
        html('thead', {}, html('tr', {}, head())),
        html(
          'tbody',
          {},
          shown.map((row) => html('tr', {}, row.map(cell))),
        ),
      ),
    ),
  );
}

export function remarkList(remarks: readonly Remark[], noun: string, size = 10): HTMLElement {
  return paged(remarks, { size, noun }, (shown) =>
    html(
      'ul',
      { class: 'rows' },
      shown.map(({ text, places }) => html('li', {}, prose(text), placeList(places))),
    ),
  );
}

export function placeList(places: readonly string[]): Child {
  const line = (some: readonly string[]) =>
    html(
      'ul',
      { class: 'places muted small' },
      some.map((place) => html('li', {}, breakable(place))),
    );
  const rest = places.slice(PLACES_AT_FIRST);
  return [
    places.length > 0 && line(places.slice(0, PLACES_AT_FIRST)),
    rest.length > 0 &&
      disclosure({ class: 'more' }, `and ${figure(rest.length)} more`, () =>
        paged(rest, { size: 100, noun: 'others' }, line),
      ),
  ];
}

/** A remark with no place counts as one. */
export function countOfPlaces(remarks: readonly Remark[]): number {
  return sum(remarks.map(({ places }) => Math.max(1, places.length)));
}

export function problemsAlert(problems: readonly Remark[]): Child {
  const total = countOfPlaces(problems);
  if (total === 0) return undefined;
  const summary = html(
    'span',
    {},
    html('strong', {}, `Incomplete: ${count(total, 'problem')} with the input. `),
    'What could not be read is not in this report.',
  );
  return html(
    'section',
    { class: 'alert bad', 'aria-label': 'Problems' },
    disclosure({ open: problems.length <= 2 }, [sign('bad'), summary], () =>
      remarkList(problems, 'causes', 5),
    ),
  );
}
