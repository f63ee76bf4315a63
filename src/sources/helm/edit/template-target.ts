import type { FieldChange } from '../../../base/change.ts';
import { getOrCreate } from '../../../base/collections.ts';
import { type Field, isMapping, type Key } from '../../../base/field.ts';
import { Refusal } from '../../../base/refusal.ts';
import type { SourceFile } from '../../../base/source-file.ts';
import { endOfLine } from '../../../base/text-edit.ts';
import type { Document } from '../../../yaml/document.ts';
import { spellingOf } from '../../../yaml/edit/edit.ts';
import { Verbatim } from '../../../yaml/edit/emit.ts';
import { mapFields, mapLeaves } from '../../../yaml/edit/path-edit.ts';
import { editableOf, type EditTarget, nearestPresent } from '../../../yaml/edit/target.ts';
import { entriesAlong, type Entry, entryOf } from '../../../yaml/edit/tree.ts';
import { splitDocuments } from '../../../yaml/split-documents.ts';
import { ACTION } from '../template-lines.ts';
import { TemplateOrigin } from '../template-origin.ts';
import type { TemplateNode } from '../template-tree.ts';
import { GO_TEMPLATE } from './go-template.ts';
import { holdsLogic, notLiteral, type TemplateEntry } from './template-logic.ts';

/** Where a rendered field, or the mapping that lacks it, stands in its template. */
interface TemplatePosition extends TemplateEntry {
  readonly path: readonly Key[];
  readonly node: TemplateNode | undefined;
}

/** Matches the functions that print whole mappings, whose keys depend on the chart's values. */
const PRINTS_VALUES = /\b(toYaml|tpl|tplvalues)\b/;

const documentsByFile = new WeakMap<SourceFile, Document[]>();

/**
 * Edits the template that printed a field, where the text that a change touches is literal.
 * @throws Refusal
 */
export function templateTarget(change: FieldChange): EditTarget {
  const { field } = change;
  const position = positionOf(field);
  const { document, editable, path, entry } = position;
  if (change.type === 'move') {
    const to = destinationOf(change.to).path;
    const isRenamed = to.length === path.length && change.to.parent?.value === field.parent?.value;
    if (!isRenamed && entry && holdsLogic(editable, entry)) throw notLiteral(field.path, position);
    return { document, editable, edit: { type: 'move', path, to, before: change.before } };
  }
  if (field.value === undefined) destinationOf(field);
  else if (entry && (!editable.isLiteral(entry.start, entry.end) || holdsLogic(editable, entry)))
    throw notLiteral(field.path, position);
  if (change.type === 'remove') return { document, editable, edit: { type: 'remove', path } };
  const value = mapFields(mapLeaves(change.value, keepingAction), (source) =>
    copyOf(source, document),
  );
  return { document, editable, edit: { type: 'set', path, value, before: change.before } };
}

/** A text that is one action is written as it is, and reads back as the word that masks it. */
function keepingAction(value: unknown): unknown {
  const isAction = typeof value === 'string' && value.match(ACTION)?.[0] === value;
  return isAction ? new Verbatim('x'.repeat(value.length), `'${value}'`) : value;
}

/** Finds where a new field goes, and refuses if the template may print something there itself. */
function destinationOf(field: Field): TemplatePosition {
  const position = positionOf(field);
  const { present, rest } = nearestPresent(field);
  const { document, editable, entry, node } = position;
  const isPrinted =
    entry?.value.form === 'scalar' || (entry?.value.form === 'empty' && present.isSet);
  if (isPrinted || (node && printsValues(node, document.file)))
    throw notLiteral(present.path, position);
  // Other values may give another strategy type, beside which the API server refuses rollingUpdate.
  const strategyType = rest[0] === 'rollingUpdate' && entry && entryOf(entry.value, 'type');
  if (strategyType && !editable.isLiteral(strategyType.start, strategyType.end))
    throw notLiteral([...present.path, 'type'], { ...position, entry: strategyType });
  return position;
}

/** Whether a node prints a mapping from the values, on its own line or among its entries. */
function printsValues(node: TemplateNode, { text }: SourceFile): boolean {
  const actions = node.children.filter(({ type }) => type === 'printed');
  return [...(node.value === '' ? [] : [node]), ...actions].some(({ start }) =>
    PRINTS_VALUES.test(text.slice(start, endOfLine(text, start))),
  );
}

/** Copies a field with the template's own expressions, never with their rendered values. */
function copyOf(source: Field, into: Document): unknown {
  if (!source.isSet) return undefined;
  const position = positionOf(source);
  const { document, editable, path, entry } = position;
  if (document !== into || !entry || holdsLogic(editable, entry))
    throw notLiteral(source.path, position);
  if (!isMapping(source.value) || entry.value.isFlow) return spellingOf(editable, path);
  if (entry.value.form !== 'mapping') throw notLiteral(source.path, position);
  return Object.fromEntries(source.entries().map(([key, child]) => [key, copyOf(child, into)]));
}

function positionOf(field: Field): TemplatePosition {
  const trace = field.origin instanceof TemplateOrigin ? field.origin.trace(field.path) : undefined;
  const [top, ...nodes] = trace?.nodes ?? [];
  const document = trace && top && documentAround(trace.file, top.start);
  const editable = document && editableOf(document, GO_TEMPLATE);
  if (!top || !document || !editable || !isMapping(editable.value))
    throw new Refusal(
      'The template builds this object with helpers or logic, and not as literal text.',
    );

  const path = field.path.map((key, depth) => {
    const items = (nodes[depth - 1] ?? top).children.filter(({ type }) => type === 'item');
    return typeof key === 'number' && nodes[depth] ? items.indexOf(nodes[depth]) : key;
  });
  const entries = entriesAlong(editable.root, path);
  const depth = nearestPresent(field).present.path.length;
  // The template's lines are traced down to a collection in brackets, and no further.
  const traced = entries[nodes.length - 1]?.value.isFlow ? entries.length : nodes.length;
  const repeatedAt = entries.findIndex(({ key }, at) =>
    isRepeated(entries[at - 1]?.value ?? editable.root, key),
  );
  const position = {
    document,
    editable,
    path,
    entry: entries[depth - 1],
    node: [top, ...nodes][depth],
  };
  if (repeatedAt === -1 && entries.length === depth && traced >= depth) return position;
  const at = repeatedAt === -1 ? Math.min(entries.length, traced + 1) : repeatedAt + 1;
  throw notLiteral(field.path.slice(0, at), { ...position, entry: entries[at - 1] });
}

/** Whether a key is written more than once, as in two branches of an `if`. */
function isRepeated({ entries }: Entry['value'], key: Key): boolean {
  return entries.filter((entry) => entry.key === key).length > 1;
}

function documentAround(file: SourceFile, offset: number): Document | undefined {
  const documents = getOrCreate(documentsByFile, file, () => splitDocuments(file));
  return documents.findLast(({ start }) => start <= offset);
}
