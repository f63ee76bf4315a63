import { EVENT_ID, SCALAR_STYLE, type ScalarEvent } from 'js-yaml/browser';
import type { Key } from '../base/field.ts';
import type { Range } from '../base/source-file.ts';
import type { EventStream } from './events.ts';
import { isMergeKey, scalarOf } from './value.ts';

/** The range of each value in a document. An entry's range covers its key and any scalar value. */
export interface Outline extends Range {
  readonly children?: ReadonlyMap<Key, Outline> | undefined;
}

export function rangeIn(outline: Outline, path: readonly Key[]): Range {
  let node = outline;
  for (const key of path) {
    const child = node.children?.get(key);
    if (!child) break;
    node = child;
  }
  return node;
}

/** Outlines a document that is known to parse. Aliases lead to their anchors, where edits are made. */
export function buildOutline({ events, text, originalOffset }: EventStream): Outline {
  const anchors = new Map<string, Outline>();
  let next = 1;

  function node(): Outline {
    const event = events[next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) {
      return { start: 0, end: 0 };
    }
    const anchor = event.anchorStart === -1 ? '' : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      return {
        ...span(event.anchorStart - 1, event.anchorEnd),
        children: anchors.get(anchor)?.children,
      };
    }
    let outline: Outline;
    if (event.type === EVENT_ID.SCALAR) outline = scalar(event);
    else outline = collection(event.start, event.type === EVENT_ID.MAPPING ? addEntry : addItem);
    if (anchor) anchors.set(anchor, outline);
    return outline;
  }

  function scalar({ valueStart, valueEnd, style }: ScalarEvent): Outline {
    if (valueStart === -1) return { start: 0, end: 0 };
    const quote = Number(
      style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED,
    );
    return span(valueStart - quote, valueEnd + quote);
  }

  function collection(start: number, add: (children: Map<Key, Outline>) => void): Outline {
    const children = new Map<Key, Outline>();
    while (events[next]?.type !== EVENT_ID.POP) add(children);
    next++;
    const from = originalOffset(start);
    const [first] = children.values();
    return { start: from, end: Math.max(from + 1, first?.end ?? 0), children };
  }

  function addItem(children: Map<Key, Outline>): void {
    children.set(children.size, node());
  }

  function addEntry(children: Map<Key, Outline>): void {
    const keyEvent = events[next];
    const name = keyEvent?.type === EVENT_ID.SCALAR ? String(scalarOf(text, keyEvent)) : '';
    const key = node();
    const value = node();
    if (isMergeKey(name, keyEvent)) {
      const sources = value.children?.has(0) ? [...value.children.values()].toReversed() : [value];
      for (const source of sources)
        source.children?.forEach((child, at) => children.set(at, child));
    } else {
      const end = value.children ? key.end + 1 : Math.max(value.end, key.end + 1);
      children.set(name, { start: key.start, end, children: value.children });
    }
  }

  function span(start: number, end: number): Range {
    return { start: originalOffset(start), end: originalOffset(end) };
  }

  return node();
}
