import { describe, expect, it } from 'vitest';
import { LONGEST_PAUSE_SECONDS, unevenPause } from './traffic.ts';

/** Every pair of draws on a grid, in place of chance. */
function pausesOf(meanSeconds: number) {
  const draws = Array.from({ length: 100 }, (_, at) => (at + 0.5) / 100);
  return draws.flatMap((first) =>
    draws.map((second) => {
      const pair = [second, first];
      return unevenPause(meanSeconds, () => pair.pop() ?? 0);
    }),
  );
}

describe('unevenPause', () => {
  it.each([0.02, 0.13, 0.5, 2, 16])('has a mean of %f s, so that the rate holds', (mean) => {
    const pauses = pausesOf(mean);
    expect(pauses.reduce((sum, each) => sum + each) / pauses.length).toBeCloseTo(mean, 3);
  });

  it.each([0.02, 0.13, 0.5])(
    'comes near the longest pause but not past it, at a mean of %f s',
    (mean) => {
      const longest = Math.max(...pausesOf(mean));
      expect(longest).toBeGreaterThan(0.9 * LONGEST_PAUSE_SECONDS);
      expect(longest).toBeLessThanOrEqual(LONGEST_PAUSE_SECONDS);
    },
  );
});
