import { childOf, Field } from '../base/field.ts';
import type { Report } from '../rules/rule.ts';

/**
 * Tells apart the faults that one rule can find in one object, by the field that is at fault.
 * Items of lists go by their names, and the field's value counts only if it is a name that the
 * finding quotes. So the answer outlasts moved lines, reordered lists and other numbers.
 */
export function faultOf({ marks, message }: Report): string {
  const field = marks.find(({ at }) => at instanceof Field)?.at;
  if (!(field instanceof Field)) return '';
  const { value } = field;
  const isQuotedName =
    typeof value === 'string' && /^[a-z]/i.test(value) && message.includes(value);
  return isQuotedName ? `${namedPathOf(field)}=${value}` : namedPathOf(field);
}

function namedPathOf({ parent, key, value }: Field): string {
  if (!parent || key === undefined) return '';
  const above = namedPathOf(parent);
  if (typeof key === 'string') return above === '' ? key : `${above}.${key}`;
  // An object of a List starts anew, so that its path does not depend on how it is wrapped.
  if (above === 'items') return '';
  const name = childOf(value, 'name') ?? childOf(value, 'key');
  return `${above}[${typeof name === 'string' ? name : ''}]`;
}
