import { describe, expect, it } from 'vitest';
import { secondsOfDuration, totalSecondsIn } from './duration.ts';

describe('a duration', () => {
  it.each([
    ['500ms', 0.5],
    ['1m30s', 90],
    ['.5m', 30],
    ['1d2h', 93_600],
    ['10', 10],
  ])('adds up %s', (text, seconds) => expect(totalSecondsIn(text)).toBe(seconds));

  it('gives the bare unit only to a number that has none', () => {
    expect(['2000', '2s'].map((text) => totalSecondsIn(text, 'ms'))).toEqual([2, 2]);
  });

  it("has no days and no bare number in Go's form", () => {
    expect(['1.5h', '1d', '10'].map(secondsOfDuration)).toEqual([5400, undefined, undefined]);
  });
});
