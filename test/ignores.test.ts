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
} from './support/project.ts';

describe('ignores in the settings', () => {
  const withIgnore = (fields: string) =>
    project({
      'k8s/web.yaml': blocked(),
      'seatrial.yaml': `ignore: [{ ${fields}, reason: drained by hand }]`,
    });

  it.each([
    'rule: budget-allows-nothing',
    'object: PodDisruptionBudget/web',
    'object: deployment/w*',
    'object: web',
    'namespace: default',
    'path: k8s',
    'path: "**/web.yaml"',
  ])('accept a finding by %s, and keep it on record', async (fields) => {
    const { code, found, result } = await checked(withIgnore(fields));
    expect({ code, found }).toEqual({ code: 0, found: [] });
    expect(result.workloads[0].verdicts.drain).toBe('unseen');
    expect(result.ignored).toContainEqual(
      expect.objectContaining({ rule: 'budget-allows-nothing', reason: 'drained by hand' }),
    );
  });

  it.each([
    'rule: no-budget',
    'object: Deployment/api',
    'object: Service/web',
    'path: k8',
    'rule: budget-allows-nothing, namespace: shop',
  ])('accept nothing else: %s', async (fields) => {
    expect((await checked(withIgnore(fields))).found).toEqual([BLOCKED]);
  });

  it('are counted in the text report', async () => {
    const { stdout } = await seatrial(withIgnore('rule: budget-allows-nothing'), ['check']);
    expect(stdout).toContain('1 finding ignored.');
  });
});

describe('the seatrial.dev/ignore annotation', () => {
  const annotated = (text: string, value: string) =>
    text.replace('metadata:\n', `metadata:\n  annotations: { seatrial.dev/ignore: "${value}" }\n`);

  it.each([
    ['budget-allows-nothing', 'the seatrial.dev/ignore annotation'],
    ['no-budget, budget-allows-nothing -- drained by hand', 'drained by hand'],
    ['budget-allows-nothing: drained by hand', 'drained by hand'],
  ])('reads %j on the object to change', async (value, reason) => {
    const root = project({ 'web.yaml': deployment(), 'budget.yaml': annotated(budget(2), value) });
    expect(await checked(root)).toMatchObject({ code: 0, result: { ignored: [{ reason }] } });
  });

  it('works on the workload, unless the finding affects another too', async () => {
    const files = { 'web.yaml': annotated(blocked(), 'budget-allows-nothing') };
    expect((await checked(project(files))).found).toEqual([]);

    const shared = project({
      'web.yaml': annotated(deployment(), 'budget-allows-nothing'),
      'api.yaml': deployment('api'),
      'budget.yaml': manifests(
        '{ kind: PodDisruptionBudget, spec: { selector: {}, maxUnavailable: 0 } }',
      ),
    });
    expect((await checked(shared)).found).toContain(BLOCKED);
  });

  it('is a problem, with a suggestion, when it names no rule', async () => {
    const root = project({ 'web.yaml': annotated(blocked(), 'budget-allow-nothing') });
    expect(await checked(root)).toMatchObject({
      code: 2,
      found: [BLOCKED],
      problems: [expect.stringMatching(/^web.yaml:4: .*Did you mean budget-allows-nothing\?/)],
    });
  });
});
