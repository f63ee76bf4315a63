import type { Diagnosis } from './result.ts';
import type { SignalTrace } from './signal-trace.ts';

/** Explains a stop that went wrong before the server had any part in it. */
export function diagnoseLauncher({ fate, signal, server, first, arrives }: SignalTrace): Diagnosis {
  const lead =
    arrives === false ? `${signal} never arrived at ${server}: ${first}` : `On ${signal}, ${first}`;
  const fault =
    fate === 'abandoned'
      ? `exited without waiting for ${server}, which was killed with the container`
      : 'did not pass it on';
  return {
    message: `${lead}, the first process, ${fault}. More grace cannot help.`,
    rule: 'signal-not-delivered',
    fix: `start ${server} itself in place of ${first}, or put \`exec\` before it in the script that starts it. Only then can its own stop be judged`,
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
