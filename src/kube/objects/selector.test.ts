import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fieldOf } from '../../../test/support/kube-object.ts';
import { LabelIndex } from './label-index.ts';
import { GENERATED, readLabels } from './labels.ts';
import { formatSelector, match, readSelector, selects } from './selector.ts';

const selectorOf = (yaml: string) => readSelector(fieldOf(yaml));
const labelsOf = (yaml: string) => readLabels(fieldOf(yaml));

it.each([
  ['In, values: [x, z]', '{a: z}', 'yes'],
  ['In, values: [x]', '{a: z}', 'no'],
  ['In, values: [""]', '{}', 'no'],
  ['In, values: [""]', '{a: null}', 'yes'],
  ['NotIn, values: [x]', '{}', 'yes'],
  ['NotIn, values: [x]', '{a: x}', 'no'],
  ['Exists', '{a: ""}', 'yes'],
  ['Exists', '{}', 'no'],
  ['DoesNotExist', '{}', 'yes'],
  ['DoesNotExist', '{a: ""}', 'no'],
  ['Gt, values: ["9"]', '{a: "10"}', 'yes'],
  ['Gt, values: ["9"]', '{a: "9"}', 'no'],
  ['Gt, values: ["9"]', '{a: "9.5"}', 'no'],
  ['Lt, values: ["9"]', '{a: "08"}', 'yes'],
  ['Lt, values: ["9"]', '{}', 'no'],
  ['In, values: [$X]', '{a: x}', 'maybe'],
  ['In, values: [$X]', '{a: $X}', 'yes'],
  ['In, values: [$X]', '{}', 'no'],
  ['NotIn, values: [x]', '{a: $X}', 'maybe'],
  ['In, values: $LIST', '{a: x}', 'maybe'],
  ['NotIn, values: $LIST', '{a: x}', 'maybe'],
  ['Equals, values: [x]', '{a: x}', 'maybe'],
])('a %s against %s: %s', (rest, labels, answer) => {
  expect(
    match(selectorOf(`matchExpressions: [{key: a, operator: ${rest}}]`), labelsOf(labels)),
  ).toBe(answer);
});

it.each([
  ['null', false],
  ['{}', true],
  ['{matchLabels: {}}', true],
  ['{matchLabels: {a: x}}', true],
  ['{matchLabels: {a: x, b: x}}', false],
  ['{matchLabels: {a: x}, matchExpressions: [{key: b, operator: Exists}]}', false],
  ['{a: x}', false],
  ['{matchLabels: $LABELS}', false],
])('%s is sure to select a=x: %s', (selector, answer) => {
  expect(selects(selectorOf(selector), labelsOf('{a: x}'))).toBe(answer);
});

it('does not take two generated values for the same', () => {
  expect(
    match([{ key: 'a', operator: 'In', values: [GENERATED] }], new Map([['a', GENERATED]])),
  ).toBe('maybe');
});

it('writes a selector as kubectl takes it', () => {
  const selector = selectorOf(`
    matchLabels: {a: x}
    matchExpressions:
      - {key: b, operator: NotIn, values: [x, z]}
      - {key: c, operator: Exists}
      - {key: d, operator: DoesNotExist}
      - {key: e, operator: Gt, values: ["1"]}`);
  expect(formatSelector(selector)).toBe('a=x,b notin (x,z),c,!d,e>1');
});

const key = fc.constantFrom('a', 'b', 'c', '$KEY');
const value = fc.constantFrom('1', '2', '', '$X', GENERATED);
const labelSets = fc.array(fc.tuple(key, value), { maxLength: 4 }).map((pairs) => new Map(pairs));
const selectors = fc.array(
  fc.record({
    key,
    operator: fc.constantFrom('In', 'In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Other'),
    values: fc.array(value, { maxLength: 3 }),
  }),
  { maxLength: 3 },
);

it('finds through the index exactly what trying everything finds, in order', () => {
  fc.assert(
    fc.property(fc.array(labelSets, { maxLength: 20, size: 'max' }), selectors, (all, selector) => {
      const index = new LabelIndex<number>();
      all.forEach((labels, at) => index.add(at, labels));
      const where = (...answers: string[]) =>
        [...all.keys()].filter((at) => answers.includes(match(selector, all[at])));
      expect(index.select(selector)).toEqual(where('yes'));
      expect(index.selectPossible(selector)).toEqual(where('yes', 'maybe'));
    }),
    { numRuns: 1000 },
  );
});

it('is certain only of what holds for any value of a placeholder', () => {
  fc.assert(
    fc.property(
      selectors,
      labelSets,
      fc.constantFrom('1', '2', 'x'),
      (selector, labels, filling) => {
        const fill = (text: string) => text.replace('$X', filling);
        const filled = match(
          selector.map((each) => ({ ...each, values: each.values.map(fill) })),
          new Map([...labels].map(([name, text]) => [name, fill(text)])),
        );
        expect(['maybe', filled]).toContain(match(selector, labels));
      },
    ),
    { numRuns: 1000 },
  );
});
