import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { application, REMOTE, REPOSITORY } from '../../../test/support/argocd.ts';
import { manifests } from '../../../test/support/manifests.ts';
import {
  blocked,
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  project,
  sound,
} from '../../../test/support/project.ts';

const check = (files: Record<string, string>, args: string[] = []) =>
  checked(project({ ...REMOTE, ...files }), args);
const deployedIn = ({ result }) =>
  result.workloads
    .filter(({ unit }) => unit.includes('('))
    .map(({ name, environment }) => `${name} in ${environment}`)
    .toSorted();
const prod = { destination: { name: 'prod', namespace: 'shop' } };

describe('a directory', () => {
  const files = {
    'm/a.yaml': sound('a'),
    'm/skipped.yaml': `# +argocd:skip-file-rendering\n${sound('skipped')}`,
    'm/x/y/b.yml': sound('b'),
    'm/z/c.yaml': sound('c'),
  };
  it.each([
    [undefined, ['a']],
    [{ recurse: true }, ['a', 'b', 'c']],
    [{ recurse: true, include: '*.yaml' }, ['a', 'c']],
    [{ recurse: true, exclude: '{x/*,a.yaml}' }, ['c']],
  ])('with %j gives %j', async (directory, names) => {
    const run = await check({ ...files, 'app.yaml': application({ path: 'm', directory }, prod) });
    expect(deployedIn(run)).toEqual(names.map((name) => `${name} in prod`));
  });

  it('names Jsonnet and plugins as not seen', async () => {
    const run = await check({
      'm/a.yaml': sound(),
      'm/b.jsonnet': '{}',
      'one.yaml': application({ path: 'm' }, prod, 'one'),
      'two.yaml': application({ path: 'm', plugin: { name: 'cue' } }, prod, 'two'),
    });
    expect(run.problems).toEqual([]);
    expect(run.unseen).toEqual(expect.arrayContaining(['Application one', 'Application two']));
  });

  it('takes its options from the override files, of which the later wins', async () => {
    const run = await check({
      ...files,
      'm/.argocd-source.yaml': 'directory: { recurse: true, include: a.yaml }',
      'm/.argocd-source-web.yaml': 'directory: { include: "z/*" }',
      'app.yaml': application({ path: 'm' }, prod),
    });
    expect(deployedIn(run)).toEqual(['c in prod']);
  });
});

describe('the environment', () => {
  const server = 'https://user:secret@k8s.example:6443/';
  const cluster = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'c', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
    stringData: { name: 'east', server },
  });
  it.each([
    [{ name: 'in-cluster' }, '', 'hub'],
    [{ server: 'https://kubernetes.default.svc' }, '', 'hub'],
    [{ server }, '', 'k8s.example:6443'],
    [{ server }, cluster, 'east'],
  ])('of %j', async (destination, more, name) => {
    const run = await check({
      'm/a.yaml': sound(),
      'clusters/hub/app.yaml': application({ path: 'm' }, { destination }),
      'clusters/hub/more.yaml': more,
    });
    expect(deployedIn(run)).toEqual([`web in ${name}`]);
  });

  it('passes down an app of apps that deploys itself', async () => {
    const run = await check({
      'apps/root.yaml': application({ path: 'apps' }, prod, 'root'),
      'apps/web.yaml': application({ path: 'm' }),
      'm/a.yaml': blocked(),
    });
    expect(run).toMatchObject({
      problems: [],
      found: [BLOCKED],
      workloads: ['m (web in prod): Deployment/web'],
    });
  });
});

it('keeps the later of two objects from several sources', async () => {
  const sources = [{ path: 'a' }, { ref: 'values' }, { path: 'b' }].map((each) => ({
    repoURL: REPOSITORY,
    ...each,
  }));
  const run = await check({
    'a/a.yaml': sound(),
    'b/b.yaml': budget(2),
    'app.yaml': application({}, { ...prod, sources }),
  });
  expect(run).toMatchObject({
    found: [BLOCKED],
    workloads: ['a (web source 1 in prod): Deployment/web'],
  });
});

describe('a source that cannot be rendered', () => {
  const files = {
    'm/a.yaml': sound(),
    'good.yaml': application({ path: 'm' }, prod, 'good'),
    ...chart('c'),
  };
  it.each([
    [{ path: 'gone' }, 'there is no folder gone'],
    [{ path: '../outside' }, 'outside the repository'],
    [
      { path: 'm', directory: { recurse: true }, helm: { releaseName: 'a' } },
      'both helm and directory',
    ],
    [{ path: 'm', kustomize: { namePrefix: 'a' } }, 'm has no kustomization'],
    [{ path: 'c', helm: { valueFiles: ['gone.yaml'] } }, 'there is no file c/gone.yaml'],
    [{ path: 'c', helm: { valueFiles: ['../../outside.yaml'] } }, 'outside the repository'],
    [{ path: 'c', helm: { values: 'a: [' } }, 'not valid YAML'],
    [
      { path: 'c', helm: { fileParameters: [{ name: 'a=other,b', path: 'Chart.yaml' }] } },
      'the name of one value',
    ],
  ])('is a problem: %j', async (source, message) => {
    const run = await check({ ...files, 'app.yaml': application(source, prod) });
    expect(run.problems).toContainEqual(expect.stringMatching(new RegExp(`^app.yaml.*${message}`)));
    expect(deployedIn(run)).toEqual(['web in prod']);
  });

  it('is a problem if a link leads out of the repository', async () => {
    const root = project({ ...REMOTE, 'app.yaml': application({ path: 'm' }, prod) });
    symlinkSync(project({ 'a.yaml': sound() }), join(root, 'm'));
    expect(await checked(root)).toMatchObject({ code: 2, workloads: [] });
  });

  it.each([
    ['the repository is only taken for this one', {}, undefined],
    ['another revision is pinned', REMOTE, 'release-1'],
  ])('is only not seen where %s', async (_, remote, targetRevision) => {
    const app = application({ path: 'gone', targetRevision }, prod);
    const run = await checked(project({ ...remote, 'm/a.yaml': sound(), 'app.yaml': app }));
    expect(run.problems).toEqual([]);
  });
});

describe('a sync', () => {
  it.each([
    ['argocd.argoproj.io/hook: Skip', []],
    ['helm.sh/hook: test', []],
    ['helm.sh/hook: post-rollback', []],
    ['helm.sh/hook: pre-install', [BLOCKED]],
  ])('with %s', async (annotation, found) => {
    const hook = manifests(
      `{ kind: PodDisruptionBudget, metadata: { name: web, annotations: { ${annotation} } }, spec: { minAvailable: 2 } }`,
    );
    const run = await check({
      'm/a.yaml': deployment(),
      'm/b.yaml': hook,
      'app.yaml': application({ path: 'm' }),
    });
    expect(run.found.filter((each) => each === BLOCKED)).toEqual(found);
  });

  const autoscaler = manifests(
    '{ kind: HorizontalPodAutoscaler, spec: { minReplicas: 2, maxReplicas: 9 } }',
  );
  const respect = { syncOptions: ['RespectIgnoreDifferences=true'] };
  const ignoring = (how, syncPolicy = respect) => ({
    ignoreDifferences: [{ group: 'apps', kind: 'Deployment', ...how }],
    syncPolicy,
  });
  const jsonPointers = ['/spec/replicas'];
  const isReset = async (spec, workload = deployment(), more = {}) => {
    const run = await check({
      'm/a.yaml': workload,
      'm/b.yaml': autoscaler,
      'app.yaml': application({ path: 'm' }, spec),
      ...more,
    });
    return run.found.includes('warning replicas-with-autoscaler');
  };
  it.each([
    [ignoring({ jsonPointers }), false],
    [ignoring({ group: '*', kind: '*', jqPathExpressions: ['.spec.replicas'] }), false],
    [ignoring({ managedFieldsManagers: ['kube-controller-manager'] }), false],
    [ignoring({ jsonPointers }, { syncOptions: [] }), true],
    [ignoring({ jsonPointers, name: 'other' }), true],
    [ignoring({ jsonPointers, group: undefined }), true],
  ])('with %j resets replicas: %s', async (spec, expected) => {
    expect(await isReset(spec)).toBe(expected);
  });

  it('respects what argocd-cm ignores', async () => {
    const data = {
      'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]',
    };
    const settings = JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'argocd-cm', namespace: 'argocd' },
      data,
    });
    expect(await isReset({ syncPolicy: respect }, deployment(), { 'cm.yaml': settings })).toBe(
      false,
    );
  });

  it('resets replicas that are left out only if it replaces', async () => {
    const workload = deployment().replace(/^ *replicas: 2\n/m, '');
    expect(await isReset({}, workload)).toBe(false);
    expect(await isReset({ syncPolicy: { syncOptions: ['Replace=true'] } }, workload)).toBe(true);
  });

  it.each([
    [[], true],
    [['/spec/serviceName'], false],
  ])('that ignores %j meets an immutable field: %s', async (pointers, expected) => {
    const version = (serviceName) =>
      project({
        ...REMOTE,
        'm/a.yaml': manifests(`{ kind: StatefulSet, spec: { serviceName: ${serviceName} } }`),
        'app.yaml': application(
          { path: 'm' },
          { ...prod, ...ignoring({ kind: 'StatefulSet', jsonPointers: pointers }) },
        ),
      });
    const run = await checked(version('b'), ['--against', version('a')]);
    expect(run.found.includes('error immutable-change')).toBe(expected);
  });
});
