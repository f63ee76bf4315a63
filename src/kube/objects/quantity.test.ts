import fc from 'fast-check';
import { expect, it } from 'vitest';
import { QUANTITIES } from '../../../test/support/api-cases.ts';
import { formatQuantity, parseQuantity } from './quantity.ts';

it.each<[unknown, bigint]>([
  ...QUANTITIES,
  [0.1, 100n],
  [1e-7, 1n],
  [null, 0n],
  ['-1.5', -1500n],
  ['1e-999999999', 1n],
  ['0e999999999', 0n],
])('reads %j as %s thousandths', (written, amount) => {
  expect(parseQuantity(written)).toBe(amount);
});

it.each([
  '1K',
  '1ki',
  '1gi',
  '1KiB',
  '1MB',
  '1 Gi',
  '1e3m',
  '1e1.5',
  '',
  '${CPU}',
  true,
  undefined,
])('does not read %j', (written) => expect(parseQuantity(written)).toBeUndefined());

it.each([
  ['1.5', 'cpu', '1500m'],
  ['2000', 'cpu', '2000'],
  ['0.5Gi', 'memory', '512Mi'],
  ['1000M', 'requests.storage', '1G'],
  ['2000', 'memory', '2k'],
  ['0', 'memory', '0'],
])('writes %s of %s as %s', (written, resource, shown) => {
  expect(formatQuantity(parseQuantity(written), resource)).toBe(shown);
});

it('reads back exactly what it writes', () => {
  const unit = fc.constantFrom(1n, 1000n, 10n ** 9n, 1000n * 2n ** 20n);
  fc.assert(
    fc.property(
      fc.bigInt(0n, 2n ** 42n),
      unit,
      fc.constantFrom('cpu', 'memory'),
      (count, size, resource) => {
        expect(parseQuantity(formatQuantity(count * size, resource))).toBe(count * size);
      },
    ),
  );
});

it('rounds up, by less than a thousandth', () => {
  fc.assert(
    fc.property(fc.bigInt(0n, 10n ** 24n), (billionths) => {
      const excess = parseQuantity(`${billionths}n`) * 10n ** 6n - billionths;
      expect(excess).toBeGreaterThanOrEqual(0n);
      expect(excess).toBeLessThan(10n ** 6n);
    }),
  );
});
