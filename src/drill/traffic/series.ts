import { groupBy } from '../../base/collections.ts';
import type { Requests, TrafficSeries } from '../result.ts';
import { roundToTenth } from '../rounding.ts';

type TimedReply = { readonly atSeconds: number } & (
  { readonly type: 'ok' | 'shed'; readonly milliseconds: number } | { readonly type: 'lost' }
);

const MOST_INTERVALS = 150;
const ROUND_INTERVALS_MS = [100, 200, 500, 1000, 2000, 5000, 10_000];

/** Sums up replies by interval, so that the size is bounded however long or busy the drill is. */
export function seriesOf(replies: readonly TimedReply[], seconds: number): TrafficSeries {
  const leastMs = (seconds * 1000) / MOST_INTERVALS;
  const intervalMs =
    ROUND_INTERVALS_MS.find((each) => each >= leastMs) ?? Math.ceil(leastMs / 10_000) * 10_000;
  const byInterval = groupBy(replies, ({ atSeconds }) =>
    Math.floor(Math.round(atSeconds * 1000) / intervalMs),
  );
  return {
    intervalSeconds: intervalMs / 1000,
    intervals: [...byInterval].map(([index, ended]) => ({
      atSeconds: (index * intervalMs) / 1000,
      ...countsOf(ended),
      ...latencyOf(ended),
    })),
  };
}

/** Returns nearest-rank percentiles of the good replies, or `undefined` if there are none. */
export function latencyOf(
  replies: readonly TimedReply[],
): { medianMs: number; p99Ms: number } | undefined {
  const times = replies
    .flatMap((reply) => (reply.type === 'ok' ? reply.milliseconds : []))
    .toSorted((a, b) => a - b);
  const percentile = (share: number) =>
    roundToTenth(times[Math.ceil(share * times.length) - 1] ?? 0);
  return times.length > 0 ? { medianMs: percentile(0.5), p99Ms: percentile(0.99) } : undefined;
}

export function countsOf(replies: readonly TimedReply[]): Omit<Requests, 'sent'> {
  const counts = { ok: 0, shed: 0, lost: 0 };
  for (const { type } of replies) counts[type]++;
  return counts;
}
