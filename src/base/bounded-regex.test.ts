import { expect, it } from 'vitest';
import { withPattern } from './bounded-regex.ts';

it('gives nothing for a pattern that JavaScript does not take', () => {
  expect(withPattern('a++', '', (pattern) => pattern.test('a'))).toBeUndefined();
});

it('gives up on a pattern that backtracks for ever, and still works afterwards', () => {
  expect(
    withPattern('^(a+)+$', '', (pattern) => pattern.test(`${'a'.repeat(80)}!`)),
  ).toBeUndefined();
  expect(withPattern('^a', 'i', (pattern) => pattern.test('A'))).toEqual({ result: true });
});
