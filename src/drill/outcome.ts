import { lineWithoutCredentials } from '../base/credentials.ts';
import { count } from '../base/words.ts';
import type { Log, Reply } from './log.ts';
import type { Diagnosis, DrillResult } from './result.ts';
import type { RequestPlan } from './traffic/client.ts';

/** What a drill has to say, beside what its log has. */
export type Verdict = Pick<
  DrillResult,
  'outcome' | 'summary' | 'diagnoses' | 'enough' | 'peak' | 'restart'
>;

export function resultOf(
  drill: DrillResult['drill'],
  { outcome, summary, ...rest }: Verdict,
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
    traffic: log.traffic,
    notes: [...notes],
  };
}

/** A service that gives no good reply even at rest can show nothing about its rollout or its peak. */
export function noGoodReply(reply: Reply, { method, path }: RequestPlan, log: Log): Verdict {
  log.add(reply);
  const detail = reply.type === 'lost' ? reply.detail : 'status 503 or 429';
  const diagnosis: Diagnosis = {
    message: `${method} ${lineWithoutCredentials(path)} gave ${detail} with nothing else going on.`,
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
