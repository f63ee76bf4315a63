import type { Reply } from '../log.ts';
import { CUT_STREAM } from '../protocols/call.ts';
import type { Attempt } from '../protocols/protocol.ts';
import type { LossCause } from '../result.ts';

/** What is known of the pod that a request went to. */
export interface PodContext {
  readonly pod?: string | undefined;
  /** A cause that explains any failure, such as the pod having been killed. */
  readonly cause?: LossCause | undefined;
  /** Whether a 503 or 429 is deliberate load shedding, rather than a sign of stopping. */
  readonly mayShed: boolean;
}

export function classify(attempt: Attempt<unknown>, { pod, cause, mayShed }: PodContext): Reply {
  const { milliseconds } = attempt;
  if ('error' in attempt)
    return {
      type: 'lost',
      pod,
      detail: attempt.error,
      isStream: attempt.isStream,
      cause: cause ?? causeOf(attempt),
    };
  // Notice excuses a server that breaks a stream off itself, and not one that waits to be killed.
  if (attempt.wasBrokenOff && cause === 'killed-at-deadline')
    return { type: 'lost', pod, detail: CUT_STREAM, isStream: true, cause };
  const { status, detail = `status ${status}` } = attempt;
  if (status >= 200 && status < 400) return { type: 'ok', milliseconds };
  if (mayShed && (status === 503 || status === 429)) return { type: 'shed', milliseconds };
  return {
    type: 'lost',
    pod,
    detail,
    cause: cause === 'restarted' || cause === 'sent-before-ready' ? cause : 'bad-status',
  };
}

function causeOf({
  route,
  timedOut,
  isReused,
  wasAnswering,
}: Extract<Attempt<unknown>, { error: string }>): LossCause {
  if (!route) return 'no-endpoint';
  if (timedOut) return 'timed-out';
  const wasNeverRead = !wasAnswering && route.connection.leftRequestUnread;
  if (!wasNeverRead) return 'cut-in-flight';
  return isReused ? 'reset-on-reuse' : 'refused-before-removal';
}
