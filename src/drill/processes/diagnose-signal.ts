import { isInit } from '../../container/launchers/inits.ts';
import { isShell } from '../../container/program-names.ts';
import type { Diagnosis } from '../result.ts';
import type { SignalTrace } from './signal-trace.ts';

/** A launcher that keeps the signal to itself is to blame only if the server then had to be killed. */
export function isLaunchersFault({ fate }: SignalTrace, wasKilled: boolean): boolean {
  return fate === 'abandoned' || (fate === 'not-passed-on' && wasKilled);
}

/** Explains a stop that went wrong before the server had any part in it. */
export function diagnoseLauncher(trace: SignalTrace): Diagnosis {
  const { fate, signal, server, first, between = [], arrives } = trace;
  const launchers = [first, ...between];
  // An init passes the signal on and waits for its child, so the fault lies further in.
  const culprit = launchers.find((name) => !isInit(name)) ?? first;
  const place = culprit === first ? 'the first process' : `which ${first} runs`;
  const orExec = launchers.some((name) => isShell(name))
    ? ', or put `exec` before it in the script that starts it'
    : '';
  const lead =
    arrives === false
      ? `${signal} never arrived at ${server}: ${culprit}`
      : `On ${signal}, ${culprit}`;
  const fault =
    fate === 'abandoned'
      ? `exited without waiting for ${server}, which was killed with the container`
      : 'did not pass it on';
  return {
    message: `${lead}, ${place}, ${fault}. More grace cannot help.`,
    rule: 'signal-not-delivered',
    fix: `start ${server} itself in place of ${culprit}${orExec}. Only then can its own stop be judged`,
  };
}

export function diagnoseIgnored(
  { signal, server, isServerInit }: SignalTrace,
  remedy: string | undefined,
): Diagnosis {
  const why = isServerInit ? ' as PID 1, since it has no handler for it' : '';
  return {
    message: `The process, ${server}, ignores ${signal}${why}. More grace cannot help.`,
    rule: 'no-signal-handler',
    fix: withRemedy(`handle ${signal}: finish the work in hand, and exit`, remedy),
  };
}

export function withRemedy(advice: string, remedy: string | undefined): string {
  return remedy === undefined ? advice : `${advice}. ${remedy}`;
}
