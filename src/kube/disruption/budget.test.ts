import fc from 'fast-check';
import { expect, it } from 'vitest';
import { kubeObject } from '../../../test/support/kube-object.ts';
import { selects } from '../objects/selector.ts';
import { budgetStatus, needsScale, readBudget } from './budget.ts';

const budgetOf = (fields: string, version = 'v1') =>
  readBudget(
    kubeObject(`apiVersion: policy/${version}\nkind: PodDisruptionBudget\nspec: {${fields}}`),
  );

it.each([
  // Limit; pods covered, healthy, and their controllers' scale; expected, desired, allowed.
  ['minAvailable: 2', [3, 3, 3], [3, 2, 1]],
  ['minAvailable: 2', [4, 2, 0], [4, 2, 0]],
  ['minAvailable: 0', [1, 1, 0], [1, 0, 1]],
  ['minAvailable: 80%', [4, 4, 4], [4, 4, 0]],
  ['minAvailable: 80%', [5, 5, 5], [5, 4, 1]],
  ['minAvailable: 50%', [1, 1, 4], [4, 2, 0]],
  ['maxUnavailable: 1%', [1, 1, 1], [1, 0, 1]],
  ['maxUnavailable: 0%', [3, 3, 3], [3, 3, 0]],
  ['maxUnavailable: 1', [3, 2, 3], [3, 2, 0]],
  ['maxUnavailable: 5', [3, 3, 3], [3, 0, 3]],
  // Bare pods add nothing to the scale, and still count as healthy.
  ['maxUnavailable: 1', [5, 5, 3], [3, 2, 3]],
  ['maxUnavailable: 1', [2, 2, 0], [0, 0, 0]],
  ['', [3, 3, 3], [0, 0, 0]],
])(
  '{%s} over %j gives %j',
  (limit, [total, healthy, scale], [expectedPods, desiredHealthy, disruptionsAllowed]) => {
    expect(budgetStatus(budgetOf(limit).limit, { total, healthy, scale })).toEqual({
      expectedPods,
      desiredHealthy,
      disruptionsAllowed,
      currentHealthy: healthy,
    });
  },
);

it('never allows less for maxUnavailable than for the opposite minAvailable, nor over one more', () => {
  fc.assert(
    fc.property(fc.nat(100), fc.nat(50), (share, scale) => {
      const allowed = (limit: string) =>
        budgetStatus(budgetOf(limit).limit, { total: scale, healthy: scale, scale })
          .disruptionsAllowed;
      const more = allowed(`maxUnavailable: ${share}%`) - allowed(`minAvailable: ${100 - share}%`);
      expect(more).toBe((share * scale) % 100 === 0 ? 0 : 1);
    }),
  );
});

it.each([
  ['minAvailable: 1', false],
  ['minAvailable: 1%', true],
  ['maxUnavailable: 1', true],
  ['', false],
])("{%s} asks for the owners' scale: %s", (limit, answer) => {
  expect(needsScale(budgetOf(limit).limit)).toBe(answer);
});

it.each([
  'minAvailable: 1, maxUnavailable: 1',
  'minAvailable: 101%',
  'minAvailable: "1"',
  'minAvailable: $N',
])('does not know the limit of {%s}', (limit) => expect(budgetOf(limit).limit).toBeUndefined());

it.each([
  ['{}', 'v1', true],
  ['{}', 'v1beta1', false],
  ['null', 'v1', false],
  ['null', 'v1beta1', false],
])('selector %s in policy/%s covers every pod: %s', (selector, version, answer) => {
  expect(selects(budgetOf(`selector: ${selector}`, version).selector, new Map())).toBe(answer);
});
