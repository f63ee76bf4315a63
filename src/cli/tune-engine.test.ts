import fc from 'fast-check';
import { expect, test } from 'vitest';
import { flatMap } from './tune-engine.ts';

test('flatMap agrees with the method that it replaces, also on holes and nested lists', () => {
  const item = fc.constantFrom<unknown>(undefined, null, 0, 'text', [[1]]);
  const list = fc.sparseArray(fc.oneof(item, fc.sparseArray(item, { maxLength: 4 })), {
    maxLength: 8,
  });
  const map = (each: unknown, index: number, all: readonly unknown[]) =>
    index === 2 ? all.length : each;
  fc.assert(
    fc.property(list, (items) => {
      expect(flatMap(items, map)).toStrictEqual(items.flatMap(map));
    }),
    { seed: 1 },
  );
});
