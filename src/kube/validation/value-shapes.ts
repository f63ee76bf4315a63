// The shapes of values that many kinds share.

import { labelKeyFault, labelValueFault } from '../objects/labels.ts';
import { LARGEST_INT32, parsePortion } from '../objects/portion.ts';
import { parseQuantity } from '../objects/quantity.ts';
import {
  fault,
  integer,
  itemsOf,
  listOf,
  mapOf,
  oneOf,
  record,
  type Shape,
  text,
  VALID,
} from './shape.ts';

export const count = integer(0, LARGEST_INT32);
export const positive = integer(1, LARGEST_INT32);
export const labels = mapOf(text(labelValueFault), labelKeyFault);
export const metadata = record({
  name: text(),
  namespace: text(),
  labels,
  annotations: mapOf(text()),
});

function quantity(mayBeNegative: boolean): Shape {
  return (value) => {
    const parsed = parseQuantity(value);
    if (parsed === undefined) return fault('it is not a quantity such as 500m, 2, 512Mi or 1G');
    return parsed < 0n && !mayBeNegative ? fault('it must not be negative') : VALID;
  };
}
export const amount = quantity(false);
export const quantities = mapOf(amount);
export const signedQuantities = mapOf(quantity(true));

export function portion(maxPercent: number): Shape {
  return (value) => {
    const parsed = parsePortion(value);
    if (!parsed)
      return fault('it must be a whole number without quotes, or a whole percentage such as "25%"');
    return parsed.isPercent && parsed.amount > maxPercent
      ? fault('it must not be above 100%')
      : VALID;
  };
}

export const protocol = oneOf('TCP', 'UDP', 'SCTP');
export const portNumber = integer(1, 65_535);
export const portName = text((name) => {
  if (name.length > 15) return 'the name of a port may have at most 15 characters';
  if (/^\d+$/.test(name)) return 'in quotes it is the name of a port, and a name needs a letter';
  return name === '' || (/^[a-z\d]+(-[a-z\d]+)*$/.test(name) && /[a-z]/.test(name))
    ? undefined
    : 'the name of a port needs a lower-case letter, and may also hold digits and single inner hyphens';
});
export const portOrName: Shape = (value) =>
  (typeof value === 'string' ? portName : portNumber)(value);

export function expressions(value: Shape, ...comparisons: readonly string[]): Shape {
  const fields = {
    key: text(labelKeyFault),
    operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', ...comparisons),
    values: listOf(value),
  };
  return listOf(
    record(fields, ({ key, operator, values }) => {
      if (!key) return fault('it needs a key');
      if (!operator) return fault('it needs an operator');
      if (typeof values === 'string') return VALID;
      const { length } = itemsOf(values);
      if ((operator === 'In' || operator === 'NotIn') && length === 0)
        return fault(`${operator} needs values`, 'operator');
      if ((operator === 'Exists' || operator === 'DoesNotExist') && length > 0)
        return fault(`${operator} takes no values`, 'operator');
      if ((operator === 'Gt' || operator === 'Lt') && length !== 1)
        return fault(`${operator} takes exactly one value`, 'operator');
      return VALID;
    }),
  );
}

export const selector = record(
  { matchLabels: labels, matchExpressions: expressions(text(labelValueFault)) },
  (value) => {
    const stray = Object.keys(value).find(
      (key) => key !== 'matchLabels' && key !== 'matchExpressions',
    );
    return stray === undefined
      ? VALID
      : fault('labels in this selector belong under matchLabels', stray);
  },
);
