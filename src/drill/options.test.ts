import { describe, expect, it } from 'vitest';
import { assertUsable, type DrillOptions } from './options.ts';
import { requestOf } from './traffic/load.ts';

const options = (given: Partial<DrillOptions>): DrillOptions => ({
  drill: 'deploy',
  command: ['server'],
  ...given,
});

describe('assertUsable', () => {
  it.each<[Partial<DrillOptions>, string]>([
    [{ protocol: 'ftp' }, 'protocol must be http, h2'],
    [{ protocol: 'none', drill: 'peak' }, 'a peak needs'],
    [{ front: 'haproxy' }, 'front must be kube-proxy'],
    [{ command: [''] }, 'is empty'],
    [{ image: 'web' }, 'in one way'],
    [{ rate: 1e6 }, 'rate must be from 1'],
    [{ lagSeconds: Number.NaN }, 'lag must be from 0'],
    [{ replicas: 1.5 }, 'whole number'],
    [{ stopSignal: 'NOPE' }, 'is not a signal'],
    [{ url: 'http://localhost' }, 'are for --cluster'],
    [{ workload: 'deployment/web' }, 'needs --manifest'],
  ])('refuses %j', (given, words) => expect(() => assertUsable(options(given))).toThrow(words));
});

describe('requestOf', () => {
  it('posts a body, with its length in bytes', () => {
    expect(requestOf(options({ body: 'é' }))).toMatchObject({
      method: 'POST',
      headers: { 'Content-Length': '2' },
    });
  });

  it.each<[Partial<DrillOptions>, string]>([
    [{ method: 'connect' }, 'not a method'],
    [{ path: 'orders' }, 'must start with /'],
    [{ path: '/a b' }, 'encoded'],
    [{ headers: { 'X-Name': 'a\nb' } }, 'is not valid'],
  ])('refuses %j', (given, words) => expect(() => requestOf(options(given))).toThrow(words));
});
