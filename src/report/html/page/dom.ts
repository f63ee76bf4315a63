export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** Strings become text nodes, and so nothing in a report can become markup. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return populate(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return populate(
    document.createElementNS('http://www.w3.org/2000/svg', tag),
    attributes,
    children,
  );
}

export function button(attributes: Attributes, onPress: () => void, ...children: Child[]) {
  const element = html('button', { type: 'button', ...attributes }, children);
  element.addEventListener('click', onPress);
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  add(parent, children);
}

/** Makes a <details> element whose content is built when it is first opened. */
export function disclosure(
  attributes: Attributes,
  summary: Child,
  content: () => Child,
): HTMLDetailsElement {
  const element = html('details', attributes, html('summary', {}, summary));
  const complete = () => add(element, html('div', { class: 'inside' }, content()));
  if (element.open) complete();
  else element.addEventListener('toggle', complete, { once: true });
  return element;
}

/** Redraws at each width, since scaling a drawing would make its text too small on a phone. */
export function responsive(draw: (width: number) => Child, knownWidth = 0): HTMLElement {
  const holder = html('div', { class: 'drawing' }, knownWidth > 0 && draw(knownWidth));
  let drawnAt = knownWidth;
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      const width = holder.clientWidth;
      if (width > 0 && width !== drawnAt) fill(holder, draw((drawnAt = width)));
    }),
  ).observe(holder);
  return holder;
}

function populate<Made extends Element>(element: Made, attributes: Attributes, children: Child) {
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? '' : String(value));
  add(element, children);
  return element;
}

function add(parent: Element, child: Child): void {
  if (typeof child === 'string' || child instanceof Node) parent.append(child);
  else if (child) for (const each of child) add(parent, each);
}
