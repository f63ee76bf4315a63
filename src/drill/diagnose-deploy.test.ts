import { describe, expect, it } from 'vitest';
import { RULE_IDS } from '../rules/catalogue.ts';
import { diagnoseDeploy, type Observed } from './diagnose-deploy.ts';
import { Log } from './log.ts';
import { LOSS_CAUSES, type LossCause } from './result.ts';

function rulesFor(causes: readonly LossCause[], observed: Partial<Observed> = {}, log = new Log()) {
  for (const cause of causes) log.add({ type: 'lost', cause, detail: 'ECONNRESET' });
  const usual = { wasKilled: false, ignoredSignal: false, preStopSeconds: 2, hasReadiness: true };
  return diagnoseDeploy(log, { ...usual, ...observed }).map(({ rule }) => rule);
}

describe('diagnoseDeploy', () => {
  it('has nothing to say of a clean rollout', () => expect(rulesFor([])).toEqual([]));

  it.each([
    ['refused-before-removal', 'no-drain-delay'],
    ['cut-in-flight', 'abrupt-shutdown'],
    ['reset-on-reuse', 'abrupt-shutdown'],
    ['sent-before-ready', 'no-readiness-probe'],
    ['no-endpoint', 'rollout-downtime'],
  ] as const)('explains %s by %s', (cause, rule) => expect(rulesFor([cause])).toEqual([rule]));

  it('tells a signal that was ignored from a shutdown that was too slow', () => {
    const lost = ['killed-at-deadline'] as const;
    expect(rulesFor(lost, { wasKilled: true, ignoredSignal: true })).toEqual(['no-signal-handler']);
    expect(rulesFor(lost, { wasKilled: true })).toEqual(['shutdown-deadline']);
  });

  it.each([true, false])('names only rules that exist (signal ignored: %s)', (ignoredSignal) => {
    const log = Object.assign(new Log(), { restarts: 1 });
    const rules = rulesFor(LOSS_CAUSES, { wasKilled: true, ignoredSignal }, log);
    for (const rule of rules.filter(Boolean)) expect(RULE_IDS).toContain(rule);
  });
});
