import { posix } from 'node:path';
import type { Addition } from '../../../base/change.ts';
import { childOf, Field, isMapping } from '../../../base/field.ts';
import { Refusal } from '../../../base/refusal.ts';
import { endOfLine, insertion, startOfLine, withLineEndsOf } from '../../../base/text-edit.ts';
import type { EditableFiles, FileEdit } from '../../../yaml/edit/editor.ts';
import { ACTION } from '../template-lines.ts';
import type { TemplateOrigin } from '../template-origin.ts';
import type { TemplateNode } from '../template-tree.ts';
import { GO_TEMPLATE } from './go-template.ts';
import { type BodyTrace, traceOfObject } from './helper-trace.ts';
import { type Scope, scopesAt, withinScopes } from './template-scope.ts';

const MOST_NAMESAKES = 20;
const NOT_LITERAL =
  'The chart has no value that adds it, and builds its neighbour in a helper, from which no new template can be made.';

/**
 * Writes an object as a template of its own. It stands under the conditions and loops of its neighbour,
 * and takes its name, labels and selector from that one's lines, helpers and all.
 * @throws Refusal
 */
export function newTemplate(
  { field, value }: Addition,
  origin: TemplateOrigin,
  files: EditableFiles,
): FileEdit {
  const { file } = origin.trace([]);
  const {
    body: { text },
    nodes,
    call,
  } = traceOfObject(origin, ['metadata']);
  const metadata = nodes[1];
  if (!metadata) throw new Refusal(NOT_LITERAL);
  const depth = scopesAt(text, metadata.start).length;
  const nodeOf = ({ path }: Field) => traceOfObject(origin, path).nodes[path.length];
  let lastCopiedAt = metadata.start;

  function copied(source: Field, key: string, level: number): string[] {
    const node = nodeOf(source);
    // `nindent` counts from the start of the line, so lines can only be copied to the same depth.
    if (!node || source.key !== key || source.path.length !== level + 1)
      throw new Refusal(NOT_LITERAL);
    lastCopiedAt = Math.max(lastCopiedAt, node.start);
    return withinScopes(scopesAt(text, node.start).slice(depth), linesOf(node, text));
  }

  function written(mapping: unknown, level: number, outer: number): string[] {
    const entries = Object.entries(isMapping(mapping) ? mapping : {});
    const source = entries
      .map(([, each]) => each)
      .find((each) => each instanceof Field && each.isSet);
    const indent = (source instanceof Field ? nodeOf(source)?.indent : undefined) ?? outer + 2;
    return entries.flatMap(([key, each]) => {
      const head = `${' '.repeat(indent)}${key}:`;
      if (each instanceof Field) return each.isSet ? copied(each, key, level) : [];
      if (isMapping(each)) return [head, ...written(each, level + 1, indent)];
      return each === undefined
        ? []
        : `${head} ${typeof each === 'string' ? each : JSON.stringify(each)}`;
    });
  }

  const labels = field.get('metadata', 'labels');
  const [own, ownMetadata] = [value, childOf(value, 'metadata')].map((each) =>
    isMapping(each) ? each : {},
  );
  const body = written(
    { ...own, metadata: { ...ownMetadata, ...(nodeOf(labels) && { labels }) } },
    0,
    -2,
  );
  const scopes = [
    ...scopesOfCall(call, file.text),
    ...scopesAt(text, lastCopiedAt).slice(0, depth),
  ];
  const isLooped = scopes.some(({ openings }) => openings[0]?.startsWith('range'));
  const lines = withinScopes(scopes, isLooped ? ['---', ...body] : body);
  const created = files.create(file, namesFor(String(childOf(value, 'kind')), field, file.name));
  return { file: created, ...withLineEndsOf(file.text, insertion(0, `${lines.join('\n')}\n`)) };
}

/** Lines from a helper need the conditions under which it is called, and its argument as their context. */
function scopesOfCall(call: BodyTrace['call'], caller: string): Scope[] {
  if (!call) return [];
  const context =
    call.argument === '.' ? [] : [{ openings: [`with ${call.argument}`], statements: [] }];
  return [...scopesAt(caller, call.start), ...context];
}

/** Returns the lines of an entry, up to the end of each block that begins in them. */
function linesOf(node: TemplateNode, text: string): string[] {
  const lastOf = (each: TemplateNode): number => Math.max(each.start, ...each.children.map(lastOf));
  const start = startOfLine(text, node.start);
  const isWhole = (lines: string) =>
    GO_TEMPLATE.isUnconditional(lines) && !lines.replaceAll(ACTION, '').includes('{{');
  let end = endOfLine(text, lastOf(node));
  while (!isWhole(text.slice(start, end))) {
    const next = text.indexOf('\n', end) + 1;
    if (next === 0) throw new Refusal(NOT_LITERAL);
    end = endOfLine(text, next);
  }
  return text.slice(start, end).split(/\r?\n/);
}

/** The budget of `web-deployment.yaml` is `web-pdb.yaml`, and so is that of `web.yaml`. */
function namesFor(kind: string, neighbour: Field, neighboursFile: string): string[] {
  const short = kind.replaceAll(/[a-z]/g, '').toLowerCase();
  const { name } = posix.parse(neighboursFile);
  const ofKind = new RegExp(`${neighbour.get('kind').text()?.replaceAll(/\W/g, '')}s?`, 'i');
  const stem = ofKind.test(name) ? name.replace(ofKind, short) : `${name}-${short}`;
  return Array.from(
    { length: MOST_NAMESAKES },
    (_, at) => `${stem}${at === 0 ? '' : `-${at + 1}`}.yaml`,
  );
}
