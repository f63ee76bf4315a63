import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sharingParts } from './shared-parts.ts';

it('shares what two pods have in common', () => {
  const podNamed = (name) => ({ metadata: { name }, spec: { containers: [{ image: 'web' }] } });
  const earlier = podNamed('a');
  const pod = sharingParts(podNamed('b'), earlier);
  expect(pod).toEqual(podNamed('b'));
  expect(pod.spec).toBe(earlier.spec);
});

it('changes neither value', () => {
  // Few keys and leaves make near misses likely.
  const key = fc.constantFrom('a', 'b', '__proto__', 'constructor');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, ''),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 2 }),
    ),
  }));
  const text = value.map((each) => JSON.stringify(each));
  fc.assert(
    fc.property(text, text, (now, before) => {
      const earlier = JSON.parse(before);
      expect(sharingParts(JSON.parse(now), earlier)).toEqual(JSON.parse(now));
      expect(JSON.stringify(earlier)).toBe(before);
    }),
    { numRuns: 2000 },
  );
});
