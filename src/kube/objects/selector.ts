import { type Field, isMapping } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { GENERATED, type Labels, labelText } from './labels.ts';

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** Requirements that must all hold. An empty list selects everything. */
export type Selector = readonly Requirement[];

/** A match is "maybe" if it depends on a placeholder, a generated value or an invalid selector. */
export type Match = 'yes' | 'no' | 'maybe';

const UNREADABLE: Requirement = { key: GENERATED, operator: 'Unreadable', values: [] };

/** Reads a LabelSelector. An absent one is `undefined`, and selects nothing. */
export function readSelector(field: Field): Selector | undefined {
  if (!field.isSet) return undefined;
  // Labels written without matchLabels must not read as the empty selector, which selects all.
  const isWellFormed =
    isMapping(field.value) &&
    Object.keys(field.value).every((key) => key === 'matchLabels' || key === 'matchExpressions');
  if (!isWellFormed) return [UNREADABLE];
  const labels = readLabelSelector(field.get('matchLabels'));
  const expressions = field.get('matchExpressions');
  return expressions.isSet ? labels.concat(readExpressions(expressions)) : labels;
}

/** Reads the plain `key: value` form of Services and nodeSelector. */
export function readLabelSelector({ value, isSet }: Field): Selector {
  if (!isMapping(value)) return isSet ? [UNREADABLE] : [];
  return Object.keys(value).map((key) => ({
    key,
    operator: 'In',
    values: [labelText(value[key])],
  }));
}

export function readExpressions(field: Field): Selector {
  if (field.isSet && !Array.isArray(field.value)) return [UNREADABLE];
  return field.items().map((expression) => {
    const key = expression.get('key').text() ?? GENERATED;
    const operator = expression.get('operator').text() ?? '';
    const values = expression
      .get('values')
      .items()
      .map(({ value }) => labelText(value));
    // Values that are needed and are not a list, such as a placeholder, could be anything.
    const isUnknown = values.length === 0 && operator !== 'Exists' && operator !== 'DoesNotExist';
    return { key, operator, values: isUnknown ? [GENERATED] : values };
  });
}

export function match(selector: Selector, labels: Labels): Match {
  let result: Match = 'yes';
  for (const requirement of selector) {
    const met = meets(requirement, labels);
    if (met === 'no') return 'no';
    if (met === 'maybe') result = 'maybe';
  }
  return result;
}

export function selects(selector: Selector | undefined, labels: Labels): boolean {
  return selector !== undefined && match(selector, labels) === 'yes';
}

export function meets({ key, operator, values }: Requirement, labels: Labels): Match {
  const value = labels.get(key);
  if (value === undefined && isPlaceholder(key)) return 'maybe';
  switch (operator) {
    case 'In':
      return isAmong(value, values);
    case 'NotIn':
      return OPPOSITE[isAmong(value, values)];
    case 'Exists':
      return value === undefined ? 'no' : 'yes';
    case 'DoesNotExist':
      return value === undefined ? 'yes' : 'no';
    case 'Gt':
      return exceeds(value, values[0]);
    case 'Lt':
      return exceeds(values[0], value);
    default:
      return 'maybe';
  }
}

const OPPOSITE = { yes: 'no', no: 'yes', maybe: 'maybe' } as const;

function isAmong(value: string | undefined, values: readonly string[]): Match {
  if (value === undefined) return 'no';
  // The same placeholder twice is the same value, but two generated values are not.
  if (value !== GENERATED && values.includes(value)) return 'yes';
  return isPlaceholder(value) || values.some(isPlaceholder) ? 'maybe' : 'no';
}

function exceeds(larger: string | undefined, smaller: string | undefined): Match {
  if (larger === undefined || smaller === undefined) return 'no';
  if (isPlaceholder(larger) || isPlaceholder(smaller)) return 'maybe';
  const areIntegers = /^[-+]?\d+$/.test(larger) && /^[-+]?\d+$/.test(smaller);
  return areIntegers && BigInt(larger) > BigInt(smaller) ? 'yes' : 'no';
}

/** Formats a selector as `kubectl get -l` takes it. */
export function formatSelector(selector: Selector): string {
  return selector.map(formatRequirement).join(',');
}

function formatRequirement({ key, operator, values }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  if (operator === 'In' && values.length === 1) return `${key}=${values.join()}`;
  if (operator === 'Gt') return `${key}>${values.join()}`;
  if (operator === 'Lt') return `${key}<${values.join()}`;
  return `${key} ${operator.toLowerCase()} (${values.join()})`;
}

const PRESENCE = /^(!?)\s*([\w./-]+)$/;
const EQUALITY = /^([\w./-]+)\s*(!=|==?)\s*([\w.-]*)$/;
const MEMBERSHIP = /^([\w./-]+)\s+(in|notin)\s*\(([^()]*)\)$/;
const COMMA_OUTSIDE_BRACKETS = /,(?![^(]*\))/;

/** Parses the syntax of `kubectl get -l`. Returns undefined if the text is not a selector. */
export function parseSelector(text: string): Selector | undefined {
  const parts = text.split(COMMA_OUTSIDE_BRACKETS).map((part) => parseRequirement(part.trim()));
  return parts.every((part) => part !== undefined) ? parts : undefined;
}

function parseRequirement(text: string): Requirement | undefined {
  const [, negation, label] = PRESENCE.exec(text) ?? [];
  if (label) return { key: label, operator: negation ? 'DoesNotExist' : 'Exists', values: [] };
  const [, key, sign, values = ''] = EQUALITY.exec(text) ?? MEMBERSHIP.exec(text) ?? [];
  if (!key) return undefined;
  const operator = sign === '!=' || sign === 'notin' ? 'NotIn' : 'In';
  return { key, operator, values: values.split(',').map((value) => value.trim()) };
}
