import type { FieldChange } from '../../../base/change.ts';
import { getOrCreate } from '../../../base/collections.ts';
import { type Field, isMapping, type Key } from '../../../base/field.ts';
import { Refusal } from '../../../base/refusal.ts';
import type { SourceFile } from '../../../base/source-file.ts';
import { endOfLine } from '../../../base/text-edit.ts';
import type { Document } from '../../../yaml/document.ts';
import { spellingOf } from '../../../yaml/edit/edit.ts';
import { distinct, type Editor } from '../../../yaml/edit/editor.ts';
import { mapFields } from '../../../yaml/edit/path-edit.ts';
import { editableOf, type EditTarget, nearestPresent } from '../../../yaml/edit/target.ts';
import { entriesAlong, type Entry, entryOf } from '../../../yaml/edit/tree.ts';
import { splitDocuments } from '../../../yaml/split-documents.ts';
import { TemplateOrigin } from '../template-origin.ts';
import type { TemplateNode } from '../template-tree.ts';
import { GO_TEMPLATE } from './go-template.ts';
import { otherBranchTargets } from './other-branches.ts';
import { holdsLogic, notLiteral, type Passage } from './template-logic.ts';

/** Where a rendered field, or the mapping that lacks it, stands in its template. */
interface Spot extends Passage {
  readonly path: readonly Key[];
  readonly node: TemplateNode | undefined;
}

/** What prints whole mappings, whose keys we cannot know for other values. */
const PRINTS_VALUES = /\b(toYaml|tpl|tplvalues)\b/;

const documentsByFile = new WeakMap<SourceFile, Document[]>();

/** Edits the template that printed a field, where the text that a change touches is literal. */
export const templateEditor: Editor = {
  edits: (origin) => origin instanceof TemplateOrigin,
  waysToMake(change, files) {
    files.requireEditable(change.field.locate().file);
    return [[templateTarget(change)]];
  },
  asWritten() {
    throw new Refusal(
      'A new object in a chart needs a template of its own, with names and labels from its helpers.',
    );
  },
  inOtherBranches(made, changesTo) {
    const [first] = made;
    if (first?.editable.dialect !== GO_TEMPLATE) return [];
    const edits = made
      .filter(({ editable }) => editable === first.editable)
      .map(({ edit }) => edit);
    return otherBranchTargets(first, distinct(edits), changesTo);
  },
};

/** @throws Refusal */
function templateTarget(change: FieldChange): EditTarget {
  const { field } = change;
  const spot = spotOf(field);
  const { document, editable, path, entry } = spot;
  if (change.type === 'move') {
    const to = destinationOf(change.to).path;
    const isRenamed = to.length === path.length && change.to.parent?.value === field.parent?.value;
    if (!isRenamed && entry && holdsLogic(editable, entry)) throw notLiteral(field.path, spot);
    return { document, editable, edit: { type: 'move', path, to, before: change.before } };
  }
  if (field.value === undefined) destinationOf(field);
  else if (entry && (!editable.isLiteral(entry.start, entry.end) || holdsLogic(editable, entry)))
    throw notLiteral(field.path, spot);
  if (change.type === 'remove') return { document, editable, edit: { type: 'remove', path } };
  const value = mapFields(change.value, (source) => copyOf(source, document));
  return { document, editable, edit: { type: 'set', path, value, before: change.before } };
}

/** For a field that is to be added. */
function destinationOf(field: Field): Spot {
  const spot = spotOf(field);
  const { present, rest } = nearestPresent(field);
  const { document, editable, entry, node } = spot;
  const isPrinted =
    entry?.value.form === 'scalar' || (entry?.value.form === 'empty' && present.isSet);
  if (isPrinted || (node && printsValues(node, document.file)))
    throw notLiteral(present.path, spot);
  // Beside another type than that of this render, the API server would refuse it.
  const strategyType = rest[0] === 'rollingUpdate' && entry && entryOf(entry.value, 'type');
  if (strategyType && !editable.isLiteral(strategyType.start, strategyType.end))
    throw notLiteral([...present.path, 'type'], { ...spot, entry: strategyType });
  return spot;
}

/** On its own line, or among its entries. */
function printsValues(node: TemplateNode, { text }: SourceFile): boolean {
  const actions = node.children.filter(({ type }) => type === 'printed');
  return [...(node.value === '' ? [] : [node]), ...actions].some(({ start }) =>
    PRINTS_VALUES.test(text.slice(start, endOfLine(text, start))),
  );
}

/** With the template's own expressions, and never what they came to in this render. */
function copyOf(source: Field, into: Document): unknown {
  if (!source.isSet) return undefined;
  const spot = spotOf(source);
  const { document, editable, path, entry } = spot;
  if (document !== into || !entry || holdsLogic(editable, entry))
    throw notLiteral(source.path, spot);
  if (!isMapping(source.value) || entry.value.isFlow) return spellingOf(editable, path);
  if (entry.value.form !== 'mapping') throw notLiteral(source.path, spot);
  return Object.fromEntries(source.entries().map(([key, child]) => [key, copyOf(child, into)]));
}

function spotOf(field: Field): Spot {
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
  const rival = entries.findIndex(({ key }, at) =>
    hasRival(entries[at - 1]?.value ?? editable.root, key),
  );
  const spot = {
    document,
    editable,
    path,
    entry: entries[depth - 1],
    node: [top, ...nodes][depth],
  };
  if (rival === -1 && entries.length === depth && traced >= depth) return spot;
  const at = rival === -1 ? Math.min(entries.length, traced + 1) : rival + 1;
  throw notLiteral(field.path.slice(0, at), { ...spot, entry: entries[at - 1] });
}

/** The same key in two branches. */
function hasRival({ entries }: Entry['value'], key: Key): boolean {
  return entries.filter((entry) => entry.key === key).length > 1;
}

function documentAround(file: SourceFile, offset: number): Document | undefined {
  const documents = getOrCreate(documentsByFile, file, () => splitDocuments(file));
  return documents.findLast(({ start }) => start <= offset);
}
