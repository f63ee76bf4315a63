import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import { blocked, checked, project, seatrial, sound } from './support/project.ts';

describe('exit codes', () => {
  const autoscaler = manifests(
    '{ kind: HorizontalPodAutoscaler, spec: { minReplicas: 2, metrics: [{ type: Pods, pods: { metric: { name: busy }, target: { type: AverageValue, averageValue: 5 } } }] } }',
  );
  const worst = { error: blocked(), warning: `${sound()}---\n${autoscaler}`, advice: sound() };

  it.each([
    [[], { error: 1, warning: 0, advice: 0 }],
    [['--advice'], { error: 1, warning: 0, advice: 0 }],
    [['--fail-on', 'warning'], { error: 1, warning: 1, advice: 0 }],
    [['--fail-on', 'advice'], { error: 1, warning: 1, advice: 1 }],
    [['--fail-on', 'never'], { error: 0, warning: 0, advice: 0 }],
  ])('with %j, in each format', async (flags, codes) => {
    for (const [severity, text] of Object.entries(worst)) {
      const root = project({ 'web.yaml': text });
      expect((await seatrial(root, ['check', ...flags])).code, severity).toBe(codes[severity]);
      expect((await checked(root, flags)).code, severity).toBe(codes[severity]);
    }
  });

  it('takes failOn from the settings, unless the flag is given', async () => {
    const root = project({ 'web.yaml': worst.warning, 'seatrial.yaml': 'failOn: warning' });
    expect((await checked(root)).code).toBe(1);
    expect((await checked(root, ['--fail-on', 'error'])).code).toBe(0);
  });

  it('gives 2 for unreadable input whatever --fail-on says', async () => {
    const root = project({ 'web.yaml': sound() });
    expect((await checked(root, ['.', 'gone', '--fail-on', 'never'])).code).toBe(2);
  });
});

describe('bad usage', () => {
  it.each([
    [[], 'Usage: seatrial'],
    [['chek'], 'Did you mean check?'],
    [['check', '--formt', 'json'], 'Did you mean --format?'],
    [['check', '--format', 'jsno'], 'Did you mean json?'],
    [['check', '--fail-on', 'warnings'], 'Did you mean warning?'],
    [['check', '--kube-version', 'latest'], '"latest" is not a Kubernetes version'],
    [['check', '--kube-version', '1.33', '--target-version', '1.30'], 'older than the one in use'],
    [['check', '--values', 'gone.yaml'], 'There is no such values file'],
    [['check', '--config', 'gone.yaml'], 'it does not exist'],
    [['check', '--against', 'main'], 'is not a path'],
    [['check', '--against', ''], '--against is empty'],
    [['check', '--namespace', ''], '--namespace is empty'],
    [['check', ''], 'A path is empty'],
  ])('%j gives exit code 2 and no report', async (args, says) => {
    const { code, stdout, stderr } = await seatrial(project({ 'web.yaml': sound() }), args);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr.replaceAll(/\s+/g, ' ')).toContain(says);
  });
});

describe('versions', () => {
  const old = sound().replace('policy/v1', 'policy/v1beta1');

  it.each([
    [['--kube-version', '1.24'], '1.24', '1.24', false],
    [['--kube-version', 'v1.24.9-eks-1a2b', '--target-version', '1.25'], '1.24', '1.25', true],
    [['--target-version', '1.24'], '1.24', '1.24', false],
  ])('%j', async (flags, kubeVersion, targetVersion, isRemoved) => {
    const { result, found } = await checked(project({ 'web.yaml': old }), flags);
    expect(result).toMatchObject({ kubeVersion, targetVersion });
    expect(found.includes('error removed-api')).toBe(isRemoved);
  });
});

it('prints help and its version to standard output', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await seatrial('.', ['--version'])).toEqual({
    code: 0,
    stdout: `${version}\n`,
    stderr: '',
  });
  expect(await seatrial('.', ['check', '--help'])).toEqual({
    code: 0,
    stdout: expect.stringContaining('--fail-on'),
    stderr: '',
  });
});
