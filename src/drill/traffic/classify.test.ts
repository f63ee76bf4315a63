import { describe, expect, it } from 'vitest';
import { classify } from './classify.ts';
import type { ProxiedConnection } from './proxied-connection.ts';

const answered = (status: number) => ({
  route: undefined,
  milliseconds: 1,
  status,
  asksToRetry: false,
});
const failed = (connection: Partial<ProxiedConnection> | undefined, how = {}) => ({
  route: connection && {
    target: 'pod',
    connection: connection as ProxiedConnection,
  },
  milliseconds: 1,
  error: 'ECONNRESET',
  isReused: false,
  wasAnswering: false,
  timedOut: false,
  ...how,
});

describe('classify', () => {
  it.each([
    [200, false, 'ok'],
    [302, false, 'ok'],
    [404, false, 'lost'],
    [503, false, 'lost'],
    [503, true, 'shed'],
    [500, true, 'lost'],
  ])('status %i (may shed: %s) is %s', (status, mayShed, type) => {
    expect(classify(answered(status), { mayShed }).type).toBe(type);
  });

  it.each([
    ['no-endpoint', failed(undefined)],
    ['timed-out', failed({}, { timedOut: true })],
    ['refused-before-removal', failed({ leftRequestUnread: true })],
    ['reset-on-reuse', failed({ leftRequestUnread: true }, { isReused: true })],
    ['cut-in-flight', failed({ leftRequestUnread: false }, { isReused: true })],
    ['cut-in-flight', failed({ leftRequestUnread: true }, { wasAnswering: true })],
  ])('names %s', (cause, attempt) => {
    expect(classify(attempt, { mayShed: false })).toMatchObject({ type: 'lost', cause });
  });

  it('excuses a stream that was broken off after notice, unless by SIGKILL', () => {
    const stream = { ...answered(200), wasBrokenOff: true };
    const cause = 'killed-at-deadline';
    expect(classify(stream, { mayShed: false }).type).toBe('ok');
    expect(classify(stream, { mayShed: false, cause })).toMatchObject({ cause, isStream: true });
  });

  it('prefers what is known of the pod', () => {
    const cause = 'killed-at-deadline';
    expect(classify(failed({}), { mayShed: false, cause })).toMatchObject({ cause });
  });
});
