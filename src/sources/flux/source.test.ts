import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  artifactGenerator,
  ENCRYPTED,
  fluxKustomization,
  fluxSource,
  helmRelease,
  OWN_SOURCE,
  stored,
} from '../../../test/support/flux.ts';
import {
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  linesOf,
  project,
} from '../../../test/support/project.ts';

const WITH_VARIABLE = {
  'apps/web.yaml': deployment(),
  'apps/budget.yaml': budget('"${LEAST:=2}"'),
};
const BLOCKED_APP = { 'apps/web.yaml': deployment(), 'apps/deep/budget.yml': budget(2) };
const deployed = ({ result }: Awaited<ReturnType<typeof checked>>) =>
  result.workloads.map(({ environment, name }) => `${environment} ${name}`);
const withPostBuild = (postBuild: object, more = '') =>
  project({
    ...WITH_VARIABLE,
    'clusters/prod/apps.yaml': fluxKustomization('apps', { path: './apps', postBuild }) + more,
  });
const settings = { kind: 'ConfigMap', name: 'settings' };
const secrets = { kind: 'Secret', name: 'secrets' };

describe('a Flux Kustomization', () => {
  it('deploys a folder once for each cluster, with its own variables', async () => {
    const of = (LEAST: string) =>
      fluxKustomization('apps', { path: 'apps', postBuild: { substitute: { LEAST } } });
    const root = project({
      ...WITH_VARIABLE,
      'clusters/prod/apps.yaml': of('2'),
      'clusters/test/apps.yaml': of('1'),
    });
    const run = await checked(root);
    expect(deployed(run).toSorted()).toEqual(['prod web', 'test web']);
    expect(run.found).toEqual([BLOCKED]);
    expect(linesOf(root, run.findings[0])[0]).toMatch(/^apps\/budget.yaml: .*LEAST/);
  });

  it.each([
    ['a default', { substitute: { OTHER: 'x' } }, '', [BLOCKED]],
    ['no variables at all', {}, '', []],
    ['an absent source', { substituteFrom: [secrets] }, '', []],
    [
      'an optional one',
      { substitute: { A: 'x' }, substituteFrom: [{ ...secrets, optional: true }] },
      '',
      [BLOCKED],
    ],
    [
      'an encrypted one',
      { substituteFrom: [secrets] },
      stored('Secret', 'secrets', { LEAST: ENCRYPTED }),
      [],
    ],
    [
      'another encrypted key',
      { substituteFrom: [secrets] },
      stored('Secret', 'secrets', { A: ENCRYPTED }),
      [BLOCKED],
    ],
    [
      'the last source',
      { substituteFrom: [settings, secrets] },
      stored('ConfigMap', 'settings', { LEAST: '1' }) +
        stored('Secret', 'secrets', { LEAST: btoa('2\n') }),
      [BLOCKED],
    ],
    [
      'a value that an absent source may replace',
      { substituteFrom: [settings, secrets] },
      stored('ConfigMap', 'settings', { LEAST: '2' }),
      ['warning budget-allows-nothing'],
    ],
  ])('substitutes with %s', async (_, postBuild, more, found) => {
    expect(await checked(withPostBuild(postBuild, more))).toMatchObject({ found, problems: [] });
  });

  it('passes variables down through a Kustomization that applies itself', async () => {
    const root = project({
      ...WITH_VARIABLE,
      'clusters/prod/east/sync.yaml':
        fluxKustomization('flux-system', {
          path: './clusters/prod/east',
          postBuild: { substitute: { TWO: '2' } },
        }) +
        fluxKustomization('apps', { path: 'apps', postBuild: { substitute: { LEAST: '${TWO}' } } }),
    });
    const run = await checked(root);
    expect(deployed(run)).toEqual(['prod/east web']);
    expect(run.found).toEqual([BLOCKED]);
  });

  it('leaves out what .sourceignore names', async () => {
    const files = {
      ...BLOCKED_APP,
      'clusters/prod/apps.yaml': fluxKustomization('apps', { path: 'apps' }),
    };
    expect((await checked(project(files))).found).toEqual([BLOCKED]);
    const ignoring = project({ ...files, '.sourceignore': '/*\n!/apps/web.yaml\n' });
    expect((await checked(ignoring, ['--environment', 'prod'])).found).toEqual([]);
  });

  it('goes to another environment with a kubeConfig', async () => {
    const kubeConfig = { secretRef: { name: 'edge-kubeconfig' } };
    const root = project({
      ...BLOCKED_APP,
      'clusters/hub/apps.yaml': fluxKustomization('apps', { path: '../../apps', kubeConfig }),
    });
    expect(deployed(await checked(root))).toEqual(['edge web']);
  });

  it.each([
    [
      'GitRepository',
      fluxSource('GitRepository', 'made', {
        url: 'https://git.example/other',
        include: [{ repository: { name: 'flux-system' }, fromPath: 'apps', toPath: 'shop' }],
      }),
    ],
    [
      'ExternalArtifact',
      artifactGenerator({
        sources: [{ alias: 'repo', ...OWN_SOURCE }],
        artifacts: [{ name: 'made', copy: [{ from: '@repo/apps/**', to: '@artifact/shop/' }] }],
      }),
    ],
  ])('finds the files that a %s copies', async (kind, source) => {
    const root = project({
      ...BLOCKED_APP,
      'clusters/prod/apps.yaml':
        source + fluxKustomization('apps', { path: 'shop', sourceRef: { kind, name: 'made' } }),
    });
    expect(deployed(await checked(root))).toEqual(['prod web']);
  });

  it.each([
    { path: 'gone' },
    { path: '${WHERE}' },
    { sourceRef: { ...OWN_SOURCE, name: 'other' } },
  ])('is not seen with %j', async (spec) => {
    const root = project({ ...BLOCKED_APP, 'clusters/prod/a.yaml': fluxKustomization('a', spec) });
    const { unseen, problems } = await checked(root);
    expect(unseen).toContain('Kustomization a');
    expect(problems).toEqual([]);
  });

  it('follows no link out of the repository', async () => {
    const outside = project(BLOCKED_APP);
    const root = project({ 'clusters/prod/a.yaml': fluxKustomization('a', { path: 'apps' }) });
    symlinkSync(join(outside, 'apps'), join(root, 'apps'));
    const { workloads, problems } = await checked(root);
    expect(workloads).toEqual([]);
    expect(problems).toContainEqual(expect.stringContaining('outside the repository'));
  });
});

describe('a HelmRelease', () => {
  it('names a values file that does not exist', async () => {
    const spec = { chart: 'web', sourceRef: OWN_SOURCE, valuesFiles: ['web/gone.yaml'] };
    const root = project({ ...chart('web'), 'web.yaml': helmRelease('web', { chart: { spec } }) });
    expect((await checked(root)).problems).toContainEqual(
      expect.stringContaining('web/gone.yaml does not exist'),
    );
  });
});
