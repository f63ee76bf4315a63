/** A part of the page that can be cut short between any two of its items. */
export interface Section {
  /** The heading, including the line breaks before the first item. */
  readonly head: string;
  readonly size: number;
  /** Renders an item with its trailing line breaks. Only items that may fit are rendered. */
  readonly itemAt: (index: number) => string;
  readonly foot?: string;
}

export function section<Item>(
  head: string,
  items: readonly Item[],
  write: (item: Item) => string,
  foot?: string,
): Section {
  const itemAt = (index: number) =>
    items
      .slice(index, index + 1)
      .map(write)
      .join('');
  return { head, size: items.length, itemAt, foot };
}

/**
 * Writes sections within a number of bytes. Each has an equal share, and the room that the short
 * ones leave goes to the others, so a long one never crowds another out.
 */
export function fitSections(sections: readonly Section[], room: number): string {
  const filled = sections.filter(({ size }) => size > 0);
  const shortestFirst = filled
    .map((each) => ({ each, need: Buffer.byteLength(renderWithin(each, room)) }))
    .toSorted((a, b) => a.need - b.need);
  const texts = new Map<Section, string>();
  let left = room;
  for (const { each } of shortestFirst) {
    const text = renderWithin(each, left / (filled.length - texts.size));
    texts.set(each, text);
    left -= Buffer.byteLength(text);
  }
  return filled.map((each) => texts.get(each)).join('');
}

function renderWithin({ head, size, itemAt, foot = '' }: Section, room: number): string {
  const ending = (omitted: number) =>
    `\n${omitted > 0 ? `_${omitted} more did not fit here._\n\n` : ''}${foot}`;
  let left = room - Buffer.byteLength(`${head}${ending(size)}`);
  const items: string[] = [];
  while (items.length < size) {
    const item = itemAt(items.length);
    left -= Buffer.byteLength(item);
    if (left < 0) break;
    items.push(item);
  }
  const omitted = size - items.length;
  const isSpaced = (items.at(-1) ?? head).endsWith('\n\n');
  return `${head}${items.join('')}${ending(omitted).slice(isSpaced ? 1 : 0)}`;
}
