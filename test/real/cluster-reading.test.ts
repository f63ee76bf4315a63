import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { CheckResult } from '../../src/check/result.ts';
import { type Cluster, startCluster } from '../support/cluster.ts';
import {
  actAsKubelets,
  addNode,
  type Api,
  openApi,
  PATIENTLY,
  recordingProxy,
} from '../support/live-cluster.ts';
import { manifests, objectsOf } from '../support/manifests.ts';
import { blocked, chart, seatrial, write } from '../support/project.ts';

const BIN = resolve('dist/cli/bin.js');
const NODES = ['node-1', 'node-2', 'node-3'];
const CRON_JOBS = 520;
/** Two each of web, books and orders, three agents, db, and the finished report. */
const PODS = 11;

const SHOP = [
  'CronJob shop/report',
  'DaemonSet shop/agent',
  'Deployment shop/web',
  'Job shop/migrate',
  'Queue shop/orders',
  'StatefulSet shop/db',
];
const STUCK = 'error budget-allows-nothing ledger/books';

const folder = mkdtempSync(join(tmpdir(), 'seatrial-reading-'));
const [kubeconfig, snapshotFile] = [join(folder, 'kubeconfig'), join(folder, 'snapshot.json')];
let cluster: Cluster;
let api: Api;
let settings: any;
let live: CheckResult;

const inCluster = (...args: string[]) => cluster.exec([process.execPath, BIN, ...args]);
const as = (context: string) => ['--kubeconfig', kubeconfig, '--context', context];
const JSON_REPORT = ['--no-config', '--format', 'json'];

async function resultOf(running: Promise<{ stdout: string; stderr: string }>) {
  const { stdout, stderr } = await running;
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}
const onCluster = (...args: string[]) => resultOf(inCluster(...args, '--cluster', ...JSON_REPORT));
const onFile = (...args: string[]) => resultOf(seatrial(folder, [...args, ...JSON_REPORT]));

const foundIn = ({ findings }: CheckResult) =>
  findings
    .filter(({ severity }) => severity !== 'advice')
    .map(({ severity, rule, object }) => `${severity} ${rule} ${object.namespace}/${object.name}`)
    .toSorted();
const workloadsIn = ({ workloads }: CheckResult, wanted?: string) =>
  workloads
    .filter(({ namespace }) => namespace === (wanted ?? namespace))
    .map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`)
    .toSorted();
const unseenIn = ({ unseen }: CheckResult) => unseen.map(({ subject }) => subject);

/** Without what tells where it was read from, which also decides the order of findings. */
function substanceOf(result: CheckResult) {
  const sources = new Set([
    'location',
    'excerpt',
    'unit',
    'units',
    'environment',
    'repository',
    'runs',
  ]);
  const text = (value: unknown) =>
    JSON.stringify(value, (key, each) => (sources.has(key) ? undefined : each));
  const { findings, workloads, ...rest } = result;
  return [...findings, ...workloads, rest].map(text).toSorted();
}

function addContext(name: string, user: object, server?: object) {
  settings.users.push({ name, user });
  settings.clusters.push({ name, cluster: server ?? settings.clusters[0].cluster });
  settings.contexts.push({ name, context: { cluster: name, user: name } });
  writeFileSync(kubeconfig, JSON.stringify(settings));
}

/** A service account, and a context of the same name. With a namespace, the role holds only there. */
async function addAccount(name: string, role: string, namespace?: string) {
  const accounts = '/api/v1/namespaces/default/serviceaccounts';
  const rbac = '/apis/rbac.authorization.k8s.io/v1';
  await api.send('POST', accounts, { metadata: { name } });
  await api.send(
    'POST',
    namespace ? `${rbac}/namespaces/${namespace}/rolebindings` : `${rbac}/clusterrolebindings`,
    {
      metadata: { name },
      roleRef: { kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', namespace: 'default', name }],
    },
  );
  const { status } = await api.send('POST', `${accounts}/${name}/token`, { spec: {} });
  addContext(name, { token: status.token });
}

async function addAccountWithout(name: string, ...forbidden: string[]) {
  const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
  const { rules } = await api.send('GET', `${roles}/seatrial`);
  const allowed = rules
    .map((rule: any) => ({
      ...rule,
      resources: rule.resources.filter((each: string) => !forbidden.includes(each)),
    }))
    .filter(({ resources }: any) => resources.length > 0);
  await api.send('POST', roles, { metadata: { name }, rules: allowed });
  await addAccount(name, name);
}

async function define(group: string, kind: string, version = 'v1', scope = 'Namespaced') {
  const plural = `${kind.toLowerCase()}s`;
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  await api.send('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: {
      name: `${plural}.${group}`,
      annotations: { 'api-approved.kubernetes.io': 'unapproved' },
    },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  });
  await vi.waitFor(() => api.list(`/apis/${group}/${version}/${plural}`), PATIENTLY);
}

/** Pods that a custom resource owns with no controller in between. */
async function addOperatorsPods() {
  const type = { apiVersion: 'example.com/v1', kind: 'Queue' };
  const { metadata } = await api.send('POST', '/apis/example.com/v1/namespaces/shop/queues', {
    ...type,
    metadata: { name: 'orders' },
  });
  const ownerReferences = [{ ...type, name: 'orders', uid: metadata.uid, controller: true }];
  for (const name of ['orders-0', 'orders-1']) {
    const [pod] = objectsOf('kind: Pod');
    const own = { name, labels: { app: 'orders' }, ownerReferences };
    await api.send('POST', '/api/v1/namespaces/shop/pods', { ...pod, metadata: own });
  }
}

async function addCronJobs() {
  const [cronJob] = objectsOf('{ kind: CronJob, spec: { suspend: true } }');
  const names = Array.from({ length: CRON_JOBS }, (_, at) => `job-${at}`);
  const addNext = async () => {
    for (let name = names.pop(); name; name = names.pop()) {
      const path = '/apis/batch/v1/namespaces/bulk/cronjobs';
      await api.send('POST', path, { ...cronJob, metadata: { name } });
    }
  };
  await Promise.all(Array.from({ length: 8 }, addNext));
}

/** Until every Job is done and every other controller has its pods, in their latest version. */
function settle(pods: number) {
  return vi.waitFor(async () => {
    await actAsKubelets(api);
    for (const { status } of await api.list('/apis/batch/v1/jobs'))
      expect(status.completionTime).toBeDefined();
    for (const { metadata, spec, status } of await api.list('/apis/apps/v1/deployments')) {
      expect(status).toMatchObject({
        observedGeneration: metadata.generation,
        replicas: spec.replicas,
        updatedReplicas: spec.replicas,
        readyReplicas: spec.replicas,
      });
    }
    const states = (await api.list('/api/v1/pods')).map(({ metadata, status }) =>
      metadata.deletionTimestamp ? 'Terminating' : status.phase,
    );
    expect(states).toEqual(Array(pods).fill(expect.stringMatching(/Running|Succeeded/)));
  }, PATIENTLY);
}

beforeAll(async () => {
  cluster = await startCluster();
  api = await openApi(cluster, join(folder, 'api'));
  settings = JSON.parse(await cluster.kubectl(['config', 'view', '--raw', '-o', 'json']));
  for (const name of ['shop', 'ledger', 'bulk'])
    await api.send('POST', '/api/v1/namespaces', { metadata: { name } });
  const [, role] = /```yaml\n([^]*?)```/.exec(readFileSync('docs/clusters.md', 'utf8')) ?? [];
  await cluster.kubectl(['apply', '-f', '-'], role);
  await addAccount('reader', 'seatrial');
  await addAccount('tenant', 'seatrial', 'shop');
  await addAccountWithout('no-budgets', 'poddisruptionbudgets', 'secrets');
  await addAccountWithout('no-nodes', 'nodes', 'limitranges');
  await addAccountWithout('no-pods', 'pods', 'replicasets', 'jobs');
  await addAccountWithout('no-owners', 'deployments', 'cronjobs', 'horizontalpodautoscalers');

  for (const name of NODES) await addNode(api, name);
  await Promise.all([
    define('example.com', 'Queue'),
    define('karpenter.sh', 'NodePool', 'v1', 'Cluster'),
    // An autoscaler is sound only where this group is served.
    define('metrics.k8s.io', 'Sample'),
    // As Argo CD does, which has the group of Rollouts and not the kind.
    define('argoproj.io', 'Application', 'v1alpha1'),
    addCronJobs(),
  ]);
  await api.send('POST', '/apis/karpenter.sh/v1/nodepools', {
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodePool',
    metadata: { name: 'gpu' },
    spec: { template: { spec: { taints: [{ key: 'nvidia.com/gpu', effect: 'NoSchedule' }] } } },
  });
  await cluster.kubectl(['apply', '-n', 'shop', '-f', 'test/fixtures/clusters/shop.yaml']);
  await cluster.kubectl(['create', 'job', '-n', 'shop', 'report-by-hand', '--from=cronjob/report']);
  await vi.waitFor(
    () => api.send('GET', '/api/v1/namespaces/shop/serviceaccounts/default'),
    PATIENTLY,
  );
  await addOperatorsPods();

  const secret = manifests('{ kind: Secret, stringData: { password: hush-helm } }');
  write(folder, {
    ...chart('books'),
    'books/templates/all.yaml': `${blocked('books')}---\n${secret}`,
  });
  const install = await cluster.exec([
    'helm',
    'install',
    '-n',
    'ledger',
    'books',
    `${folder}/books`,
  ]);
  expect(install).toMatchObject({ code: 0 });
  await settle(PODS + 1);

  // This leaves an old ReplicaSet, and a finished Job with no pod.
  await cluster.kubectl(['set', 'image', '-n', 'shop', 'deployment/web', 'web=example.com/web:2']);
  await api.send('DELETE', '/api/v1/namespaces/shop/pods?labelSelector=job-name%3Dmigrate');
  await settle(PODS);

  const saving = inCluster('snapshot', snapshotFile);
  live = await onCluster('check');
  expect(await saving).toMatchObject({ code: 0, stdout: '' });
});

afterAll(async () => {
  await cluster?.down();
  rmSync(folder, { recursive: true, force: true });
});

describe('check --cluster', () => {
  it('finds the one fault, and nothing in what is healthy', () => {
    expect(foundIn(live)).toEqual([STUCK]);
    expect(live.unseen).toEqual([]);
  });

  it('names each workload by its top owner', () => {
    expect(workloadsIn(live, 'shop')).toEqual(SHOP);
  });

  it('reads past the first page', () => {
    expect(workloadsIn(live, 'bulk')).toHaveLength(CRON_JOBS);
  });

  it("takes the cluster's version", async () => {
    const { major, minor } = await api.send('GET', '/version');
    expect(live.kubeVersion).toBe(`${major}.${Number.parseInt(minor)}`);
  });

  it('needs no more than the role in the manual', async () => {
    expect(await onCluster('check', ...as('reader'))).toEqual({
      ...live,
      repository: 'reader',
      runs: [expect.objectContaining({ flags: { config: false, context: 'reader' } })],
    });
  });

  it("sends only GET, a page at a time, below the path of the server's address", async () => {
    const proxy = await recordingProxy(api, '/k8s/one');
    onTestFinished(proxy.close);
    addContext('proxied', {}, { server: proxy.url });
    expect(await onFile('check', '--cluster', ...as('proxied'))).toEqual({
      ...live,
      repository: 'proxied',
      runs: [expect.objectContaining({ flags: { config: false, context: 'proxied' } })],
    });
    expect(proxy.requests.filter((each) => !each.startsWith('GET /k8s/one/'))).toEqual([]);
    expect(proxy.requests.filter((each) => each.includes('/cronjobs'))).toEqual([
      'GET /k8s/one/apis/batch/v1/cronjobs?limit=500',
      expect.stringContaining('continue='),
    ]);
  });
});

describe.concurrent('an account that may read only part', () => {
  it('reads its own namespace, and says what lies outside', async () => {
    const result = await onCluster('check', '-n', 'shop', ...as('tenant'));
    expect(workloadsIn(result)).toEqual(SHOP);
    expect(foundIn(result)).toEqual([]);
    expect(unseenIn(result)).toEqual(expect.arrayContaining(['nodes', 'all but shop']));
  });

  it('is told to name that namespace, and keeps its earlier snapshot', async () => {
    const earlier = readFileSync(snapshotFile, 'utf8');
    const { code, stderr } = await inCluster('snapshot', snapshotFile, ...as('tenant'));
    expect([code, stderr]).toEqual([2, expect.stringContaining('Name one with --namespace')]);
    expect(readFileSync(snapshotFile, 'utf8')).toBe(earlier);
  });

  it("does not take Karpenter's pools for all the nodes", async () => {
    const result = await onCluster('check', ...as('no-nodes'));
    expect(foundIn(result)).toEqual([STUCK]);
    expect(unseenIn(result)).toEqual(['nodes', 'limitranges']);
  });

  it('judges controllers without their pods', async () => {
    const result = await onCluster('check', ...as('no-pods'));
    expect(foundIn(result)).toEqual([STUCK]);
    expect(unseenIn(result)).toEqual(['replicasets', 'jobs', 'pods']);
  });

  it('names workloads by owners that it may not read', async () => {
    const result = await onCluster('check', ...as('no-owners'));
    expect(workloadsIn(result, 'shop')).toEqual(SHOP);
    // An autoscaler that it may not list could add the replica that the budget lacks.
    expect(foundIn(result)).toEqual([STUCK.replace('error', 'warning')]);
  });

  it('says that a drain was rehearsed without the budgets', async () => {
    const result = await onCluster('simulate', 'drain', '--node', NODES[0], ...as('no-budgets'));
    expect(result.unseen.map(({ reason, subject }) => `${reason}: ${subject}`)).toContainEqual(
      expect.stringMatching(/forbidden, so whether a budget blocks a drain.*poddisruptionbudgets/),
    );
  });
});

describe.concurrent('a cluster that cannot be read', () => {
  beforeAll(() => {
    // Nothing else listens on loopback in the cluster's own network.
    addContext('closed', { token: 'none' }, { server: 'https://127.0.0.1:9' });
    addContext('stranger', { token: 'unknown' });
  });

  it.each([
    ['a closed port', as('closed'), /cannot be read.*refused/s],
    ['a token that it does not know', as('stranger'), /cannot be read.*logged\s+in/s],
    ['a context that does not exist', as('absent'), /no cluster to read.*absent/s],
    ['settings that do not exist', ['--kubeconfig', `${folder}/absent`], /no cluster to read/],
    ['a misspelt namespace', ['-n', 'shopp'], /no namespace shopp\. Did you mean shop\?/],
  ])('gives exit code 2 and no output: %s', async (_name, flags, complaint) => {
    expect(await inCluster('check', '--cluster', ...flags)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(complaint),
    });
  });
});

describe.concurrent('a snapshot', () => {
  it('holds nothing that is secret', () => {
    const text = readFileSync(snapshotFile, 'utf8');
    const kinds = JSON.parse(text).items.map(({ kind }: any) => kind);
    expect(text.match(/"--port=8080"/)).not.toBeNull();
    expect(text.match(/hush-\w+|last-applied-configuration|managedFields/g)).toBeNull();
    expect(kinds.filter((kind: string) => /Secret|ConfigMap/.test(kind))).toEqual([]);
  });

  it('is checked as its cluster is', async () => {
    expect(substanceOf(await onFile('check', snapshotFile))).toEqual(substanceOf(live));
  });

  it.each([
    ['upgrade', [], 'blocked'],
    ['deploy', ['--workload', 'Deployment/web'], 'completes'],
  ])('is simulated as its cluster is: %s', async (operation, flags, outcome) => {
    const ofCluster = await onCluster('simulate', operation, ...flags);
    expect(ofCluster.outcome).toBe(outcome);
    expect(await onFile('simulate', operation, snapshotFile, ...flags)).toEqual(ofCluster);
  });
});

describe.each(['yaml', 'json'])('kubectl get -o %s', (format) => {
  it('is checked and simulated', async () => {
    const file = `all.${format}`;
    const all = await cluster.kubectl(['get', 'all,pdb,nodes', '-A', '-o', format]);
    write(folder, { [file]: all });
    const result = await onFile('check', file);
    expect(workloadsIn(result)).toEqual(workloadsIn(live));
    expect(foundIn(result)).toEqual([STUCK]);
    expect((await onFile('simulate', 'upgrade', file)).blocked).toMatchObject([
      { workload: 'Deployment/books' },
    ]);
  });
});

describe("Helm's stored release", () => {
  it('is saved as the types and names of its objects', () => {
    const { items } = JSON.parse(readFileSync(snapshotFile, 'utf8'));
    expect(items.filter(({ kind }: any) => kind === 'StoredRelease')).toMatchObject([
      {
        metadata: { namespace: 'ledger', name: 'books' },
        spec: {
          objects: [
            { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', name: 'books' },
            { apiVersion: 'v1', kind: 'Secret', name: 'web' },
            { apiVersion: 'apps/v1', kind: 'Deployment', name: 'books' },
          ],
        },
      },
    ]);
  });

  it('is an error when it holds a removed API, on which helm does fail', async () => {
    // This cluster cannot install a removed API, so the record is made to look older.
    const path = '/api/v1/namespaces/ledger/secrets/sh.helm.release.v1.books.v1';
    const { data } = await api.send('GET', path);
    onTestFinished(() => api.send('PATCH', path, { data }));
    const stored = gunzipSync(Buffer.from(atob(data.release), 'base64')).toString();
    const older = gzipSync(stored.replace('policy/v1', 'policy/v1beta1')).toString('base64');
    await api.send('PATCH', path, { data: { release: btoa(older) } });

    const result = await onCluster('check', '-n', 'ledger');
    expect(workloadsIn(result)).toEqual(['Deployment ledger/books']);
    expect(foundIn(result)).toEqual([STUCK, 'error removed-api ledger/books']);
    const upgrade = await cluster.exec([
      'helm',
      'upgrade',
      '-n',
      'ledger',
      'books',
      `${folder}/books`,
    ]);
    expect(upgrade.stderr).toContain('no matches for kind "PodDisruptionBudget"');
  });
});
