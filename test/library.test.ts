import { describe, expect, it } from 'vitest';
import { check, exitCodeOf, InputError } from '../src/index.ts';
import { blocked, project, seatrial, sound } from './support/project.ts';

describe('check()', () => {
  it('gives what --format json prints, settings included', async () => {
    const cwd = project({ 'k8s/web.yaml': blocked(), 'seatrial.yaml': 'namespace: shop' });
    const args = ['check', 'k8s', '--kube-version', '1.31', '--format', 'json'];
    const result: unknown = JSON.parse((await seatrial(cwd, args)).stdout);
    expect(await check({ cwd, paths: ['k8s'], kubeVersion: '1.31' })).toStrictEqual(result);
  });

  it.each([
    ['text', blocked()],
    ['bytes', Buffer.from(blocked())],
    ['a function', async () => Buffer.from(blocked())],
  ])('takes standard input as %s', async (_name, stdin) => {
    const result = await check({ cwd: project({}), paths: ['-'], stdin, advice: false });
    expect(result.findings.map(({ rule }) => rule)).toEqual(['budget-allows-nothing']);
    expect([exitCodeOf(result), exitCodeOf(result, 'never')]).toEqual([1, 0]);
  });

  it('lists bad input as a problem', async () => {
    const result = await check({ cwd: project({ 'web.yaml': sound() }), paths: ['.', 'gone'] });
    expect(result).toMatchObject({
      workloads: [{ name: 'web' }],
      problems: [{ location: { file: 'gone' } }],
    });
    expect(exitCodeOf(result)).toBe(2);
  });

  it.each([{ kubeVersion: 'latest' }, { paths: ['-'] }, { config: 'gone.yaml' }])(
    'rejects %j with an InputError',
    async (options) => {
      await expect(check({ cwd: project({}), ...options })).rejects.toThrow(InputError);
    },
  );
});
