import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { checked, project, seatrial } from './support/project.ts';

const SNAPSHOT = readFileSync(
  new URL('fixtures/clusters/snapshot-v1.json', import.meta.url),
  'utf8',
);

/** A whole cluster with a Deployment, its one pod and its budget, less the kinds that were not read. */
function reading({ unread = {}, namespace, edit = (_byKind) => {}, extra = [] } = {}) {
  const { items } = JSON.parse(SNAPSHOT);
  const byKind = Object.fromEntries(items.map((item) => [item.kind, item]));
  byKind.Snapshot.spec.namespace = namespace;
  byKind.Snapshot.spec.unseen = Object.keys(unread).map((resource) => ({
    resource,
    reason: 'forbidden',
  }));
  edit(byKind);
  const read = [...extra, ...items].filter(({ kind }) => !Object.values(unread).includes(kind));
  return project({ 'a.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: read }) });
}

async function found(options) {
  const { result } = await checked(reading(options), ['a.json']);
  return result.findings.map(({ severity, rule }) => `${severity} ${rule}`);
}

async function simulated(options, ...args) {
  const { stdout } = await seatrial(reading(options), [
    'simulate',
    ...args,
    'a.json',
    '--format',
    'json',
  ]);
  return JSON.parse(stdout);
}

const eachPod = (change) => (byKind) => {
  for (const { spec } of [
    byKind.Deployment.spec.template,
    byKind.ReplicaSet.spec.template,
    byKind.Pod,
  ])
    change(spec);
};

const inShop = (apiVersion, kind, spec) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', namespace: 'shop', uid: kind },
  spec,
});

describe('a cluster that was read in part', () => {
  const noBudgets = { poddisruptionbudgets: 'PodDisruptionBudget' };

  it('lacks a budget only if the budgets were listed', async () => {
    const edit = ({ Deployment, PodDisruptionBudget }) => {
      Deployment.spec.replicas = 3;
      PodDisruptionBudget.metadata.namespace = 'other';
    };
    const extra = [inShop('v1', 'Service', { selector: { app: 'web' }, ports: [{ port: 80 }] })];
    expect(await found({ edit, extra })).toContain('warning no-budget');
    expect(await found({ edit, extra, unread: noBudgets })).not.toContain('warning no-budget');
  });

  it("lacks an autoscaler's target only if such workloads were listed", async () => {
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'db' };
    const extra = [
      inShop('autoscaling/v2', 'HorizontalPodAutoscaler', { scaleTargetRef, maxReplicas: 3 }),
    ];
    const missing = 'warning autoscaler-target-missing';
    expect(await found({ extra })).toContain(missing);
    expect(await found({ extra, unread: { statefulsets: 'StatefulSet' } })).not.toContain(missing);
  });

  it('has no node for a pod only if the pools that make nodes were listed', async () => {
    const edit = (byKind) => {
      byKind.Pod.status = { phase: 'Pending' };
      const nodeSelector = { 'karpenter.sh/nodepool': 'gpu' };
      eachPod((spec) => Object.assign(spec, { nodeSelector, nodeName: undefined }))(byKind);
    };
    expect(await found({ edit })).toContain('error no-node-fits');
    expect(await found({ edit, unread: { nodepools: 'NodePool' } })).not.toContain(
      'error no-node-fits',
    );
  });

  it('may satisfy an affinity with the pods of another namespace', async () => {
    const term = {
      namespaces: ['cache'],
      topologyKey: 'kubernetes.io/hostname',
      labelSelector: { matchLabels: { app: 'cache' } },
    };
    const edit = eachPod(
      (spec) =>
        (spec.affinity = {
          podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] },
        }),
    );
    expect(await found({ edit })).toContain('error rollout-stalls');
    expect(await found({ edit, namespace: 'shop' })).not.toContain('error rollout-stalls');
  });

  it('says with each workload what was not read', async () => {
    const { result } = await checked(reading({ unread: noBudgets }), ['a.json']);
    expect(result.workloads[0].unseen).toContain('poddisruptionbudgets');
  });

  it('promises no drain without the budgets', async () => {
    expect(await simulated({ unread: noBudgets }, 'drain', '--node', 'node-1')).toMatchObject({
      outcome: 'completes',
      certain: false,
      summary: expect.stringContaining('budgets could not be read'),
    });
  });
});

describe('a snapshot', () => {
  it('does not take two redacted probe headers for the same', async () => {
    const withHeader = (value) =>
      eachPod(({ containers: [web] }) => {
        const probe = { httpGet: { port: 80, httpHeaders: [{ name: 'X-Check', value }] } };
        Object.assign(web, { livenessProbe: probe, readinessProbe: probe });
      });
    const extra = [inShop('v1', 'Service', { selector: { app: 'web' }, ports: [{ port: 80 }] })];
    const rule = 'liveness-as-strict-as-readiness';
    expect(String(await found({ extra, edit: withHeader('deep') }))).toContain(rule);
    expect(String(await found({ extra, edit: withHeader('${redacted}') }))).not.toContain(rule);
  });

  it('lets a drain evict a pod that cannot pull its image', async () => {
    const edit = ({ Pod }) => {
      const state = { waiting: { reason: 'ImagePullBackOff' } };
      Pod.status = { phase: 'Pending', containerStatuses: [{ name: 'web', state }] };
    };
    expect((await simulated({ edit }, 'drain', '--node', 'node-1')).outcome).toBe('completes');
  });

  it('shows in an upgrade the Helm release that will be stuck', async () => {
    const { risks } = await simulated({}, 'upgrade', '--target-version', '1.25');
    expect(risks.map(({ workload }) => workload)).toContain('HelmRelease/reports');
  });

  it('is checked whatever number of replicas it asks for', async () => {
    const edit = ({ Deployment, ReplicaSet }) => {
      for (const { spec } of [Deployment, ReplicaSet]) spec.replicas = 2e9;
    };
    expect(await found({ edit })).toContain('warning deprecated-api');
  });
});
