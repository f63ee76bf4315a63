export const PHASES = ['starting', 'serving', 'draining', 'cleaning-up'] as const;
export type Phase = (typeof PHASES)[number];

/** The index of each number in `Vitals`. */
export const VITAL = {
  phase: 0,
  /** When the event loop last ran a timer or took a request. */
  progressAt: 1,
  /** When a server was last seen to be listening. */
  listeningAt: 2,
  /** Checks that fail, or have not yet passed. */
  failingChecks: 3,
  inFlight: 4,
  queued: 5,
  /** The concurrency limit; 0 for none. */
  limit: 6,
  requests: 7,
  shed: 8,
  loopDelayMs: 9,
  loopUtilisation: 10,
  stallMs: 11,
} as const;

/** Shared memory that the main thread writes, and the sentinel can read even when that is busy. */
export type Vitals = Float64Array;

export function createVitals(): Vitals {
  return new Float64Array(
    new SharedArrayBuffer(Object.keys(VITAL).length * Float64Array.BYTES_PER_ELEMENT),
  );
}

export function readVital(vitals: ArrayLike<number>, name: keyof typeof VITAL): number {
  return vitals[VITAL[name]] ?? 0;
}

export function phaseOf(vitals: ArrayLike<number>): Phase {
  return PHASES[readVital(vitals, 'phase')] ?? 'starting';
}

/** Milliseconds on a clock that all threads and processes share, and that nobody can set. */
export function now(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1000 + nanoseconds / 1e6;
}
