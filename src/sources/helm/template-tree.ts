import { endOfLine } from '../../base/text-edit.ts';
import { type Branch, PRINTED, templateLines } from './template-lines.ts';

/** A node of the YAML in a template. A `printed` node is an action, which may print anything. */
export interface TemplateNode {
  readonly type: 'document' | 'entry' | 'item' | 'printed';
  readonly key: string;
  /** What is written after the key or dash, up to the first action. */
  readonly value: string;
  readonly start: number;
  readonly indent: number;
  readonly branches: readonly Branch[];
  readonly children: TemplateNode[];
}

const ENTRY = /^(["']?)([\w./-]+)\1\s*:(?:\s+|$|(?=\0))(.*)$/s;

export function templateDocuments(template: string): TemplateNode[] {
  const documents: TemplateNode[] = [];
  let ancestors: TemplateNode[] = [];

  function add(node: TemplateNode): void {
    if (ancestors.length === 0) {
      ancestors = [{ ...node, type: 'document', key: '', value: '', indent: -1, children: [] }];
      documents.push(...ancestors);
    }
    const parentAt = ancestors.findLastIndex((ancestor) => canHold(ancestor, node));
    ancestors[parentAt]?.children.push(node);
    // An action's indentation in the template need not be that of what it prints.
    if (node.type !== 'printed') ancestors = [...ancestors.slice(0, parentAt + 1), node];
  }

  for (const { text, start, indent, branches } of templateLines(template)) {
    if (text.startsWith('---') && indent === 0) ancestors = [];
    if (text.startsWith('---') || text.startsWith('#')) continue;
    const dash = /^-(\s+|$)/.exec(text)?.[0].length ?? 0;
    const rest = text.slice(dash).trimEnd();
    const isAddress = dash > 0 && isJoinedToAction(rest, template, start);
    const [, , key, value = ''] = (isAddress ? undefined : ENTRY.exec(rest)) ?? [];
    const node = { key: '', value: '', start: start + dash, indent: indent + dash, branches };
    if (dash > 0) add({ ...node, type: 'item', value: key ? '' : rest, indent, children: [] });
    if (key) add({ ...node, type: 'entry', key, value, children: [] });
    else if (dash === 0 && rest.includes(PRINTED)) add({ ...node, type: 'printed', children: [] });
  }
  return documents;
}

/** An item such as `localhost:{{ .port }}` is a text, unless its action starts a new line after the colon. */
function isJoinedToAction(item: string, template: string, start: number): boolean {
  return (
    /^[\w./-]+:\0/.test(item) &&
    !/\bnindent\b/.test(template.slice(start, endOfLine(template, start)))
  );
}

/** A list may stand at the indentation of its key. */
function canHold(parent: TemplateNode, child: TemplateNode): boolean {
  if (parent.indent !== child.indent) return parent.indent < child.indent;
  return parent.type === 'entry' && child.type === 'item';
}
