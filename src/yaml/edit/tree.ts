import { type CST, isAlias, isMap, isNode, isScalar, isSeq, type Pair, parseDocument } from 'yaml';
import type { Key } from '../../base/field.ts';
import type { Range } from '../../base/source-file.ts';

/** A value as it is written. Its range leaves out anchors, tags and the comments after it. */
export interface WrittenNode extends Range {
  readonly form: 'mapping' | 'list' | 'scalar' | 'alias' | 'empty';
  /** Whether the value is a collection in brackets. */
  readonly isFlow: boolean;
  readonly anchor: string | undefined;
  readonly entries: readonly Entry[];
}

/** A key with its value, or an item with its dash. */
export interface Entry extends Range {
  readonly key: Key;
  readonly keyEnd: number;
  /** The offset just after the colon or dash. */
  readonly head: number;
  readonly value: WrittenNode;
}

/** Ignores syntax errors, because `Document` decides what is valid, as kubectl would. */
export function parseTree(text: string): WrittenNode {
  const options = { keepSourceTokens: true, uniqueKeys: false, schema: 'failsafe' };
  return writtenOf(parseDocument(text, options).contents, 0, text);
}

/** Returns the last entry with this key, since a duplicate key overrides earlier ones. */
export function entryOf({ entries }: WrittenNode, key: Key): Entry | undefined {
  return entries.findLast((entry) => entry.key === key);
}

/** Returns the entries along a path, as far as the path exists. */
export function entriesAlong(root: WrittenNode, path: readonly Key[]): Entry[] {
  const entries: Entry[] = [];
  for (const key of path) {
    const entry = entryOf(entries.at(-1)?.value ?? root, key);
    if (!entry) break;
    entries.push(entry);
  }
  return entries;
}

export function* allEntries({ entries }: WrittenNode): Generator<Entry> {
  for (const entry of entries) {
    yield entry;
    yield* allEntries(entry.value);
  }
}

function writtenOf(node: unknown, head: number, text: string): WrittenNode {
  const [start = head, stop = head] = (isNode(node) && node.range) || [];
  const anchor = isNode(node) && !isAlias(node) ? node.anchor : undefined;
  if (isMap(node) || isSeq(node)) {
    const entries = isMap(node)
      ? node.items.map((pair) => entryOfPair(pair, text))
      : itemsOf(node.items, node.srcToken, text);
    const isFlow = node.flow === true;
    const range = isFlow
      ? { start, end: stop }
      : { start: entries[0]?.start ?? start, end: entries.at(-1)?.end ?? stop };
    return { ...range, form: isMap(node) ? 'mapping' : 'list', isFlow, anchor, entries };
  }
  // A block scalar runs on over the blank lines after it.
  const { length } = text.slice(start, stop).trimEnd();
  const leaf = { isFlow: false, anchor, entries: [] };
  if (length === 0) return { ...leaf, form: 'empty', start: head, end: head };
  return { ...leaf, form: isAlias(node) ? 'alias' : 'scalar', start, end: start + length };
}

function entryOfPair({ key, value, srcToken }: Pair, text: string): Entry {
  const { start, end: keyEnd } = writtenOf(key, 0, text);
  const colon = srcToken?.sep?.find(({ type }) => type === 'map-value-ind');
  const head = colon ? colon.offset + 1 : keyEnd;
  const written = writtenOf(value, head, text);
  const name = isScalar(key) ? String(key.value) : '';
  return { key: name, start, keyEnd, head, end: written.end, value: written };
}

function itemsOf(items: readonly unknown[], token: CST.Token | undefined, text: string): Entry[] {
  const dashes =
    token?.type === 'block-seq'
      ? token.items.flatMap(({ start }) => start.filter(({ type }) => type === 'seq-item-ind'))
      : [];
  return items.map((item, key) => {
    const dash = dashes[key]?.offset;
    const value = writtenOf(item, (dash ?? 0) + 1, text);
    const head = dash === undefined ? value.start : dash + 1;
    return { key, start: dash ?? head, keyEnd: head, head, end: value.end, value };
  });
}
