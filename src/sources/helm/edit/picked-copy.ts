import type { FieldChange } from '../../../base/change.ts';
import { Field, isMapping } from '../../../base/field.ts';
import { insertion, startOfLine, withLineEndsOf } from '../../../base/text-edit.ts';
import type { FileEdit } from '../../../yaml/edit/editor.ts';
import { TemplateOrigin } from '../template-origin.ts';
import { traceThroughHelpers } from './helper-trace.ts';
import { destinationOf } from './template-target.ts';

/** Matches a key whose whole mapping is one action, and captures its indentation and what is printed. */
const PRINTED_WHOLE =
  /^( *)\w+:\s*\{\{-?\s*(?:toYaml +([$.][\w.]*|\([^(){}|]*\))|([$.][\w.]*) *\| *toYaml) *(?:\| *trim *)?\| *n?indent +\d+\s*\}\}/;

/**
 * Writes a new mapping that copies some keys of its neighbour, where the template prints that neighbour
 * with `toYaml`. The copy picks them from the same value under the same conditions, so it follows the
 * neighbour in every release. Returns `undefined` for any other change.
 * @throws Refusal
 */
export function pickedCopy(change: FieldChange): FileEdit | undefined {
  const { field } = change;
  if (change.type !== 'set' || field.value !== undefined || !isMapping(change.value))
    return undefined;
  const entries = Object.entries(change.value);
  const copied = entries.flatMap(([key, value]) =>
    value instanceof Field && value.key === key ? value : [],
  );
  const numbers = entries.filter(([, value]) => typeof value === 'number');
  const neighbour = copied[0]?.parent;
  if (
    !neighbour ||
    neighbour.parent?.value !== field.parent?.value ||
    copied.some(({ parent }) => parent?.value !== neighbour.value) ||
    copied.length + numbers.length < entries.length
  )
    return undefined;
  const printing = printingOf(neighbour);
  if (!printing) return undefined;
  destinationOf(field);

  const { file, start, indent, operand } = printing;
  const keys = copied.map(({ key }) => `"${key}"`).join(' ');
  const copy = [
    `${field.key}:`,
    `  {{- toYaml (pick . ${keys}) | nindent ${indent.length + 2} }}`,
    ...numbers.map(([key, value]) => `  ${key}: ${Number(value)}`),
  ];
  // A release may take the neighbour away with null.
  const lines = operand === '.' ? copy : [`{{- with ${operand} }}`, ...copy, '{{- end }}'];
  const text = lines.map((line) => `${indent}${line}\n`).join('');
  return { file, ...withLineEndsOf(file.text, insertion(start, text)) };
}

function printingOf({ origin, path }: Field) {
  const trace = origin instanceof TemplateOrigin ? traceThroughHelpers(origin, path) : undefined;
  const node = trace?.nodes[path.length - trace.skipped];
  const file = trace?.body.documents[0]?.file;
  // Any other entry of the mapping would be missing from the copy.
  if (!node || !file || node.children.length > (node.value === '' ? 1 : 0)) return undefined;
  const start = startOfLine(file.text, node.start);
  const [, indent, ahead, piped] = PRINTED_WHOLE.exec(file.text.slice(start)) ?? [];
  return indent === undefined ? undefined : { file, start, indent, operand: ahead ?? piped };
}
