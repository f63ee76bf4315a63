import { performance } from 'node:perf_hooks';
import { now, VITAL, type Vitals } from './vitals.ts';

export const BEAT_MS = 100;
/** The reported delay is the worst of this many beats, so that a scrape does not miss it. */
const BEATS_REMEMBERED = 100;

/** Records that the event loop is running, and its delay. It never keeps the process alive. */
export function startHeartbeat(vitals: Vitals, onBeat: () => void): void {
  const delays: number[] = [];
  let last = now();
  let windowStart = performance.eventLoopUtilization();
  let beats = 0;
  vitals[VITAL.progressAt] = last;
  setInterval(() => {
    const time = now();
    delays[beats++ % BEATS_REMEMBERED] = Math.max(0, time - last - BEAT_MS);
    vitals[VITAL.progressAt] = last = time;
    vitals[VITAL.loopDelayMs] = Math.max(...delays);
    if (beats % 10 === 0) {
      vitals[VITAL.loopUtilisation] = performance.eventLoopUtilization(windowStart).utilization;
      windowStart = performance.eventLoopUtilization();
    }
    onBeat();
  }, BEAT_MS).unref();
}
