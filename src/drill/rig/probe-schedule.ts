import { DEFAULT_TIMING, type Probe } from '../../kube/pods/probe.ts';
import { pause } from '../waiting.ts';

export interface Schedule {
  /** When the container started, on the clock of `performance.now`. */
  readonly startedAt: number;
  /** While this is true, probes run as often as possible instead of waiting for their periods. */
  isSettingUp?(): boolean;
  readonly signal: AbortSignal;
}

/** Repeats a probe serially, like the kubelet, and yields each result that meets its threshold. */
export async function* probeResults(
  probe: Probe,
  runProbe: () => Promise<boolean>,
  schedule: Schedule,
): AsyncGenerator<boolean> {
  const { initialDelaySeconds, periodSeconds, failureThreshold } = probe.timing ?? DEFAULT_TIMING;
  const successThreshold = probe.field.get('successThreshold').count() || 1;
  const { startedAt, signal } = schedule;
  const run = { result: false, length: 0 };
  if (!schedule.isSettingUp?.())
    await pause(Math.max(0, initialDelaySeconds - (performance.now() - startedAt) / 1000), signal);
  while (!signal.aborted) {
    const tick = pause(schedule.isSettingUp?.() ? 0.1 : periodSeconds, signal);
    const result = await runProbe();
    Object.assign(run, { result, length: result === run.result ? run.length + 1 : 1 });
    if (!signal.aborted && run.length >= (result ? successThreshold : failureThreshold))
      yield result;
    await tick;
  }
}
