import { describe, expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import {
  blocked,
  BLOCKED,
  budget,
  checked,
  deployment,
  project,
  seatrial,
  sound,
} from './support/project.ts';

const secondBudget = budget(1).replace('name: web', 'name: other');

describe('deployment units', () => {
  it('holds files together across folders while no object repeats', async () => {
    const root = project({ 'apps/web.yaml': deployment(), 'budgets/web.yaml': budget(2) });
    expect(await checked(root)).toMatchObject({
      found: [BLOCKED],
      workloads: ['.: Deployment/web'],
    });
  });

  it('holds together the paths that are given', async () => {
    const root = project({ 'a/web.yaml': sound(), 'b/budget.yaml': secondBudget });
    expect((await checked(root)).found).toContain('error budgets-overlap');
    expect((await checked(root, ['a', 'b'])).found).toContain('error budgets-overlap');
  });

  it('holds together the files of one folder, as a shell expands *.yaml', async () => {
    const root = project({ 'web.yaml': deployment(), 'budget.yaml': budget(2) });
    expect((await checked(root, ['web.yaml', 'budget.yaml'])).found).toEqual([BLOCKED]);
  });

  it('splits by folder where an object repeats', async () => {
    const root = project({
      'envs/dev/web.yaml': sound(),
      'envs/prod/web.yaml': deployment(),
      'envs/prod/budget.yaml': secondBudget,
    });
    expect(await checked(root)).toMatchObject({
      found: [],
      workloads: ['envs/dev: Deployment/web', 'envs/prod: Deployment/web'],
    });
  });

  it('splits by file where an object repeats in one folder', async () => {
    const root = project({ 'dev.yaml': sound(), 'prod.yaml': blocked() });
    const { findings, result } = await checked(root);
    expect(findings.map(({ units }) => units)).toEqual([['prod.yaml']]);
    expect(result.workloads.map(({ unit, verdicts }) => [unit, verdicts.drain])).toEqual([
      ['dev.yaml', 'unseen'],
      ['prod.yaml', 'fails'],
    ]);
  });

  it('gives no error from files that it only guesses go together', async () => {
    const root = project({
      'small.yaml': deployment(),
      'large.yaml': deployment().replace('replicas: 2', 'replicas: 9'),
      'budget.yaml': budget(2),
    });
    expect(await checked(root)).toMatchObject({
      code: 0,
      found: ['warning budget-allows-nothing'],
    });
  });

  it('is not split by a Namespace that several apps declare', async () => {
    const namespace = manifests('{ kind: Namespace, metadata: { name: shop } }');
    const root = project({
      'a/all.yaml': `${namespace}---\n${deployment()}`,
      'b/all.yaml': `${namespace}---\n${budget(2)}`,
    });
    expect((await checked(root)).found).toEqual([BLOCKED]);
  });

  it('puts objects without a namespace in that of --namespace', async () => {
    const inShop = budget(2).replace('name: web', 'name: web\n  namespace: shop');
    const root = project({ 'web.yaml': deployment(), 'budget.yaml': inShop });
    expect((await checked(root)).found).not.toContain(BLOCKED);
    expect((await checked(root, ['-n', 'shop'])).found).toEqual([BLOCKED]);
  });
});

describe('the same finding in many units', () => {
  it('is one finding when it comes from the same lines', async () => {
    const root = project({
      'web.yaml': blocked(),
      'dev.yaml': manifests('{ kind: Service, spec: { type: ClusterIP } }'),
      'prod.yaml': manifests('{ kind: Service, spec: { type: NodePort } }'),
    });
    const { findings } = await checked(root);
    const errors = findings.filter(({ severity }) => severity === 'error');
    expect(errors.map(({ units }) => units)).toEqual([['dev.yaml', 'prod.yaml']]);
  });

  it('is told once when it is in copies, each of which JSON lists', async () => {
    const root = project({
      'a/web.yaml': blocked(),
      'b/web.yaml': blocked(),
      'c/web.yaml': blocked(),
    });
    const { stdout } = await seatrial(root, ['check']);
    expect(stdout.match(/budget-allows-nothing/g)).toHaveLength(1);
    expect(stdout).toMatch(/also in: b\/web.yaml:\d+ and c\/web.yaml:\d+/);
    expect(stdout).toMatch(/^a, b and c\n {2}Deployment web /m);
    expect((await checked(root)).found).toEqual([BLOCKED, BLOCKED, BLOCKED]);
  });
});
