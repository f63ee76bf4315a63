// Two real Helm releases behind a real Traefik.
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { type Kubelet, startKubelet } from '../support/kubelet.ts';
import { containerOf, IMAGE, killPoints, migrateIn } from '../support/migrating.ts';
import { chart, project } from '../support/project.ts';
import { IS_WHOLE, sampled } from '../support/sample.ts';

const PATIENTLY = { timeout: 60_000, interval: 250 };
const TRAEFIK = '127.0.0.1:8000';
const HELM_3 = `${resolve(process.env.SEATRIAL_TOOLS ?? '.tools', 'helm3/bin')}:`;

let cluster: Kubelet;
let namespaces = 0;

beforeAll(async () => {
  cluster = await startKubelet();
  await cluster.loadNodeImage(IMAGE, {});
  // It ends with the cluster.
  void cluster.exec([
    'traefik',
    `--entrypoints.web.address=${TRAEFIK}`,
    '--providers.kubernetesingress',
    '--providers.kubernetesingress.ingressendpoint.ip=127.0.0.1',
    '--providers.providersthrottleduration=200ms',
    '--global.checknewversion=false',
    '--global.sendanonymoususage=false',
  ]);
}, 300_000);

afterAll(() => cluster?.down());

function chartFiles() {
  const [metadata, labels] = [{ name: '{{ .Release.Name }}-web' }, { app: '{{ .Release.Name }}' }];
  const backend = { service: { name: metadata.name, port: { number: 80 } } };
  // On a busy machine Traefik can take several seconds to drop a pod.
  const template = { metadata: { labels }, spec: { containers: [containerOf(10_000)] } };
  const objects = [
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas: 1, selector: { matchLabels: labels }, template },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort: 'http' }] },
    },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { maxUnavailable: 1, selector: { matchLabels: labels } },
    },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata,
      spec: {
        rules: [
          {
            http: { paths: [{ path: '/{{ .Release.Namespace }}/', pathType: 'Prefix', backend }] },
          },
        ],
      },
    },
  ];
  return {
    ...chart('web'),
    ...Object.fromEntries(
      objects.map((each) => [`web/templates/${each.kind}.yaml`, `# \n${JSON.stringify(each)}`]),
    ),
  };
}

/** The release "old", which someone has scaled from the chart's one replica to two. */
async function site({ onTestFinished }, path = '') {
  const namespace = `site-${++namespaces}`;
  const folder = join(project(chartFiles()), 'web');
  const url = `http://${TRAEFIK}/${namespace}/`;
  const kubectl = (...args) => cluster.kubectl(['-n', namespace, ...args]);
  const helm = (...args) =>
    cluster.succeed(['sh', '-c', `PATH=${path}$PATH helm "$@"`, 'sh', '-n', namespace, ...args]);
  await helm('install', 'old', folder, '--create-namespace');
  onTestFinished(async () => {
    await kubectl('delete', 'deploy,ingress', '--all', '--wait=false');
  });
  await kubectl('scale', 'deploy/old-web', '--replicas=2');
  await kubectl('rollout', 'status', 'deploy/old-web', '--timeout=90s');
  await vi.waitUntil(
    async () => (await cluster.exec(['busybox', 'wget', '-Y', 'off', '-qO-', url])).code === 0,
    PATIENTLY,
  );
  const migrate = (args, killAfter = 0) =>
    migrateIn(
      cluster,
      namespace,
      ['deploy/old-web', '--yes', '--settle', '2', '--url', url, ...args],
      { killAfter, path },
    );
  return {
    folder,
    helm,
    kubectl,
    migrate,
    toNew: ['--to', folder, '--release-name', 'new', '--apply'],
    async state() {
      const { items } = JSON.parse(await kubectl('get', 'deploy,svc,pdb,ingress', '-o', 'json'));
      const releases = JSON.parse(await helm('list', '--deployed', '-o', 'json')).map(
        ({ name }) => name,
      );
      return {
        releases,
        objects: items.map(({ metadata }) => metadata.name),
        available: items[0].status.availableReplicas,
      };
    },
    async lossesDuring(act) {
      const { 200: good, ...lost } = await cluster.underTraffic(
        { url, keepAlive: 3, fresh: 3, pauseMs: 50, timeoutMs: 20_000 },
        act,
      );
      expect(good).toBeGreaterThan(50);
      return lost;
    },
  };
}

const only = (release) => ({
  releases: [release],
  objects: Array.from({ length: 4 }, () => `${release}-web`),
  available: 2,
});

it.for(sampled([['Helm 3', HELM_3]], [['Helm 4', '']]))(
  'moves to a new release with %s, and loses no request',
  async ([, path], context) => {
    const web = await site(context, path);
    const lost = await web.lossesDuring(async () =>
      expect((await web.migrate(web.toNew)).outcome).toBe('migrated'),
    );
    expect(lost).toEqual({});
    expect(await web.state()).toEqual(only('new'));
    await web.helm('upgrade', 'new', web.folder);
  },
);

it.runIf(IS_WHOLE)('repoints an Ingress that is in neither release', async (context) => {
  const web = await site(context);
  const ingress = await web.kubectl('get', 'ingress', 'old-web', '-o', 'json');
  await cluster.kubectl(
    ['create', '-f', '-'],
    JSON.stringify({
      ...JSON.parse(ingress),
      metadata: { name: 'front', namespace: JSON.parse(ingress).metadata.namespace },
    }),
  );
  expect((await web.migrate(web.toNew)).outcome).toBe('migrated');
  expect(await web.kubectl('get', 'ingress', 'front', '-o', 'jsonpath={..service.name}')).toBe(
    'new-web',
  );
});

const CHANGES = 8;

it.for(killPoints(CHANGES - 1, [7, '--rollback']))(
  'is killed after change %i, and then ends well with %s',
  async ([killAfter, flag], context) => {
    const web = await site(context);
    const lost = await web.lossesDuring(async () => {
      expect(await web.migrate(web.toNew, killAfter)).toMatchObject({
        code: 137,
        changes: { length: killAfter },
      });
      const { outcome, story } = await web.migrate([flag]);
      expect(outcome, story).toBe(flag === '--apply' ? 'migrated' : 'rolled-back');
    });
    expect(lost).toEqual({});
    expect(await web.state()).toEqual(only(flag === '--apply' ? 'new' : 'old'));
  },
);
