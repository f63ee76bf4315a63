import { redactAddress } from '../base/redaction/addresses.ts';
import { count } from '../base/words.ts';
import type { Log, Reply } from './log.ts';
import type { Diagnosis, DrillResult } from './result.ts';
import { seriesOf } from './series.ts';
import type { RequestSpec } from './traffic/client.ts';

/** The part of a result that the drill concludes. The rest comes from its log. */
export type Conclusion = Pick<
  DrillResult,
  'outcome' | 'summary' | 'diagnoses' | 'enough' | 'peak' | 'restart'
>;

export function resultOf(
  drill: DrillResult['drill'],
  { outcome, summary, ...rest }: Conclusion,
  log: Log,
): DrillResult {
  const { now: seconds, requests, restarts, events, losses, silentCloses, timeline, notes } = log;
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
    traffic: seriesOf(log.replies, log.now),
    notes: [...notes],
  };
}

/** Fails the drill early: a service that fails at rest proves nothing about a rollout or peak. */
export function noGoodReply(reply: Reply, { method, path }: RequestSpec, log: Log): Conclusion {
  log.add(reply);
  const detail = reply.type === 'lost' ? reply.detail : 'status 503 or 429';
  const diagnosis: Diagnosis = {
    message: `${method} ${redactAddress(path)} gave ${detail} with nothing else going on.`,
    fix: 'choose a request that succeeds, with --path, --method, --header and --body',
  };
  return {
    outcome: 'fails',
    summary: 'No request succeeded, so nothing was proved.',
    diagnoses: [diagnosis],
  };
}

export function requestsLost({ requests: { sent, lost } }: Log): string {
  return `${lost === 0 ? 'none' : lost} of ${count(sent, 'request')}`;
}
