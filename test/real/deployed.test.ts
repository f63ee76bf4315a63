import { describe, expect, it } from 'vitest';
import {
  blocked,
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  project,
} from '../support/project.ts';

const webChart = (folder: string) => ({
  ...chart(folder),
  [`${folder}/values.yaml`]: 'keep: 1\n',
  [`${folder}/templates/all.yaml`]: blocked().replace(
    'minAvailable: 2',
    'minAvailable: {{ required "keep is needed" .Values.keep }}',
  ),
});

describe('values beside a chart', () => {
  const rowsOf = ({ result }) =>
    result.workloads.map(({ environment, verdicts }) => `${environment} ${verdicts.drain}`);

  it('are each an environment, in place of the bare defaults', async () => {
    const run = await checked(
      project({
        ...webChart('web'),
        'web/values.yaml': '',
        'web/values-dev.yaml': 'keep: 1',
        'web/prod.values.yaml': 'keep: 2',
        'web/ci/ha-values.yaml': 'keep: 3',
      }),
    );
    expect(run).toMatchObject({ problems: [], found: [BLOCKED] });
    expect(rowsOf(run).toSorted()).toEqual(['dev unseen', 'prod fails']);
    expect(run.result.unseen.map(({ subject }) => subject)).toContain('web/ci');
  });

  it('lie on the values that all environments share', async () => {
    const files = { 'web/values-common.yaml': 'keep: 2', 'web/values-prod.yaml': 'other: 1' };
    expect(rowsOf(await checked(project({ ...webChart('web'), ...files })))).toEqual([
      'prod fails',
    ]);
  });

  it('give way to the values that the user gives', async () => {
    const root = project({ ...webChart('web'), 'web/values-prod.yaml': 'keep: 2' });
    expect((await checked(root, ['--set', 'keep=1'])).found).toEqual([]);
  });
});

describe("a kustomization's helmCharts", () => {
  const inflating = (entry: string, more = '') =>
    project({
      ...webChart('app/charts/web'),
      'app/two.yaml': 'keep: 2',
      'app/kustomization.yaml': `helmCharts: [{ name: web, ${entry} }]\n${more}`,
    });

  it.each([
    ['valuesInline: { keep: 2 }', [BLOCKED]],
    ['valuesFile: two.yaml', [BLOCKED]],
    ['valuesFile: two.yaml, valuesInline: { keep: 1 }', []],
    ['valuesFile: two.yaml, valuesInline: { keep: 1 }, valuesMerge: merge', [BLOCKED]],
    ['valuesInline: { keep: 1 }, additionalValuesFiles: [two.yaml]', [BLOCKED]],
  ])('render a chart on disk with %s, and need no flag', async (entry, found) => {
    expect(await checked(inflating(entry))).toMatchObject({
      found,
      problems: [],
      workloads: ['app: Deployment/web'],
    });
  });

  it('are patched like any resource', async () => {
    expect(
      (await checked(inflating('releaseName: web', 'replicas: [{ name: web, count: 1 }]'))).found,
    ).toEqual([BLOCKED]);
  });
});

describe('a remote base that is not on disk', () => {
  const REMOTE = 'http://127.0.0.1:9/acme/shop/base?ref=v1';
  const overlay = (more = '') => ({
    'web.yaml': blocked(),
    'kustomization.yaml': `resources: [web.yaml, "${REMOTE}"]\n${more}`,
  });

  it('is named, and the rest of its overlay is checked', async () => {
    const { found, problems, result } = await checked(project(overlay()));
    expect({ found, problems }).toEqual({ found: [BLOCKED], problems: [] });
    expect(JSON.stringify(result.unseen)).toContain('acme/shop');
  });

  it('is no problem if a patch needs it', async () => {
    const root = project({
      ...overlay('patches: [{ path: patch.yaml }]'),
      'patch.yaml': budget(1, 'remote'),
      'other/api.yaml': deployment('api'),
    });
    expect(await checked(root)).toMatchObject({ code: 0, problems: [] });
  });
});
