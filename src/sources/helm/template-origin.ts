import { getOrCreate } from '../../base/collections.ts';
import {
  childOf,
  type Field,
  isMapping,
  type Key,
  type Origin,
  type SourceValue,
} from '../../base/field.ts';
import type { Place, SourceFile } from '../../base/source-file.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { resolvePlainScalar } from '../../yaml/scalar.ts';
import { PRINTED } from './template-lines.ts';
import { templateDocuments, type TemplateNode } from './template-tree.ts';
import type { ReleaseValues } from './values/release-values.ts';

/** What is known of the release that a template was rendered for. */
export interface RenderedFor {
  readonly values: ReleaseValues;
  /** Returns the field that stands in for a template, if that lies outside the repository. */
  standInFor(source: string): Field | undefined;
  /** Tells it from the other releases, and stays the same while files are edited. */
  readonly name: string;
  /** Renders it again. The result is `undefined` if the chart refuses those values. */
  renderWith(changed: ChangedValues): Promise<readonly KubeObject[] | undefined>;
}

export interface ChangedValues {
  /** They take the place of the release's own values files and inline values. */
  readonly layers: readonly (string | Field)[];
  /** Each is KEY=JSON, and replaces the release's own `--set` of that key. */
  readonly settings: readonly string[];
}

const documentsByFile = new WeakMap<SourceFile, TemplateNode[]>();

/**
 * Finds rendered fields in their template. It follows the path down for as long as exactly one
 * line can have printed each step, so it ends on the field's own line or on a key that encloses it.
 */
export class TemplateOrigin implements Origin {
  readonly isGenerated = true;

  constructor(
    private readonly readTemplate: () => SourceFile,
    readonly rendered: unknown,
    /** The template's path in its `# Source:` comment. */
    readonly source = '',
    readonly release?: RenderedFor,
    /** The paths of the templates and archives that gave any object of the release. */
    readonly filesInUse?: ReadonlySet<string>,
  ) {}

  locate(path: readonly Key[]): Place {
    return this.release?.standInFor(this.source)?.locate() ?? this.#placeInTemplate(path);
  }

  valueBehind(field: Field): SourceValue | undefined {
    if (!field.isSet || !field.parent) return undefined;
    return this.release?.values.behind(field, this.trace(field.path), this.source);
  }

  elsewhere(path: readonly Key[]): { template: Place; declaredAt: Field } | undefined {
    const declaredAt = this.release?.standInFor(this.source);
    return declaredAt && { template: this.#placeInTemplate(path), declaredAt };
  }

  #placeInTemplate(path: readonly Key[]): Place {
    const { file, nodes } = this.trace(path);
    const node = nodes.at(-1);
    if (!node || node.type === 'document') return { file };
    const line = file.text.slice(node.start, file.lineAt(node.start).end);
    return file.at(node.start, node.start + line.trimEnd().length);
  }

  /** Returns the document's node, followed by the node of each step of the path that can be traced. */
  trace(path: readonly Key[]): { file: SourceFile; nodes: TemplateNode[] } {
    const file = this.readTemplate();
    const documents = getOrCreate(documentsByFile, file, () => templateDocuments(file.text));
    return { file, nodes: traceAmong(documents.filter(writesKind), this.rendered, path) };
  }
}

/** Returns the one document that can have printed a value, followed by its nodes along a path. */
export function traceAmong(
  documents: readonly TemplateNode[],
  printed: unknown,
  path: readonly Key[],
): TemplateNode[] {
  const nodes: TemplateNode[] = [];
  let node = only(documents.filter((each) => fits(each, printed)));
  let value = printed;
  for (let depth = 0; node; depth++) {
    nodes.push(node);
    const key = path[depth];
    if (key === undefined) break;
    node = typeof key === 'number' ? itemFor(node, value, key) : entryFor(node, value, key);
    value = childOf(value, key);
  }
  return nodes;
}

export function writesKind({ children }: TemplateNode): boolean {
  return children.some(({ key }) => key === 'kind');
}

function entryFor(parent: TemplateNode, mapping: unknown, key: string): TemplateNode | undefined {
  if (!isMapping(mapping) || !Object.hasOwn(mapping, key)) return undefined;
  const written = parent.children.filter((child) => child.type === 'entry' && child.key === key);
  const wasPrinted = (entry: TemplateNode) =>
    parent.children.every(
      (sibling) =>
        sibling.type !== 'entry' ||
        !arePrintedTogether(entry, sibling) ||
        entryFits(sibling, mapping),
    );
  const entry = only(written.filter(wasPrinted));
  const mayBeFromAction =
    entry &&
    parent.children.some((each) => each.type === 'printed' && areAlternatives(entry, each));
  return mayBeFromAction ? undefined : entry;
}

function itemFor(parent: TemplateNode, list: unknown, index: number): TemplateNode | undefined {
  if (!Array.isArray(list)) return undefined;
  const leading = parent.children.slice(0, index + 1);
  if (
    leading.length > index &&
    leading.every((each) => each.type === 'item' && isAlwaysIn(parent, each))
  ) {
    return fits(leading[index] ?? parent, list[index]) ? leading[index] : undefined;
  }
  // If the items that are always printed fill the list, no other was printed.
  const certain = parent.children.filter(
    (each) => each.type === 'item' && isAlwaysIn(parent, each),
  );
  if (certain.length === list.length && certain.every((each, at) => fits(each, list[at])))
    return certain[index];
  const item = only(
    parent.children.filter((each) => each.type === 'item' && fits(each, list[index])),
  );
  if (!item) return undefined;
  // An action in the same list may have printed an item that only looks like this one.
  const isSure =
    !parent.children.some(({ type }) => type === 'printed') ||
    ((isAlwaysIn(parent, item) || hasLiteralName(item)) &&
      list.filter((each) => fits(item, each)).length === 1);
  return isSure ? item : undefined;
}

function hasLiteralName({ children }: TemplateNode): boolean {
  return children.some(({ key, value }) => key === 'name' && !value.includes(PRINTED));
}

/** Whether everything that a node always prints is there in the rendered value. */
function fits(node: TemplateNode, value: unknown): boolean {
  if (node.value !== '' && !node.value.startsWith('#')) return scalarFits(node.value, value);
  return node.children.every((child) => {
    if (child.type === 'printed' || !isAlwaysIn(node, child)) return true;
    if (child.type === 'entry') return entryFits(child, value);
    return Array.isArray(value) && value.some((item) => fits(child, item));
  });
}

function entryFits(entry: TemplateNode, mapping: unknown): boolean {
  return isMapping(mapping) && Object.hasOwn(mapping, entry.key) && fits(entry, mapping[entry.key]);
}

function scalarFits(written: string, value: unknown): boolean {
  const [, quote, text = '', ending] = /^(["']?)([\w./:%-]*)\1?\s*(\0|#.*|)$/s.exec(written) ?? [];
  // Flow collections, block scalars, escapes and anchors are not worth telling apart.
  if (ending === undefined) return true;
  if (ending === PRINTED) return typeof value !== 'string' || value.startsWith(text);
  if (typeof value === 'string' && value.startsWith(`${text} `)) return true;
  return value === (quote ? text : resolvePlainScalar(text));
}

function isAlwaysIn(parent: TemplateNode, child: TemplateNode): boolean {
  return child.branches.every((branch, depth) => parent.branches[depth] === branch);
}

function arePrintedTogether(a: TemplateNode, b: TemplateNode): boolean {
  return a === b || (a.branches.length > 0 && a.branches.at(-1) === b.branches.at(-1));
}

function areAlternatives(a: TemplateNode, b: TemplateNode): boolean {
  return a.branches.some(
    ({ block, arm }, depth) => b.branches[depth]?.block === block && b.branches[depth].arm !== arm,
  );
}

function only<Item>(items: readonly Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}
