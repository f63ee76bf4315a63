import { isDeepStrictEqual } from 'node:util';
import { formatPath, type Key } from '../../base/field.ts';
import { Refusal } from '../../base/refusal.ts';
import { applyEdits, type TextEdit, withLineEndsOf } from '../../base/text-edit.ts';
import { blockInsertions, blockRemoval, blockReplacement, blockSpelling } from './block.ts';
import type { EditableDocument } from './editable-document.ts';
import { isScalarValue, scalarText, Verbatim } from './emit.ts';
import { flowInsertion, flowRemoval, flowReplacement } from './flow.ts';
import { type PathEdit, valueAfter, valueAt, withValue } from './path-edit.ts';
import { scalarReplacements } from './scalar.ts';
import { allEntries, entriesAlong, type Entry, entryOf, type WrittenNode } from './tree.ts';

type Way = readonly TextEdit[];
type SetEdit = Extract<PathEdit, { type: 'set' }>;

/**
 * Splices one edit into a document. The result is parsed again and must have exactly the expected
 * value, so that no alias, odd layout or mistake of ours can change anything else.
 * @throws Refusal
 */
export function editDocument(editable: EditableDocument, edit: PathEdit): EditableDocument {
  if (edit.type === 'set')
    return applyFirstCorrect(editable, edit, waysToSet(editable, edit, false));
  if (edit.type === 'remove')
    return applyFirstCorrect(editable, edit, waysToRemove(editable, edit.path, false));

  const { path, to } = edit;
  const { entry, collection } = entryAt(editable, path);
  if (!entry) throw refusalOf(editable, path);
  const isBelowSibling = isDeepStrictEqual(path.slice(0, -1), to.slice(0, path.length - 1));
  if (isBelowSibling && to.length === path.length)
    return applyFirstCorrect(editable, edit, [[keyRename(editable, entry, to, collection.isFlow)]]);

  const replacesBefore = isBelowSibling && entriesAlong(editable.root, to).length < path.length;
  const value = spellingOf(editable, path, collection.isFlow ? undefined : !replacesBefore);
  const before = replacesBefore ? String(entry.key) : edit.before;
  const setEdit = { type: 'set', path: to, value, before } as const;
  const copied = applyFirstCorrect(editable, setEdit, waysToSet(editable, setEdit, replacesBefore));
  const moved = applyFirstCorrect(
    copied,
    { type: 'remove', path },
    waysToRemove(copied, path, true),
  );
  if (commentCount(moved) < commentCount(editable)) throw refusalOf(editable, path);
  return moved;
}

/**
 * Returns a value as it is written, so that it can be copied elsewhere.
 * @param withCommentsAbove If `undefined`, no comments are copied, not even those inside it.
 */
export function spellingOf(
  editable: EditableDocument,
  path: readonly Key[],
  withCommentsAbove?: boolean,
): Verbatim {
  const { entry } = entryAt(editable, path);
  const written = entry ? editable.text.slice(entry.value.start, entry.end) : '';
  const isInline = entry?.value.form === 'scalar' || entry?.value.isFlow;
  return new Verbatim(
    valueAt(editable.value, path),
    isInline && (!written.includes('\n') || (entry.value.isFlow && !editable.style.isJson))
      ? written
      : undefined,
    entry && withCommentsAbove !== undefined
      ? blockSpelling(editable.text, entry, withCommentsAbove)
      : undefined,
  );
}

function applyFirstCorrect(
  editable: EditableDocument,
  edit: PathEdit,
  ways: Iterable<Way>,
): EditableDocument {
  const expected = valueAfter(editable.value, edit);
  if (isDeepStrictEqual(editable.value, expected)) return editable;
  for (const way of ways) {
    const edits = way.map((each) => withLineEndsOf(editable.text, each));
    const next = editable.withText(applyEdits(editable.text, edits));
    if (isDeepStrictEqual(next.value, expected)) return next;
  }
  throw refusalOf(editable, edit.path);
}

function commentCount({ masked }: EditableDocument): number {
  return masked.match(/(?<!\S)#/g)?.length ?? 0;
}

interface EntryContext {
  readonly entry: Entry | undefined;
  /** The collection that holds the entry. `owner` is the entry whose value that collection is. */
  readonly collection: WrittenNode;
  readonly owner: Entry | undefined;
}

function entryAt({ root }: EditableDocument, path: readonly Key[]): EntryContext {
  const entries = entriesAlong(root, path);
  const owner = entries[path.length - 2];
  return { entry: entries[path.length - 1], collection: owner?.value ?? root, owner };
}

function* waysToSet(
  editable: EditableDocument,
  setEdit: SetEdit,
  replacesBefore: boolean,
): Generator<Way> {
  const { path } = setEdit;
  const entries = entriesAlong(editable.root, path);
  const holder = entries.at(-1)?.value ?? editable.root;
  const [key, ...below] = path.slice(entries.length);
  const value = withValue(undefined, below, setEdit.value);
  const last = holder.entries.at(-1);
  if (key === undefined || !last) {
    const whole = key === undefined ? value : withValue(undefined, [key], value);
    return yield* waysToReplace(editable, path.slice(0, entries.length), whole);
  }
  const before = setEdit.before === undefined ? undefined : entryOf(holder, setEdit.before);
  const added = { key, value, before, replacesBefore };
  if (!holder.isFlow) {
    for (const edit of blockInsertions(editable, holder, entries.at(-1), added)) yield [edit];
    return;
  }
  yield flowInsertion(editable, last, added);
  // A later merge key would overwrite the new entry, so also try it in last place.
  yield flowInsertion(editable, last, { ...added, before: undefined });
}

function* waysToReplace(
  editable: EditableDocument,
  path: readonly Key[],
  wanted: unknown,
): Generator<Way> {
  const { entry, collection } = entryAt(editable, path);
  if (!entry) return;
  const old = valueAt(editable.value, path);
  if (entry.value.form !== 'scalar' || !isScalarValue(wanted)) {
    yield (collection.isFlow ? flowReplacement : blockReplacement)(editable, entry, wanted);
    return;
  }
  for (const edit of scalarReplacements(editable, entry.value, collection.isFlow, old, wanted))
    yield [edit];
}

function* waysToRemove(
  editable: EditableDocument,
  path: readonly Key[],
  isMoved: boolean,
): Generator<Way> {
  const { entry, collection, owner } = entryAt(editable, path);
  if (!entry) return;
  yield collection.isFlow
    ? flowRemoval(editable, collection, entry, isMoved)
    : blockRemoval(editable, collection, owner, entry, isMoved);
}

function keyRename(
  editable: EditableDocument,
  entry: Entry,
  to: readonly Key[],
  isInFlow: boolean,
): TextEdit {
  const quote = /^["']/.exec(editable.text.charAt(entry.start))?.[0];
  const text = scalarText(to.at(-1), editable.style, isInFlow, quote);
  return { start: entry.start, end: entry.keyEnd, text };
}

function refusalOf(editable: EditableDocument, path: readonly Key[]): Refusal {
  const along = entriesAlong(editable.root, path).map(({ value }) => value);
  const last = along.at(-1) ?? editable.root;
  const below = along.length === path.length ? [...allEntries(last)] : [];
  const anchor = [...along, ...below.map(({ value }) => value)].find((each) => each.anchor)?.anchor;
  const alias = [last, entryOf(last, '<<')?.value].find((each) => each?.form === 'alias');
  const shared = alias ? editable.text.slice(alias.start + 1, alias.end) : anchor;
  const name = formatPath(path.filter((key) => typeof key === 'string' || key >= 0));
  return new Refusal(
    shared === undefined
      ? `The way in which ${name} is written does not allow a safe edit.`
      : `${name} goes through the anchor &${shared}, so an edit would also change what shares it.`,
  );
}
