import { describe, expect, it } from 'vitest';
import { RULE_IDS } from '../../rules/catalogue.ts';
import { Log } from '../log.ts';
import { LOSS_CAUSES } from '../result.ts';
import { diagnoseDeploy } from './diagnose-deploy.ts';

function diagnosesOf(causes, observed = {}, { isStream = false, ...counts } = {}) {
  const log = Object.assign(new Log(), counts);
  for (const cause of causes) log.add({ type: 'lost', cause, detail: 'ECONNRESET', isStream });
  const timings = { preStopSeconds: 2, graceSeconds: 12 };
  const usual = { protocol: 'http', timings, hasReadiness: true, keepsConnections: true };
  return diagnoseDeploy(log, { ...usual, ...observed });
}

const rulesFor = (...given) => diagnosesOf(...given).map(({ rule }) => rule);
const traced = (fate, more = {}) => ({
  trace: { fate, signal: 'SIGTERM', server: 'node', first: 'npm', isServerInit: true, ...more },
});
const KILLED = ['killed-at-deadline'];
const LISTENING = { kill: { wasListening: true } };
const CLOSING = { kill: { wasListening: false } };

describe('diagnoseDeploy', () => {
  it('has nothing to say of a clean rollout', () => expect(rulesFor([])).toEqual([]));

  it('blames the launcher behind an init, and advises `exec` only for a shell', () => {
    const under = (more) => diagnosesOf(['cut-in-flight'], traced('abandoned', more))[0];
    expect(under({ first: 'tini', between: ['npm', 'sh'] })).toMatchObject({
      message: expect.stringContaining('npm, which tini runs, exited'),
      fix: expect.stringContaining('in place of npm, or put `exec`'),
    });
    expect(under({ first: 'yarn' }).fix).not.toContain('exec');
  });

  it.each([
    [60, 'before any pod was stopped'],
    [0, 'go on serving after the signal'],
  ])('tells errors at rest from those of a stop at %d s', (atSeconds, words) => {
    const events = [{ type: 'deleted', atSeconds }];
    expect(diagnosesOf(['bad-status'], {}, { events })[0].fix).toContain(words);
  });

  it.each([
    ['refused-before-removal', 'no-drain-delay'],
    ['cut-in-flight', 'abrupt-shutdown'],
    ['reset-on-reuse', 'abrupt-shutdown'],
    ['sent-before-ready', 'no-readiness-probe'],
    ['no-endpoint', 'rollout-downtime'],
  ])('explains %s by %s', (cause, rule) => expect(rulesFor([cause])).toEqual([rule]));

  it.each([
    [{ ...LISTENING, ...traced('ignored') }, 'no-signal-handler', 'ignores SIGTERM as PID 1'],
    [{ ...LISTENING, ...traced('handler-gone') }, 'no-signal-handler', 'More grace cannot help'],
    [
      { ...LISTENING, ...traced('not-passed-on', { arrives: false }) },
      'signal-not-delivered',
      'never arrived at node',
    ],
    [{ ...LISTENING, ...traced('handled') }, 'shutdown-deadline', 'was still listening'],
    [{ ...CLOSING, ...traced('handler-gone') }, 'shutdown-deadline', 'with 1 request in flight'],
    [
      { kill: { wasListening: false, wasTakingRequests: true } },
      'shutdown-deadline',
      'took new requests',
    ],
    [LISTENING, 'no-signal-handler', 'went on as before'],
    [{ kill: { wasListening: true, bystander: 'log' } }, 'shutdown-deadline', 'container log'],
  ])('explains a kill with %j', (observed, rule, words) => {
    expect(diagnosesOf(KILLED, observed)).toMatchObject([
      { rule, message: expect.stringContaining(words) },
    ]);
  });

  it('does not blame the server that its launcher has left', () => {
    const causes = ['refused-before-removal', 'cut-in-flight', 'sent-before-ready'];
    expect(rulesFor(causes, traced('abandoned'), { silentCloses: 3 })).toEqual([
      'signal-not-delivered',
      'no-readiness-probe',
    ]);
  });

  it('does not blame a launcher for a loss at the start of a pod', () => {
    expect(rulesFor(['sent-before-ready'], traced('abandoned'))).toEqual(['no-readiness-probe']);
  });

  it('does not advise more grace for streams', () => {
    const observed = { ...CLOSING, protocol: 'websocket' };
    const [{ message, fix }] = diagnosesOf(KILLED, observed, { isStream: true });
    expect(message).toContain('1 stream open');
    expect(fix).toContain('close each WebSocket');
  });

  it('gives the count of closes that the headline has, apart from the resets', () => {
    const [{ message }] = diagnosesOf(['reset-on-reuse'], {}, { silentCloses: 7 });
    expect(message).toContain('closed 7 connections without notice, and reset 1 request');
  });

  it('advises a sleep for closed connections only behind a front that lets go of them', () => {
    const fixOf = (keepsConnections) =>
      diagnosesOf([], { keepsConnections }, { silentCloses: 1 })[0].fix;
    expect(fixOf(false)).toContain('preStop sleep of 2 s');
    expect(fixOf(true)).toContain('Connection: close');
  });

  it.each([LISTENING, CLOSING, {}, traced('abandoned')])(
    'names only rules that exist',
    (observed) => {
      for (const rule of rulesFor(LOSS_CAUSES, observed, { restarts: 1 }).filter(Boolean))
        expect(RULE_IDS).toContain(rule);
    },
  );
});
