import type { Field } from '../../../base/field.ts';
import { endOfLine, indentAt, startOfLine, withLineEndsOf } from '../../../base/text-edit.ts';
import type { FileEdit } from '../../../yaml/edit/editor.ts';
import { TemplateOrigin } from '../template-origin.ts';
import { GO_TEMPLATE } from './go-template.ts';
import { type Scope, scopesAt } from './template-scope.ts';

/**
 * Takes a field's line out of its template in those releases that have another object of the chart, as
 * `replicas` must go where the autoscaler is switched on. Returns `undefined` if that cannot be written.
 */
export function removalBecauseOf(other: Field, field: Field): FileEdit | undefined {
  const [own, others] = [field.origin, other.origin];
  if (!(own instanceof TemplateOrigin && others instanceof TemplateOrigin)) return undefined;
  if (own.release !== others.release || chartOf(own) !== chartOf(others)) return undefined;
  const { file, nodes } = own.trace(field.path);
  const theirs = others.trace(['metadata']);
  const [node, anchor] = [nodes[field.path.length], theirs.nodes[1]];
  if (!node || !anchor) return undefined;
  const { text } = file;
  const [start, end] = [startOfLine(text, node.start), endOfLine(text, node.start)];
  const line = text.slice(start, end);
  const around = scopesAt(text, start);
  const isAround = ({ openings }: Scope) =>
    around.some((each) => each.openings.join() === openings.join());
  const further = scopesAt(theirs.file.text, anchor.start).filter((scope) => !isAround(scope));
  const conditions = further.map(
    ({ openings }) => /^if\s+([^\n]*)$/.exec(openings.join('\n'))?.[1],
  );
  if (!GO_TEMPLATE.isUnconditional(line) || conditions.includes(undefined)) return undefined;
  if (conditions.length === 0)
    return { file, start, end: text.indexOf('\n', end) + 1 || end, text: '' };

  const operands = conditions.map((each = '') => (each.includes(' ') ? `(${each})` : each));
  const condition = operands.length > 1 ? `(and ${operands.join(' ')})` : operands.join();
  const indent = indentAt(text, node.start);
  const lines = [`${indent}{{- if not ${condition} }}`, line, `${indent}{{- end }}`];
  return { file, ...withLineEndsOf(text, { start, end, text: lines.join('\n') }) };
}

function chartOf({ source }: TemplateOrigin): string {
  return source.replace(/\/templates\/.*/, '');
}
