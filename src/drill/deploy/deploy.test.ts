import { describe, expect, it } from 'vitest';
import { Log, type Reply } from '../log.ts';
import { conclusionOfRollout } from './deploy.ts';

const OK: Reply = { type: 'ok', milliseconds: 1 };
const SHED: Reply = { type: 'shed', milliseconds: 1 };
const LOST: Reply = { type: 'lost', cause: 'cut-in-flight', detail: 'ECONNRESET' };

function verdictOf(replies: Reply[], counts: Partial<Pick<Log, 'silentCloses' | 'restarts'>> = {}) {
  const log = Object.assign(new Log(), counts);
  for (const reply of replies) log.add(reply);
  return conclusionOfRollout('Deployment web', log);
}

describe('conclusionOfRollout', () => {
  it('survives when every reply was good', () => {
    expect(verdictOf([OK, OK])).toEqual({
      outcome: 'survives',
      summary: 'Deployment web lost none of 2 requests in a rollout.',
    });
  });

  it('fails on one loss, one restart, or no good reply', () => {
    const verdicts = [
      verdictOf([OK, LOST]),
      verdictOf([OK], { restarts: 1 }),
      verdictOf([]),
      verdictOf([SHED]),
    ];
    for (const { outcome } of verdicts) expect(outcome).toBe('fails');
  });

  it('fails on a close without notice that caught no request', () => {
    const { outcome, summary } = verdictOf([OK], { silentCloses: 1 });
    expect(outcome).toBe('fails');
    expect(summary).toContain('only by luck');
  });

  it('fails when a pod had to be killed, although nothing was lost', () => {
    const log = new Log();
    log.add(OK);
    log.note('killed', 'is killed', 'old-1');
    expect(conclusionOfRollout('Deployment web', log)).toEqual({
      outcome: 'fails',
      summary: 'Deployment web lost none of 1 request in a rollout. 1 pod had to be killed.',
    });
  });

  it('does not hide what was shed', () => {
    expect(verdictOf([OK, SHED]).summary).toContain('turned away 1');
  });
});
