import { getOrCreate } from '../../../base/collections.ts';
import type { Key } from '../../../base/field.ts';
import { SourceFile } from '../../../base/source-file.ts';
import { endOfLine } from '../../../base/text-edit.ts';
import { Document } from '../../../yaml/document.ts';
import { valueAt } from '../../../yaml/edit/path-edit.ts';
import { splitDocuments } from '../../../yaml/split-documents.ts';
import type { ChartTemplates } from '../chart-templates.ts';
import { ACTION, blockKeywordOf } from '../template-lines.ts';
import { type TemplateOrigin, traceAmong, writesKind } from '../template-origin.ts';
import { templateDocuments, type TemplateNode } from '../template-tree.ts';

const CALL = /\{\{-?\s*\(?\s*(?:include|template)\s+"([^"]+)"\s*(.*?)\s*(?:\|[^}]*?)?-?\}\}/g;
/** What prints these is shared by design, as between a selector and the labels that it must match. */
const SHARED_KEYS = new Set<Key | undefined>(['labels', 'annotations', 'selector', 'matchLabels']);

/** A template, or one definition in a file of helpers. */
export interface Body {
  /** The text of its file, in which all that lies outside it is blank. */
  readonly text: string;
  readonly documents: readonly Document[];
}

export interface BodyTrace {
  readonly body: Body;
  /** The node of the body's document, and that of each further step that can be traced. */
  readonly nodes: readonly TemplateNode[];
  /** How many steps of the path lie outside the body. */
  readonly skipped: number;
  /** Where the object's own template calls the body, and with what. */
  readonly call?: { readonly start: number; readonly argument: string };
}

const bodiesByFile = new WeakMap<SourceFile, Body>();
const helpersByChart = new WeakMap<ChartTemplates, ReadonlyMap<string, () => Body>>();

/** Traces the start of a path into the template or the helper that spells out the whole object. */
export function traceOfObject(origin: TemplateOrigin, path: readonly Key[]): BodyTrace {
  const { file, nodes } = origin.trace(path);
  const body = getOrCreate(bodiesByFile, file, () => ({
    text: file.text,
    documents: splitDocuments(file),
  }));
  const own = { body, nodes, skipped: 0 };
  if (nodes.length > 0) return own;
  const [found, another] = [...file.text.matchAll(CALL)].flatMap(
    ({ 1: name = '', 2: argument = '', index }) => {
      const helper = helperNamed(name, origin);
      const documents = templateDocuments(helper?.text ?? '').filter(writesKind);
      const inner = traceAmong(documents, origin.rendered, path);
      const call = { start: index, argument };
      return helper && inner.length > 0 ? { body: helper, nodes: inner, skipped: 0, call } : [];
    },
  );
  return found && (another?.body ?? found.body) === found.body ? found : own;
}

/**
 * Traces a path on into the helpers that print parts of an object. A helper that is called in several
 * places is not entered, since other objects depend on it.
 */
export function traceThroughHelpers(origin: TemplateOrigin, path: readonly Key[]): BodyTrace {
  const entered = new Set<Body>();
  const deeper = (outer: BodyTrace): BodyTrace => {
    const { body, nodes } = outer;
    const node = nodes.at(-1);
    const skipped = outer.skipped + nodes.length - 1;
    if (!node || path.slice(0, skipped).some((key) => SHARED_KEYS.has(key))) return outer;
    const printed = valueAt(origin.rendered, path.slice(0, skipped));
    const rest = path.slice(skipped);
    const actions = node.children.filter(({ type }) => type === 'printed');
    const isAllPrinted = actions.length === node.children.length;
    for (const { start } of [node, ...actions]) {
      const [call] = body.text.slice(start, endOfLine(body.text, start)).matchAll(CALL);
      const name = call?.[1] ?? '';
      const helper = helperNamed(name, origin);
      if (!helper || entered.has(helper) || !isCalledOnce(name, origin)) continue;
      const inner = traceAmong(templateDocuments(helper.text), printed, rest);
      const holdsIt =
        inner.length > 1 || (inner.length === 1 && isAllPrinted && typeof printed === 'object');
      if (!holdsIt) continue;
      entered.add(helper);
      return deeper({ body: helper, nodes: inner, skipped });
    }
    return outer;
  };
  return deeper(traceOfObject(origin, path));
}

/** A template that prints nothing does not count, as a DaemonSet that values can choose in place of a Deployment. */
function isCalledOnce(name: string, { release, filesInUse }: TemplateOrigin): boolean {
  const files = (release?.values.chart.templates.files ?? []).filter(
    (each) => each.name.startsWith('_') || filesInUse?.has(each.path) !== false,
  );
  // One of the two is its definition.
  return files.flatMap(({ text }) => text.split(`"${name}"`).slice(1)).length === 2;
}

function helperNamed(name: string, { release }: TemplateOrigin): Body | undefined {
  const templates = release?.values.chart.templates;
  return (
    templates && getOrCreate(helpersByChart, templates, () => helpersOf(templates)).get(name)?.()
  );
}

/** A chart's own definition overrules that of a sub-chart. */
function helpersOf({ files }: ChartTemplates): Map<string, () => Body> {
  const helpers = new Map<string, () => Body>();
  for (const { file, name: fileName } of files.toReversed()) {
    if (!file || !fileName.startsWith('_')) continue;
    const open: { name: string | undefined; start: number }[] = [];
    for (const { 0: action, index } of file.text.matchAll(ACTION)) {
      const keyword = blockKeywordOf(action);
      if (keyword === undefined || keyword === 'else') continue;
      if (keyword !== 'end') {
        const name = keyword === 'define' ? /"([^"]*)"/.exec(action)?.[1] : undefined;
        open.push({ name, start: index + action.length });
        continue;
      }
      const closed = open.pop();
      let body: Body | undefined;
      if (closed?.name !== undefined)
        helpers.set(closed.name, () => (body ??= bodyOf(file, closed.start, index)));
    }
  }
  return helpers;
}

function bodyOf(file: SourceFile, start: number, end: number): Body {
  const own = file.text.slice(start, end);
  const documents = splitDocuments(new SourceFile(file.name, own)).map(
    (each) => new Document(file, start + each.start, each.text),
  );
  return { text: '\n'.repeat(start) + own, documents };
}
