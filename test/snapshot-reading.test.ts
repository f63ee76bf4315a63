import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { helmSecret } from './support/helm-secret.ts';
import { objectsOf } from './support/manifests.ts';
import { blocked, BLOCKED, checked, project, seatrial } from './support/project.ts';

/** People keep their snapshots, so this file never changes, and must always open. */
const VERSION_1 = readFileSync(
  new URL('fixtures/clusters/snapshot-v1.json', import.meta.url),
  'utf8',
);
const DRAIN = ['simulate', 'drain', 'a.json', '--node', 'node-1', '--format', 'json'];

const checkText = (text: string, ...flags: string[]) =>
  checked(project({ 'a.json': text }), ['a.json', ...flags]);
const listOf = (items: readonly object[]) =>
  JSON.stringify({ apiVersion: 'v1', items, kind: 'List', metadata: {} }, null, 4);

describe('a snapshot of version 1', () => {
  it('is checked', async () => {
    const { found, workloads, unseen, result } = await checkText(VERSION_1);
    expect(result.kubeVersion).toBe('1.24');
    expect(workloads).toEqual(['a.json: Deployment/web']);
    expect(found).toEqual([BLOCKED, 'warning deprecated-api', 'warning deprecated-api']);
    expect(unseen).toEqual(['services', 'all but shop']);
  });

  it('shows what was applied and stored in APIs that the next version lacks', async () => {
    const { findings } = await checkText(VERSION_1, '--target-version', '1.25');
    expect(findings.filter(({ rule }) => rule === 'removed-api')).toMatchObject([
      { object: { name: 'web' }, label: 'last applied as policy/v1beta1, removed in 1.25' },
      { message: expect.stringContaining('shop/reports: it has stored CronJob nightly') },
    ]);
  });

  it('is simulated', async () => {
    const { code, stdout } = await seatrial(project({ 'a.json': VERSION_1 }), DRAIN);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).blocked).toMatchObject([{ workload: 'Deployment/web' }]);
  });

  it('is a problem if it is cut short', async () => {
    const { code, problems } = await checkText(VERSION_1.slice(0, VERSION_1.lastIndexOf(',\n')));
    expect([code, problems]).toEqual([2, [expect.stringContaining('not valid')]]);
  });
});

describe('a snapshot of a newer version', () => {
  it.each([[['check', 'a.json']], [DRAIN]])('is refused by %j', async (args) => {
    const newer = VERSION_1.replaceAll('seatrial.dev/v1', 'seatrial.dev/v2');
    expect(await seatrial(project({ 'a.json': newer }), args)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('This snapshot is seatrial.dev/v2'),
    });
  });
});

describe('a list too large to be read at once', () => {
  const filler = { apiVersion: 'v1', kind: 'ConfigMap', data: { text: 'é"'.repeat(2 ** 18) } };
  const fillers = Array.from({ length: 9 }, (_, at) => ({
    ...filler,
    metadata: { name: `filler-${at}` },
  }));
  const [deployment, budget] = objectsOf(blocked());
  const large = listOf([deployment, ...fillers, budget]);

  it('gives the same findings, without lines', async () => {
    const { found, findings } = await checkText(large);
    expect(found).toEqual([BLOCKED]);
    expect(findings[0].location).toEqual({ file: 'a.json' });
  });

  it('may be followed by another', async () => {
    const { found } = await checkText(`${listOf([deployment, ...fillers])}\n${listOf([budget])}`);
    expect(found).toEqual([BLOCKED]);
  });

  it("may be the API server's own, whose items do not say what they are", async () => {
    const items = [{ ...deployment, ...filler, apiVersion: undefined, kind: undefined }];
    const list = { kind: 'DeploymentList', apiVersion: 'apps/v1', metadata: {}, items };
    const { workloads } = await checkText(`${JSON.stringify(list)}${' '.repeat(2 ** 23)}`);
    expect(workloads).toEqual(['a.json: Deployment/web']);
  });

  it.each([
    ['it is cut short', large.slice(0, -100)],
    ['the next is cut short', `${large}\n${listOf([budget]).slice(0, 30)}`],
  ])('is a problem if %s', async (_name, text) => {
    const { code, problems } = await checkText(text);
    expect([code, problems]).toEqual([2, [expect.stringContaining('This list is cut short')]]);
  });
});

describe('Secrets that kubectl printed', () => {
  it("are read as Helm's releases", async () => {
    const secret = helmSecret('apiVersion: extensions/v1beta1\nkind: Ingress');
    const { findings } = await checkText(listOf([secret]));
    expect(findings).toMatchObject([
      { rule: 'removed-api', object: { kind: 'HelmRelease', namespace: 'shop', name: 'web' } },
    ]);
  });
});

const API_VERSIONS = { Job: 'batch/v1', CronJob: 'batch/v1', Queue: 'example.com/v1' };

/** A live object as KIND/NAME, with its controller likewise. */
function live(reference: string, owner?: string, fields: any = {}) {
  const [kind, name] = reference.split('/');
  const [ownerKind, ownerName] = owner?.split('/') ?? [];
  const apiVersion = API_VERSIONS[ownerKind] ?? 'apps/v1';
  const ownerReferences = owner && [
    { apiVersion, kind: ownerKind, name: ownerName, controller: true },
  ];
  const metadata = { name, uid: name, ownerReferences, ...fields.metadata };
  return objectsOf(JSON.stringify({ kind, ...fields, metadata }))[0];
}
const labelled = (labels: object) => ({ metadata: { labels } });

describe('live objects', () => {
  it.each<[string, object[], string[]]>([
    [
      'pods whose ReplicaSet and Job were left out',
      [
        live('Deployment/web'),
        live('Pod/a', 'ReplicaSet/web-5d9f'),
        live('CronJob/report'),
        live('Pod/b', 'Job/report-29000000'),
      ],
      ['Deployment/web', 'CronJob/report'],
    ],
    [
      'pods alone',
      [
        live('Pod/a', 'ReplicaSet/web-5d9f', labelled({ 'pod-template-hash': '5d9f' })),
        live('Pod/b', 'ReplicaSet/web-7c4b', labelled({ 'pod-template-hash': '7c4b' })),
        live('Pod/c', 'ReplicaSet/api-6f8d', labelled({ 'rollouts-pod-template-hash': '6f8d' })),
        live('Pod/d', 'Job/import-20260101'),
        live('Pod/etcd', 'Node/node-1'),
      ],
      ['Deployment/web', 'Rollout/api', 'Job/import-20260101', 'Pod/etcd'],
    ],
    [
      'ReplicaSets and Jobs whose owners were left out',
      [
        live('ReplicaSet/web-5d9f', 'Deployment/web', { spec: { replicas: 0 } }),
        live('ReplicaSet/web-7c4b', 'Deployment/web'),
        live('Job/report-1', 'CronJob/report'),
        live('Job/report-2', 'CronJob/report'),
      ],
      ['Deployment/web', 'CronJob/report'],
    ],
    [
      'what an operator makes',
      [
        live('Pod/a', 'Queue/orders'),
        live('Pod/b', 'Queue/orders'),
        live('StatefulSet/store', 'Queue/orders'),
        live('Pod/store-0', 'StatefulSet/store'),
      ],
      ['Queue/orders', 'StatefulSet/store'],
    ],
  ])('are rolled up: %s', async (_name, objects, expected) => {
    const { workloads } = await checkText(listOf(objects));
    expect(workloads).toEqual(expected.map((each) => `a.json: ${each}`));
  });

  it('do not count pods that have ended as replicas', async () => {
    const web = labelled({ app: 'web' });
    const { found } = await checkText(
      listOf([
        live('Pod/a', 'Queue/web', { ...web, status: { phase: 'Failed' } }),
        live('Pod/b', 'Queue/web', web),
        live('Service/web'),
      ]),
    );
    expect(found).toEqual(['warning no-readiness-probe']);
  });

  it.each([
    ['is gone', [live('Pod/other', 'Queue/other')], []],
    ['stays', [live('Pod/a', 'Job/migrate')], ['error budget-selects-unscalable']],
    ['may not have been listed', [], ['error budget-selects-unscalable']],
  ])('judge a finished Job by its pod, which %s', async (_name, pods, expected) => {
    const { found } = await checkText(
      listOf([
        live('Deployment/web'),
        live('PodDisruptionBudget/web', undefined, { spec: { maxUnavailable: 1 } }),
        live('Job/migrate', undefined, {
          spec: { template: labelled({ app: 'web' }) },
          status: { conditions: [{ type: 'Complete', status: 'True' }] },
        }),
        ...pods,
      ]),
    );
    expect(found.filter((each) => each.startsWith('error'))).toEqual(expected);
  });
});
