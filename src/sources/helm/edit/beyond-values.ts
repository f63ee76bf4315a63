import type { FieldChange } from '../../../base/change.ts';
import { endOfLine } from '../../../base/text-edit.ts';
import { nearestPresent } from '../../../yaml/edit/target.ts';
import type { TemplateOrigin } from '../template-origin.ts';
import type { TemplateNode } from '../template-tree.ts';
import { traceThroughHelpers } from './helper-trace.ts';

/** Whether the template shows that no value makes a change: it always prints the key that is to go, or never the one that is to come. */
export function isBeyondValues({ type, field }: FieldChange, origin: TemplateOrigin): boolean {
  const { present, rest } = nearestPresent(field);
  const { body, nodes, skipped } = traceThroughHelpers(origin, present.path);
  const node = nodes[present.path.length - skipped];
  // A value may switch to another arm, which prints other keys.
  const isConditional = nodes.some(
    ({ branches }) => branches.length > (nodes[0]?.branches.length ?? 0),
  );
  if (!node || isConditional) return false;
  if (type === 'remove') return node.type === 'entry' && skipped === 0;
  const [key] = rest;
  // An action that does not say how far it indents may print at any depth.
  const mayReachIn = ({ type: form, start }: TemplateNode) =>
    form === 'printed' && !/indent\b/.test(body.text.slice(start, endOfLine(body.text, start)));
  return (
    typeof key === 'string' &&
    node.value === '' &&
    node.children.every((child) => child.type === 'entry' && child.key !== key) &&
    !nodes.some(({ children }) => children.some(mayReachIn))
  );
}
