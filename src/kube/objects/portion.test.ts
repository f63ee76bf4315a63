import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatPortion, parsePortion, percent, resolvePortion } from './portion.ts';

it.each([0, 3, 2 ** 31 - 1, '0%', '25%', '200%'])('reads %j', (written) => {
  expect(formatPortion(parsePortion(written))).toBe(String(written));
});

it.each(['1', '1.5%', 1.5, -1, '-1%', '%', ' 5%', 2 ** 31, '$N', true, null])(
  'does not read %j',
  (written) => {
    expect(parsePortion(written)).toBeUndefined();
  },
);

it('rounds every percentage as whole-number arithmetic does', () => {
  fc.assert(
    fc.property(fc.nat(200), fc.nat(10_000), (amount, total) => {
      const product = BigInt(amount * total);
      expect(resolvePortion(percent(amount), total, 'down')).toBe(Number(product / 100n));
      expect(resolvePortion(percent(amount), total, 'up')).toBe(Number((product + 99n) / 100n));
    }),
    // Dividing first gives 7.000000000000001 and 28.999999999999996.
    {
      examples: [
        [7, 100],
        [29, 100],
      ],
    },
  );
});
