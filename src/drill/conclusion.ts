import { InputError } from '../base/problem.ts';
import { redactAddress } from '../base/redaction/addresses.ts';
import { count } from '../base/words.ts';
import type { Log } from './log.ts';
import type { RequestSpec } from './protocols/protocol.ts';
import type { DrillResult } from './result.ts';
import { classify } from './traffic/classify.ts';
import { seriesOf } from './traffic/series.ts';
import type { Trial } from './traffic/trial.ts';

const NOT_FOUND = 404;

/** The part of a result that the drill concludes. The rest comes from its log. */
export interface Conclusion extends Pick<
  DrillResult,
  | 'outcome'
  | 'summary'
  | 'diagnoses'
  | 'protocol'
  | 'front'
  | 'enough'
  | 'peak'
  | 'restart'
  | 'worker'
> {
  /** Whether the service failed before anything was done to it. */
  readonly provesNothing?: boolean;
}

export function resultOf(
  drill: DrillResult['drill'],
  { outcome, summary, provesNothing: _internal, ...rest }: Conclusion,
  log: Log,
): DrillResult {
  const { seconds, requests, restarts, events, losses, silentCloses, timeline, notes } = log;
  return {
    version: 1,
    drill,
    outcome,
    summary,
    seconds,
    requests,
    restarts,
    events: [...events],
    losses,
    silentCloses,
    ...rest,
    timeline,
    traffic: seriesOf(log.replies, seconds),
    notes: [...notes],
  };
}

/**
 * Fails the drill early if its trial has failed: a service that fails at rest proves nothing about a
 * rollout or peak.
 * @throws InputError If the service has nothing at that path, which is no fault of the service.
 */
export function conclusionOfFailedTrial(
  { protocol, attempt }: Trial,
  request: RequestSpec,
  log: Log,
): Conclusion | undefined {
  const reply = classify(attempt, { mayShed: false });
  if (reply.type !== 'lost') return undefined;
  const asked = protocol.describe({
    ...request,
    path: request.path && redactAddress(request.path),
  });
  const message = `${asked} gave ${reply.detail} with nothing else going on.`;
  const isRefused = protocol.name === 'websocket' && 'status' in attempt && attempt.status < 500;
  if (isRefused || ('status' in attempt && attempt.status === NOT_FOUND))
    throw new InputError(`${message} Name a path that it serves, with --path.`);
  log.add(reply);
  return {
    outcome: 'fails',
    summary: 'No request succeeded, so nothing was proved.',
    diagnoses: [
      {
        message,
        fix: 'choose a request that succeeds, with --protocol, --path, --method, --header and --body',
      },
    ],
    protocol: protocol.name,
    provesNothing: true,
  };
}

export function requestsLost({ requests: { sent, lost } }: Log): string {
  return `${lost === 0 ? 'none' : lost} of ${count(sent, 'request')}`;
}
