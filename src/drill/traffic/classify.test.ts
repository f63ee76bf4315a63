import { describe, expect, it } from 'vitest';
import { classify } from './classify.ts';
import { ProxiedConnection } from './proxied-connection.ts';

const answered = (status: number) => ({
  route: undefined,
  milliseconds: 1,
  status,
  asksToRetry: false,
});
const failed = (connection: Partial<ProxiedConnection> | undefined, how = {}) => ({
  route: connection && {
    target: 'pod',
    connection: Object.assign(
      new ProxiedConnection(new Promise(() => undefined), 0),
      { wasAccepted: true, deliveredAt: 100 },
      connection,
    ),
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
    ['refused-before-removal', failed({ wasAccepted: false })],
    ['reset-on-reuse', failed({ endedAt: 99 }, { isReused: true })],
    ['cut-in-flight', failed({ endedAt: 150 }, { isReused: true })],
    ['cut-in-flight', failed({ endedAt: 100 }, { wasAnswering: true })],
  ])('names %s', (cause, attempt) => {
    expect(classify(attempt, { mayShed: false })).toMatchObject({ type: 'lost', cause });
  });

  it('prefers what is known of the pod', () => {
    const cause = 'killed-at-deadline';
    expect(classify(failed({}), { mayShed: false, cause })).toMatchObject({ cause });
  });
});
