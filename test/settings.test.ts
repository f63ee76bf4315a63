import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import { blocked, BLOCKED, checked, project, seatrial, sound } from './support/project.ts';

describe('seatrial.yaml', () => {
  const apps = { 'k8s/web.yaml': sound(), 'old/api.yaml': blocked('api') };

  it.each(['', '# nothing yet', 'ignore:\nrules:'])('may be as empty as %j', async (text) => {
    expect((await checked(project({ ...apps, 'seatrial.yaml': text }))).found).toEqual([BLOCKED]);
  });

  it('says what to check, unless a path or --no-config is given', async () => {
    const root = project({ ...apps, 'seatrial.yaml': 'paths: [k8s]' });
    expect((await checked(root)).workloads).toEqual(['k8s: Deployment/web']);
    expect((await checked(root, ['.'])).workloads).toEqual(['k8s: Deployment/web']);
    expect((await checked(root, ['old'])).workloads).toEqual(['old: Deployment/api']);
    expect((await checked(root, ['--no-config'])).workloads).toHaveLength(2);
  });

  it('says what to check from another folder when it is named', async () => {
    const root = project({ ...apps, 'ci/settings.yaml': 'paths: [../k8s]' });
    const { workloads } = await checked(root, ['--config', 'ci/settings.yaml']);
    expect(workloads).toEqual(['k8s: Deployment/web']);
  });

  it.each(['old', './old/', 'old/api.yaml', '"**/api.*"'])('excludes %s', async (pattern) => {
    const root = project({ ...apps, 'seatrial.yaml': `exclude: [${pattern}]` });
    expect((await checked(root)).workloads).toEqual(['.: Deployment/web']);
  });

  it.each(['old', 'old/api.yaml'])('does not exclude %s when it is named', async (path) => {
    const root = project({ ...apps, 'seatrial.yaml': 'exclude: [old]' });
    expect((await checked(root, [path])).found).toEqual([BLOCKED]);
  });

  it('is found above the working folder, but not above the repository', async () => {
    const files = { 'seatrial.yaml': 'failOn: never', 'repo/k8s/web.yaml': blocked() };
    const inside = project({ ...files, '.git/HEAD': '' });
    const outside = project({ ...files, 'repo/.git/HEAD': '' });
    expect((await checked(join(inside, 'repo/k8s'))).code).toBe(0);
    expect((await checked(join(outside, 'repo/k8s'))).code).toBe(1);
  });

  it('gives versions and a namespace, which flags override', async () => {
    const root = project({
      'web.yaml': sound(),
      'seatrial.yaml': 'kubeVersion: 1.30\ntargetVersion: v1.32.1\nnamespace: shop',
    });
    expect((await checked(root)).result).toMatchObject({
      kubeVersion: '1.30',
      targetVersion: '1.32',
      workloads: [{ namespace: 'shop' }],
    });
    expect((await checked(root, ['--kube-version', '1.31', '-n', 'blog'])).result).toMatchObject({
      kubeVersion: '1.31',
      workloads: [{ namespace: 'blog' }],
    });
  });

  it.each([
    ['warning', ['warning budget-allows-nothing'], 'at-risk'],
    ['advice', [], 'unseen'],
    ['off', [], 'unseen'],
  ])('sets a rule to %s', async (level, found, drain) => {
    const settings = `rules:\n  budget-allows-nothing: ${level}`;
    const root = project({ 'web.yaml': blocked(), 'seatrial.yaml': settings });
    expect(await checked(root)).toMatchObject({
      code: 0,
      found,
      result: { workloads: [{ verdicts: { drain } }] },
    });
  });

  it('gives the same exit code with and without advice when two rules share a cause', async () => {
    const root = project({
      'web.yaml': manifests(`
        { kind: Deployment, spec: { replicas: 2 } }
        ---
        { kind: PodDisruptionBudget, spec: { maxUnavailable: 1 } }
        ---
        { kind: Job, metadata: { name: copy }, spec: { template: { metadata: { labels: { app: web } } } } }`),
      'seatrial.yaml': 'rules: { budget-selects-unscalable: advice, labels-not-unique: error }',
    });
    expect((await seatrial(root, ['check'])).code).toBe(1);
    expect((await seatrial(root, ['check', '--advice'])).code).toBe(1);
  });
});

describe('settings that are wrong', () => {
  it.each([
    ['exlude: [old]', 1, 'There is no setting "exlude". Did you mean exclude?'],
    ['charts:\n  - path: .\n    value: [a]', 3, 'Did you mean values?'],
    ['ignore:\n  - rule: no-budget\n    reasn: x', 3, 'Did you mean reason?'],
    ['rules:\n  no-buget: off', 2, 'There is no rule "no-buget". Did you mean no-budget?'],
    ['ignore:\n  - { rule: no-buget, reason: x }', 2, 'Did you mean no-budget?'],
    ['rules:\n  no-budget: warn', 2, 'must be one of error, warning, advice, off.'],
    ['failOn: warnings', 1, 'Did you mean warning?'],
    ['ignore:\n  - rule: no-budget', 2, 'ignore[0].reason is required.'],
    ['ignore:\n  - { rule: no-budget, reason: " " }', 2, 'it must not be empty'],
    ['ignore:\n  - reason: later', 2, 'it would hide every finding'],
    ['ignore:\n  - { path: "!prod", reason: x }', 2, 'it cannot start with !'],
    ['exclude: [old, "!old/keep"]', 1, 'it cannot start with !'],
    ['paths: k8s', 1, 'paths must be a list.'],
    ['paths: [k9s]', 1, 'There is no file or folder k9s'],
    ['paths: [..]', 1, '.. is outside the repository'],
    ['charts: [{ path: . }]', 1, 'This folder has no Chart.yaml.'],
    ['kubeVersion: latest', 1, 'it must be a Kubernetes version'],
    ['version: 2', 1, 'needs a newer seatrial'],
    ['paths: [', 1, 'not valid YAML'],
  ])('stop the run, with the line: %j', async (text, line, says) => {
    const root = project({ 'web.yaml': sound(), 'seatrial.yaml': text });
    const { code, stdout, stderr } = await seatrial(root, ['check']);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toContain(`seatrial.yaml:${line}\n`);
    expect(stderr.replaceAll(/\s+/g, ' ')).toContain(says);
  });
});
