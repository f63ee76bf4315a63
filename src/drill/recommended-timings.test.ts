import { describe, expect, it } from 'vitest';
import { recommendedTimings } from './recommended-timings.ts';
import type { Stop } from './rig/supervised-container.ts';

const pod = (stop: Omit<Stop, 'beganAt'>, refusedAt?: number) => ({
  containers: [{ stop: { beganAt: 10, ...stop } }],
  refusedAt,
});

describe('recommendedTimings', () => {
  it('asks no sleep of a server that outlasts the lag by itself', () => {
    expect(recommendedTimings([pod({ signalledAt: 10, exitedAt: 13.1 })], 1)).toEqual({
      preStopSeconds: 0,
      graceSeconds: 6,
    });
  });

  it('covers the part of the lag in which it refused', () => {
    expect(recommendedTimings([pod({ signalledAt: 10, exitedAt: 20 }, 13)], 5).preStopSeconds).toBe(
      3,
    );
  });

  it('counts an early exit that no request met', () => {
    expect(recommendedTimings([pod({ signalledAt: 10, exitedAt: 10.1 })], 1).preStopSeconds).toBe(
      2,
    );
  });

  it('shortens a sleep that is longer than the lag needs', () => {
    expect(recommendedTimings([pod({ signalledAt: 25, exitedAt: 25.1 })], 1).preStopSeconds).toBe(
      2,
    );
  });

  it('names no grace period if any pod had to be killed', () => {
    const pods = [
      pod({ signalledAt: 10, exitedAt: 12 }),
      pod({ signalledAt: 10, killedAt: 18, exitedAt: 18 }),
    ];
    expect(recommendedTimings(pods, 1)).toEqual({ preStopSeconds: 0 });
  });
});
