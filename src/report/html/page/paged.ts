import { button, type Child, fill, html } from './dom.ts';
import { figure } from './words.ts';

/**
 * Only one page of a long list is ever in the document, which keeps it quick at any length.
 * @param noun What the items are, in the plural.
 */
export function paged<Item>(
  items: readonly Item[],
  { size, noun }: { readonly size: number; readonly noun: string },
  draw: (items: readonly Item[], from: number) => Child,
): HTMLElement {
  if (items.length <= size) return html('div', {}, draw(items, 0));
  const content = html('div', { class: 'page' });
  const position = html('span', { 'aria-live': 'polite' });
  const lastPage = Math.ceil(items.length / size) - 1;
  let page = 0;
  const steps = [
    { label: 'First', target: () => 0 },
    { label: 'Previous', target: () => Math.max(0, page - 1) },
    { label: 'Next', target: () => Math.min(lastPage, page + 1) },
    { label: 'Last', target: () => lastPage },
  ].map(({ label, target }) => ({ target, control: button({}, () => turnTo(target()), label) }));

  function turnTo(wanted: number): void {
    page = wanted;
    const from = page * size;
    const shown = items.slice(from, from + size);
    fill(content, draw(shown, from));
    position.textContent = `${figure(from + 1)}–${figure(from + shown.length)} of ${figure(items.length)} ${noun}`;
    // A button that is really disabled would drop the keyboard's focus.
    for (const { target, control } of steps) control.ariaDisabled = String(target() === page);
    if (!content.isConnected) return;
    // The margin is the height of the bars that stay at the top, behind which the list may begin.
    const covered = Number.parseFloat(getComputedStyle(content).scrollMarginTop);
    const { top, bottom } = content.getBoundingClientRect();
    if (top < covered || (top > innerHeight / 2 && bottom > innerHeight)) content.scrollIntoView();
  }

  turnTo(0);
  const controls = steps.map(({ control }) => control);
  const pager = html(
    'div',
    { class: 'pager', role: 'group', 'aria-label': `Pages of ${noun}` },
    position,
    html('span', {}, controls),
  );
  return html('div', {}, content, pager);
}
