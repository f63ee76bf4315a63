import { describe, expect, it } from 'vitest';
import { joinEnvironments } from '../src/workspace/environments.ts';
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
import { objectsInText } from './support/rule-case.ts';

describe('the units of one environment', () => {
  const unit = (name, environment, text, more = {}) => ({
    name,
    environment,
    objects: objectsInText(text),
    ...more,
  });
  const namesOf = (...units) => joinEnvironments(units).map(({ name }) => name);

  it('are joined, and those of another are not', () => {
    expect(
      namesOf(
        unit('a', 'prod', deployment()),
        unit('b', 'prod', budget(2)),
        unit('c', 'dev', budget(1)),
      ),
    ).toEqual(['prod', 'c']);
  });

  it('stay apart where joining would lose one of two workloads', () => {
    expect(namesOf(unit('a', 'prod', sound()), unit('b', 'prod', blocked()))).toEqual(['a', 'b']);
  });

  it('stay apart where their namespaces are only assumed', () => {
    const alone = { standsAlone: true };
    expect(
      namesOf(unit('a', 'prod', deployment(), alone), unit('b', 'prod', budget(2), alone)),
    ).toEqual(['a', 'b']);
  });
});

describe('--environment', () => {
  const folders = () =>
    project({
      'envs/dev/web.yaml': sound(),
      'envs/prod/web.yaml': blocked(),
      'seatrial.yaml': 'pools: [{ name: main, nodes: 2, maxNodes: 3, cpu: 4, memory: 16Gi }]',
    });

  it('is named after the folder of plain files', async () => {
    const { result } = await checked(folders());
    expect(result.workloads.map(({ environment }) => environment)).toEqual(['dev', 'prod']);
  });

  it('narrows a check', async () => {
    expect(await checked(folders(), ['--environment', 'dev'])).toMatchObject({
      code: 0,
      found: [],
    });
    expect(await checked(folders(), ['--environment', 'prod'])).toMatchObject({
      code: 1,
      found: [BLOCKED],
    });
  });

  it('narrows a simulation', async () => {
    const simulate = async (name) =>
      (await seatrial(folders(), ['simulate', 'upgrade', '--environment', name])).code;
    expect([await simulate('dev'), await simulate('prod')]).toEqual([0, 1]);
  });

  it('is needed to simulate what is deployed to two clusters, unless the workload tells', async () => {
    const application = (cluster, path) => `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${path}-${cluster} }
spec:
  destination: { name: ${cluster} }
  source: { repoURL: "https://git.example.com/ops.git", path: ${path} }
`;
    const root = project({
      'apps.yaml': application('dev', 'web') + application('prod', 'api'),
      'web/all.yaml': sound(),
      'api/all.yaml': blocked('api'),
      'seatrial.yaml': 'pools: [{ name: main, nodes: 2, maxNodes: 3, cpu: 4, memory: 16Gi }]',
    });
    expect(await seatrial(root, ['simulate', 'upgrade'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('dev and prod'),
    });
    expect((await seatrial(root, ['simulate', 'deploy', '--workload', 'web'])).code).toBe(0);
  });

  it('names the environments that there are', async () => {
    const { code, stderr } = await seatrial(folders(), ['check', '--environment', 'qa']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('There are dev and prod')]);
  });
});

describe('fixtures and archives', () => {
  const files = {
    'web.yaml': sound(),
    'pkg/testdata/a.yaml': blocked('a'),
    '_archive/b.yaml': blocked('b'),
    '.chainsaw-test/d.yaml': blocked('d'),
    'test/c.yaml': sound('c'),
  };

  it('are named and not checked', async () => {
    const { found, result } = await checked(project(files));
    expect(found).toEqual([]);
    expect(result.workloads.map(({ name }) => name).toSorted()).toEqual(['c', 'web']);
    expect(result.unseen.map(({ subject }) => subject)).toEqual([
      '.chainsaw-test',
      '_archive',
      'pkg/testdata',
    ]);
  });

  it('are checked if they are named', async () => {
    expect((await checked(project(files), ['pkg/testdata'])).found).toEqual([BLOCKED]);
  });
});

it('names a kustomization that is a template, and takes it for no problem', async () => {
  const root = project({
    'web.yaml': sound(),
    'new/kustomization.yaml': 'resources:\n  - {{ name }}/{{ part }}\n',
  });
  expect(await checked(root)).toMatchObject({ code: 0, unseen: ['new/kustomization.yaml'] });
});
