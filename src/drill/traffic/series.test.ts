import { describe, expect, it } from 'vitest';
import { seriesOf } from './series.ts';

const good = (atSeconds: number, milliseconds = 5) =>
  ({ type: 'ok', atSeconds, milliseconds }) as const;

describe('seriesOf', () => {
  it('counts each request where it ended, and times only the good ones', () => {
    const replies = [
      good(0.01, 10),
      good(0.02, 30),
      good(0.03, 20),
      { type: 'shed', atSeconds: 0.09, milliseconds: 900 } as const,
      { type: 'lost', atSeconds: 0.3 } as const,
    ];
    expect(seriesOf(replies, 1)).toEqual({
      intervalSeconds: 0.1,
      intervals: [
        { atSeconds: 0, ok: 3, shed: 1, lost: 0, medianMs: 20, p99Ms: 30 },
        { atSeconds: 0.3, ok: 0, shed: 0, lost: 1 },
      ],
    });
  });

  it.each([3, 40, 600, 20_000])('stays short and drops no request over %i s', (seconds) => {
    const replies = Array.from({ length: 5000 }, (_, at) => good((at / 5001) * seconds));
    const { intervals } = seriesOf(replies, seconds);
    expect(intervals.length).toBeLessThanOrEqual(150);
    expect(intervals.reduce((total, { ok }) => total + ok, 0)).toBe(5000);
  });
});
