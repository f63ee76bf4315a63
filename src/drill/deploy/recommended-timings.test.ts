import { describe, expect, it } from 'vitest';
import { recommendedTimings } from './recommended-timings.ts';

const pod = (stop, more = {}) => ({
  containers: [{ stop: { beganAt: 10, ...stop } }],
  lastRequests: [],
  ...more,
});
const timingsOf = (pods, conditions = {}) =>
  recommendedTimings(pods, { lagSeconds: 1, longestRequestSeconds: 0.02, ...conditions });

describe('recommendedTimings', () => {
  it('asks no sleep of a server that outlasts the lag by itself', () => {
    expect(timingsOf([pod({ signalledAt: 10, exitedAt: 13.1 })])).toEqual({
      preStopSeconds: 0,
      graceSeconds: 6,
    });
  });

  it('covers the part of the lag in which it refused', () => {
    const refusing = pod({ signalledAt: 10, exitedAt: 20 }, { refusedAt: 13 });
    expect(timingsOf([refusing], { lagSeconds: 5 }).preStopSeconds).toBe(3);
  });

  it('counts an early exit that no request met', () => {
    expect(timingsOf([pod({ signalledAt: 10, exitedAt: 10.1 })]).preStopSeconds).toBe(2);
  });

  it('shortens a sleep that is longer than the lag needs', () => {
    expect(timingsOf([pod({ signalledAt: 25, exitedAt: 25.1 })]).preStopSeconds).toBe(2);
  });

  it('covers the longest request, although the sleep hid most of it', () => {
    const lastRequests = [{ beganAt: 10, endedAt: 18 }];
    const stopped = pod({ signalledAt: 15, exitedAt: 18 }, { lastRequests });
    expect(timingsOf([stopped], { longestRequestSeconds: 8 })).toEqual({
      preStopSeconds: 2,
      graceSeconds: 12,
    });
  });

  it('keeps the sleep that outlasts the requests of a server which exits at once', () => {
    const conditions = { longestRequestSeconds: 8, leavesPodAlone: true };
    const { preStopSeconds } = timingsOf([pod({ signalledAt: 25, exitedAt: 25 })], conditions);
    expect(preStopSeconds).toBe(10);
  });

  it('names a grace period for a pod that was killed only if it was finishing requests', () => {
    const pods = [
      pod({ signalledAt: 10, exitedAt: 12 }),
      pod({ signalledAt: 10, killedAt: 18, exitedAt: 18 }),
    ];
    expect(timingsOf(pods)).toEqual({ preStopSeconds: 0 });
    expect(timingsOf(pods, { wasKilledAtWork: true, longestRequestSeconds: 9 })).toEqual({
      preStopSeconds: 0,
      graceSeconds: 13,
    });
  });
});
