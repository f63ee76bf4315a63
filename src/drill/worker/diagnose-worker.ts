import { count } from '../../base/words.ts';
import {
  diagnoseIgnored,
  diagnoseLauncher,
  isLaunchersFault,
} from '../processes/diagnose-signal.ts';
import type { SignalTrace } from '../processes/signal-trace.ts';
import { lastLinesOf } from '../redaction/output.ts';
import type { Diagnosis, WorkerFigures } from '../result.ts';

export function describeStop(
  { gotSignal, stopSeconds, ending }: WorkerFigures,
  signal: string | undefined,
  graceSeconds: number,
): string {
  const start =
    gotSignal === undefined ? 'was told to stop' : `${gotSignal ? 'got' : 'never got'} ${signal}`;
  return ending === 'SIGKILL'
    ? `${start}, and had to be killed when its ${graceSeconds} s of grace were over`
    : `${start}, and ended with ${ending} after ${stopSeconds} s`;
}

/** What a worker's output showed of its jobs while it stopped. */
interface Work {
  /** The first line of each job that never ended. */
  readonly cut: readonly string[];
  readonly tookNewJobs: boolean;
}

export function diagnoseWorker(
  { ending }: WorkerFigures,
  trace: SignalTrace | undefined,
  { cut, tookNewJobs }: Work,
  output: string,
): Diagnosis | undefined {
  const wasKilled = ending === 'SIGKILL';
  const finish = 'on the signal, stop taking jobs, wait for those in hand, and then exit';
  if (trace && isLaunchersFault(trace, wasKilled)) return diagnoseLauncher(trace);
  const ignores = trace?.fate === 'ignored' || (trace?.fate === 'handler-gone' && tookNewJobs);
  if (wasKilled && ignores) return diagnoseIgnored(trace, undefined);
  if (wasKilled && trace?.fate === 'handler-gone')
    return {
      message: `It went on until it was killed. After the first ${trace.signal} it had no handler: either it never had one, and ignores the signal as PID 1, or its stop takes longer than the grace period.`,
      rule: 'no-signal-handler',
      fix: finish,
    };
  if (wasKilled && tookNewJobs)
    return {
      message: 'It went on taking new jobs after the signal, until it was killed.',
      rule: 'shutdown-deadline',
      fix: finish,
    };
  if (wasKilled)
    return {
      message: 'It had not finished stopping when its grace period ended.',
      rule: 'shutdown-deadline',
      fix: `${finish}; raise terminationGracePeriodSeconds above its longest job`,
    };
  if (cut.length > 0)
    return {
      message: `It exited too soon, in the middle of ${count(cut.length, 'job')}: its output has the start, and no end.`,
      output: lastLinesOf(cut.join('\n')),
      rule: 'abrupt-shutdown',
      fix: finish,
    };
  if (trace?.fate === 'fatal' || ending.startsWith('SIG'))
    return {
      message: 'It died of the signal, whatever it was doing.',
      rule: 'no-signal-handler',
      fix: finish,
    };
  if (CLEAN_ENDING.test(ending)) return undefined;
  return {
    message: `It failed while it stopped, with ${ending}.`,
    output: lastLinesOf(output),
    rule: 'abrupt-shutdown',
    fix: finish,
  };
}

/** A shell and the JVM exit with 128 plus the signal's number after a clean stop too. */
export const CLEAN_ENDING = /^code (0|130|131|143)$/;
