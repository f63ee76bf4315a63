import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { rememberedBriefly } from './collections.ts';

it('never answers for one word with the answer for another', () => {
  const reversed = (word) => word.split('').toReversed().join('');
  const remembering = rememberedBriefly(reversed);
  // Words made of two letters often share their first, middle and last one, and so their slot.
  const words = fc.array(fc.string({ unit: fc.constantFrom('a', 'é'), maxLength: 6 }));
  fc.assert(fc.property(words, (all) => all.every((word) => remembering(word) === reversed(word))));
});

it('works out a repeated word once', () => {
  const workOut = vi.fn(() => undefined);
  ['name', 'kind', 'name', 'kind'].forEach(rememberedBriefly(workOut));
  expect(workOut).toHaveBeenCalledTimes(2);
});
