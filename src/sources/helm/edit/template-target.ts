import type { FieldChange } from '../../../base/change.ts';
import { getOrCreate } from '../../../base/collections.ts';
import { type Field, isMapping, type Key } from '../../../base/field.ts';
import { Refusal } from '../../../base/refusal.ts';
import type { SourceFile } from '../../../base/source-file.ts';
import { endOfLine, startOfLine } from '../../../base/text-edit.ts';
import type { Document } from '../../../yaml/document.ts';
import { spellingOf } from '../../../yaml/edit/edit.ts';
import { EditableDocument } from '../../../yaml/edit/editable-document.ts';
import { Verbatim } from '../../../yaml/edit/emit.ts';
import { mapFields, mapLeaves } from '../../../yaml/edit/path-edit.ts';
import { type EditTarget, nearestPresent } from '../../../yaml/edit/target.ts';
import { entriesAlong, type Entry, entryOf } from '../../../yaml/edit/tree.ts';
import { ACTION } from '../template-lines.ts';
import { TemplateOrigin } from '../template-origin.ts';
import type { TemplateNode } from '../template-tree.ts';
import { FIRST_ARMS, GO_TEMPLATE } from './go-template.ts';
import { traceThroughHelpers } from './helper-trace.ts';
import { holdsLogic, notLiteral, type TemplateEntry } from './template-logic.ts';

/** Where a rendered field, or the mapping that lacks it, stands in its template. */
interface TemplatePosition extends TemplateEntry {
  readonly path: readonly Key[];
  readonly node: TemplateNode | undefined;
}

/** Matches the functions that print whole mappings, whose keys depend on the chart's values. */
const PRINTS_VALUES = /\b(toYaml|tpl|tplvalues)\b/;

/** The entries of these mappings do not depend on each other, so one can stand beside those that a helper prints. */
const INDEPENDENT_ENTRIES = new Set<Key | undefined>(['labels', 'annotations']);

const editables = new WeakMap<Document, EditableDocument>();

/**
 * Edits the template that printed a field, where the text that a change touches is literal.
 * @throws Refusal
 */
export function templateTarget(change: FieldChange): EditTarget {
  const { field } = change;
  const position = positionOf(field);
  const { document, editable, path, entry } = position;
  if (change.type === 'move') {
    const destination = destinationOf(change.to);
    if (destination.document !== document) throw notLiteral(field.path, position);
    const to = destination.path;
    // What an action prints under the old key would be wrong under the new one.
    if (change.value !== undefined && entry && !editable.isLiteral(entry.start, entry.end))
      throw notLiteral(field.path, position);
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
export function destinationOf(field: Field): TemplatePosition {
  const position = positionOf(field);
  const { present, rest } = nearestPresent(field);
  const { document, editable, entry, node } = position;
  const isPrinted =
    entry?.value.form === 'scalar' ||
    (entry?.value.form === 'empty' && present.isSet && !INDEPENDENT_ENTRIES.has(present.key));
  // An annotation that no value could give may stand beside theirs, unless those may be printed as `{}`.
  const isInTheWay = ({ branches }: TemplateNode) =>
    present.key !== 'annotations' || branches.length === node?.branches.length;
  if (isPrinted || (node && valuePrintersOf(node, document.file).some(isInTheWay)))
    throw notLiteral(present.path, position);
  // Other values may give another strategy type, beside which the API server refuses rollingUpdate.
  const strategyType = rest[0] === 'rollingUpdate' && entry && entryOf(entry.value, 'type');
  if (strategyType && !editable.isLiteral(strategyType.start, strategyType.end))
    throw notLiteral([...present.path, 'type'], { ...position, entry: strategyType });
  return position;
}

/** Returns the actions that print a node's entries from the values, on its own line or below it. */
function valuePrintersOf(node: TemplateNode, { text }: SourceFile): TemplateNode[] {
  let lastEntry: TemplateNode | undefined;
  const actions = node.children.filter((child) => {
    if (child.type !== 'printed') lastEntry = child;
    return child.type === 'printed' && !(lastEntry && isListAtKeyIndent(lastEntry));
  });
  return [...(node.value === '' ? [] : [node]), ...actions].filter(({ start }) =>
    PRINTS_VALUES.test(text.slice(start, endOfLine(text, start))),
  );
}

/** An action that follows such a list at the key's own indentation prints more of its items. */
function isListAtKeyIndent({ value, indent, children }: TemplateNode): boolean {
  return value === '' && children.every((each) => each.type === 'item' && each.indent === indent);
}

/** Copies a field with the template's own expressions, never with their rendered values. */
function copyOf(source: Field, into: Document): unknown {
  if (!source.isSet) return undefined;
  const position = positionOf(source);
  const { document, editable, path, entry } = position;
  if (!entry || holdsLogic(editable, entry)) throw notLiteral(source.path, position);
  // An expression may mean something else in another template or helper.
  if (document !== into && !editable.isLiteral(entry.start, entry.end))
    throw notLiteral(source.path, position);
  if (!isMapping(source.value) || entry.value.isFlow) return spellingOf(editable, path);
  if (entry.value.form !== 'mapping') throw notLiteral(source.path, position);
  return Object.fromEntries(source.entries().map(([key, child]) => [key, copyOf(child, into)]));
}

function positionOf(field: Field): TemplatePosition {
  const { origin } = field;
  const trace =
    origin instanceof TemplateOrigin ? traceThroughHelpers(origin, field.path) : undefined;
  const [top, ...nodes] = trace?.nodes ?? [];
  const document = top && trace?.body.documents.findLast(({ start }) => start <= top.start);
  const editable = document && editableTemplate(document);
  if (!trace || !top || !document || !editable || editable.root.entries.length === 0)
    throw new Refusal(
      'The template builds this object with helpers or logic, and not as literal text.',
    );

  const { skipped } = trace;
  const path = field.path.slice(skipped).map((key, depth) => {
    const items = (nodes[depth - 1] ?? top).children.filter(({ type }) => type === 'item');
    return typeof key === 'number' && nodes[depth] ? items.indexOf(nodes[depth]) : key;
  });
  const entries = entriesAlong(editable.root, path);
  const depth = nearestPresent(field).present.path.length - skipped;
  // The template's lines are traced down to a collection in brackets, and no further.
  const traced = entries[nodes.length - 1]?.value.isFlow ? entries.length : nodes.length;
  const lineOf = (offset: number) => startOfLine(document.file.text, offset);
  const unsureAt = entries.findIndex(({ key, start }, at) => {
    const node = nodes[at];
    const isOfOtherArm =
      editable.language === FIRST_ARMS &&
      node &&
      lineOf(node.start) !== lineOf(document.start + start);
    return isOfOtherArm || isRepeated(entries[at - 1]?.value ?? editable.root, key);
  });
  const position = {
    document,
    editable,
    path,
    entry: entries[depth - 1],
    node: [top, ...nodes][depth],
  };
  // An arm that is not read may print the key that is to be added.
  const isInOtherArm = position.node?.children.some(({ key }) => key === path[depth]) === true;
  if (unsureAt === -1 && entries.length === depth && traced >= depth && !isInOtherArm)
    return position;
  const at = unsureAt === -1 ? Math.min(entries.length, traced + 1) : unsureAt + 1;
  throw notLiteral(field.path.slice(0, skipped + at), { ...position, entry: entries[at - 1] });
}

function editableTemplate(document: Document): EditableDocument | undefined {
  const editable = getOrCreate(editables, document, () => {
    const whole = new EditableDocument(document.text, GO_TEMPLATE);
    return whole.value === undefined ? new EditableDocument(document.text, FIRST_ARMS) : whole;
  });
  return editable.value === undefined ? undefined : editable;
}

/** Whether a key is written more than once, as in two branches of an `if`. */
function isRepeated({ entries }: Entry['value'], key: Key): boolean {
  return entries.filter((entry) => entry.key === key).length > 1;
}
