import { describe, expect, it } from 'vitest';
import { snapshotRedactor } from '../src/sources/cluster/redact.ts';
import type { Step } from '../src/world/timeline.ts';
import {
  apart,
  app,
  budgetOf,
  EKS_POOL,
  GKE_POOL,
  instanceGroup,
  node,
  nodes,
  podOn,
  running,
  unit,
  ZONE,
} from './support/placed.ts';
import { seatrial } from './support/project.ts';
import { cluster, namesOf, simulated } from './support/simulated.ts';

const AKS_POOL = 'kubernetes.azure.com/agentpool: main';
const KARPENTERS = 'karpenter.sh/nodepool: main';
const DO_NOT_DISRUPT = 'annotations: {karpenter.sh/do-not-disrupt: "true"}';
const LONE_DB = unit(
  running(['node-2'], '', { kind: 'StatefulSet', name: 'db' }),
  budgetOf('minAvailable: 1', 'db'),
);
const upgrade = (fragments: string, ...pools: string[]) =>
  simulated(cluster(fragments, ...pools), 'upgrade');
const annotatedNode = (name: string, labels: string, annotations: string) =>
  node(name, { labels }).replace('metadata: {', `metadata: {${annotations}, `);

/** Returns the most nodes that were being drained at once, and how many were added before any was. */
function paceOf(steps: readonly Step[]) {
  let [draining, atOnce] = [0, 0];
  for (const { type } of steps) {
    draining += Number(type === 'drain') - Number(type === 'node-removed');
    atOnce = Math.max(atOnce, draining);
  }
  const before = steps.slice(
    0,
    steps.findIndex(({ type }) => type === 'drain'),
  );
  return { atOnce, surge: before.filter(({ type }) => type === 'node-added').length };
}

describe('the pace of an upgrade', () => {
  const ON_EACH = running(['node-1', 'node-2', 'node-3', 'node-4', 'node-5']);

  it.each([
    [EKS_POOL, '', 2, 1],
    [EKS_POOL, 'maxUnavailable: 3', 3, 3],
    [EKS_POOL, 'maxSurge: 0', 0, 1],
    [GKE_POOL, 'maxSurge: 2, maxUnavailable: 1', 2, 3],
    [GKE_POOL, 'maxSurge: 0, maxUnavailable: 0', 0, 1],
    [AKS_POOL, 'maxSurge: 33%', 2, 2],
    [AKS_POOL, 'maxUnavailable: 2', 0, 2],
    ['kops.k8s.io/instancegroup: main', 'maxSurge: 1, maxUnavailable: 50%', 1, 3],
  ])('of %s with "%s" is a surge of %i and %i at once', async (label, set, surge, atOnce) => {
    const { steps, outcome } = await upgrade(unit(nodes(5, label), ON_EACH), `name: main, ${set}`);
    expect({ outcome, ...paceOf(steps) }).toEqual({ outcome: 'completes', surge, atOnce });
    expect(steps.filter(({ type }) => type === 'node-added')).toHaveLength(5);
  });

  it('is a tenth of a pool on AKS, which may take both replicas unless a budget holds them', async () => {
    const both = unit(nodes(11, AKS_POOL), running(['node-3', 'node-9']));
    const { summary, risks, code } = await upgrade(both);
    expect(summary).toContain('Deployment web may drop to no ready pod');
    expect([namesOf(risks), code]).toEqual([['Deployment/web'], 0]);
    const held = unit(
      nodes(11, AKS_POOL),
      running(['node-1', 'node-2']),
      budgetOf('maxUnavailable: 1'),
    );
    expect(await upgrade(held)).toMatchObject({ certain: true, risks: [], downtime: [] });
  });

  it('is one zone at a time on GKE', async () => {
    const zoned = ['a', 'b'].map((zone, at) =>
      node(`node-${at + 1}`, { labels: `${GKE_POOL}, ${ZONE}: ${zone}` }),
    );
    const { steps, risks } = await upgrade(
      unit(zoned, running(['node-1', 'node-2'])),
      'name: main, maxSurge: 2',
    );
    expect([paceOf(steps), risks]).toEqual([{ surge: 1, atOnce: 1 }, []]);
  });

  it("times a drain out at the pool's own limit, while the other nodes go on", async () => {
    const pool = 'name: main, maxUnavailable: 2, drainTimeout: 2m';
    const { summary, steps } = await upgrade(unit(nodes(9, EKS_POOL), LONE_DB), pool);
    expect(summary).toMatch(/on node node-2 after .* once its drain has had 2 minutes/);
    const types = steps.map(({ type }) => type);
    expect(types.indexOf('timeout')).toBeLessThan(types.lastIndexOf('drain'));
  });

  it.each([1, 0])('adds nothing first where kOps has a maxSurge of 0, unlike %i', async (surge) => {
    const group = instanceGroup(
      'main',
      `minSize: 3, maxSize: 3, rollingUpdate: {maxSurge: ${surge}}`,
    );
    const { steps, outcome } = await upgrade(
      unit(group, app(3, apart()), budgetOf('maxUnavailable: 1')),
    );
    expect([outcome, paceOf(steps)]).toEqual(['completes', { surge, atOnce: 1 }]);
  });

  it.each(['maxSurge: -1', 'maxUnavailable: 120%', 'drainTimeout: 30'])(
    'refuses %s',
    async (set) => {
      const { code, stderr } = await seatrial(cluster(app(1), `name: main, ${set}`), [
        'simulate',
        'upgrade',
      ]);
      expect([code, stderr]).toEqual([2, expect.stringContaining('seatrial.yaml')]);
    },
  );
});

const nodePool = (budgets = '', spec = '') =>
  `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: main}, spec: {template: {spec: {${spec}}}, disruption: {${budgets && `budgets: [${budgets}]`}}}}`;

describe('an upgrade by Karpenter', () => {
  const THREE = unit(nodes(3, KARPENTERS), running(['node-1', 'node-2', 'node-3']));
  const OPTED_OUT = podOn('node-2', 'solo', { label: 'solo', metadata: DO_NOT_DISRUPT });

  it.each([
    ['', 1],
    ['{nodes: "2"}', 2],
    ['{nodes: 100%}, {nodes: 50%}', 2],
    ['{nodes: "0", reasons: [Underutilized]}', 3],
  ])('with the budgets "%s" launches and drains %i at once', async (budgets, atOnce) => {
    const { steps, summary, certain } = await upgrade(unit(THREE, nodePool(budgets)));
    expect(summary).toMatch(/^Karpenter replaces 3 nodes/);
    expect([certain, paceOf(steps)]).toEqual([true, { surge: atOnce, atOnce }]);
  });

  it.each([
    '{nodes: "0"}',
    '{nodes: 0%, reasons: [Drifted]}',
    '{nodes: "0", schedule: "@daily", duration: 24h}',
  ])('replaces nothing with %s', async (budget) => {
    const { blocked, code, steps } = await upgrade(unit(app(3), nodePool(budget)));
    expect([namesOf(blocked), code, steps]).toEqual([['NodePool/main'], 1, []]);
  });

  it.each(['{nodes: "0", schedule: "0 9 * * 1-5", duration: 8h}', '{nodes: "${NODES}"}'])(
    'is not certain with %s',
    async (budget) => {
      const result = await upgrade(unit(THREE, nodePool(budget)));
      expect(result).toMatchObject({ outcome: 'completes', certain: false, code: 0 });
    },
  );

  it.each([
    ['Pod/solo', OPTED_OUT],
    ['StatefulSet/db', LONE_DB],
    [
      'Deployment/pinned',
      unit(
        running(['node-2'], 'nodeSelector: {kubernetes.io/hostname: node-2}', { name: 'pinned' }),
      ),
    ],
  ])('leaves the node of %s alone, and replaces the others', async (workload, holder) => {
    const { blocked, summary, steps } = await upgrade(unit(THREE, nodePool(), holder));
    expect(blocked).toMatchObject([{ workload, nodes: ['node-2'], certain: true }]);
    expect(summary).toContain('will never replace 1 node for drift');
    expect(steps.filter((step) => step.node === 'node-2')).toEqual([]);
  });

  it('deletes such pods once the grace period is over, but heeds an annotation on the node', async () => {
    const pool = nodePool('', 'terminationGracePeriod: 48h');
    const kept = annotatedNode('node-4', KARPENTERS, DO_NOT_DISRUPT);
    const { summary, blocked, downtime } = await upgrade(
      unit(THREE, kept, pool, LONE_DB, OPTED_OUT),
    );
    expect(summary).toMatch(/will wait 48 h on node node-2.*never replace 1 node for drift/);
    expect(namesOf(blocked)).toEqual(['Node/node-4', 'Pod/solo', 'StatefulSet/db']);
    expect(namesOf(downtime)).toContain('StatefulSet/db');
  });

  it('only waits for an opt-out that ends, and for a budget that recovers', async () => {
    const job = podOn('node-1', 'job-x', {
      owner: 'Job/job',
      label: 'job',
      metadata: DO_NOT_DISRUPT,
    });
    const result = await upgrade(
      unit(THREE, nodePool('{nodes: "3"}'), job, budgetOf('maxUnavailable: 1')),
    );
    expect(result).toMatchObject({ outcome: 'completes', risks: [{ workload: 'Job/job' }] });
  });

  it('leaves the other pools to their provider', async () => {
    const other = node('system-1', { labels: 'eks.amazonaws.com/nodegroup: system' });
    expect((await upgrade(unit(other, THREE))).summary).toMatch(
      /^EKS and Karpenter replace 4 nodes/,
    );
  });
});

describe('the nodes that an autoscaler cannot remove', () => {
  const autoscaler = (args = '') =>
    app(0, `containers: [{name: main, image: autoscaler, args: [${args}]}]`, {
      name: 'cluster-autoscaler',
    });
  const SCRATCH = 'volumes: [{name: tmp, emptyDir: {}}]';
  const owned = (spec: string, annotation = '') =>
    podOn('node-2', 'web-x', {
      owner: 'ReplicaSet/web',
      spec,
      metadata: `annotations: {${annotation}}`,
    });
  const SAFE = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
  const causesIn = async (...fragments: (string | string[])[]) => {
    const { unremovable = [] } = await simulated(
      cluster(unit(...fragments)),
      'drain --node node-2',
    );
    return unremovable.map(({ cause, certain }) => `${cause}${certain ? '' : '?'}`);
  };

  it.each([
    [['budget'], LONE_DB],
    [['bare-pod'], podOn('node-2', 'solo')],
    [['custom-controller'], podOn('node-2', 'db-1', { owner: 'Operator/db' })],
    [['local-storage'], owned(SCRATCH)],
    [['annotation'], owned('', `${SAFE}: "false"`)],
    [
      ['system-pod?'],
      podOn('node-2', 'dns-x', { owner: 'ReplicaSet/dns', metadata: 'namespace: kube-system' }),
    ],
    [[], owned(SCRATCH, `${SAFE}: "true"`)],
    [[], owned(SCRATCH, `${SAFE}-local-volumes: tmp`)],
    [[], owned('volumes: [{name: tmp, emptyDir: {medium: Memory}}]')],
    [[], podOn('node-2', 'agent-x', { owner: 'DaemonSet/agent', spec: SCRATCH })],
  ])('are held from the cluster autoscaler by %j (%#)', async (causes, pods) => {
    expect(await causesIn(nodes(2), autoscaler(), pods)).toEqual(causes);
  });

  it('depend on its flags, and on whether there is one', async () => {
    const flag = '--skip-nodes-with-local-storage=false';
    expect(await causesIn(nodes(2), autoscaler(flag), owned(SCRATCH))).toEqual([]);
    expect(await causesIn(nodes(2, GKE_POOL), owned(SCRATCH))).toEqual(['local-storage?']);
    expect(await causesIn(nodes(2), owned(SCRATCH))).toEqual([]);
    const saved = {
      spec: {
        containers: [{ command: ['./cluster-autoscaler', flag] }],
        disruption: { budgets: [{ nodes: '0', reasons: ['Drifted'], duration: '8h' }] },
      },
    };
    expect(snapshotRedactor()(saved)).toEqual(saved);
  });

  it('are not held from Karpenter by bare pods or local storage', async () => {
    const held = [podOn('node-2', 'solo', { spec: SCRATCH }), LONE_DB, nodePool('{nodes: "0"}')];
    expect(await causesIn(nodes(2, KARPENTERS), held)).toEqual(['pool-budget', 'budget']);
  });

  it.each(['text', 'html'])(
    'are named in %s, for the one pod that has the annotation',
    async (format) => {
      const marked = podOn('node-2', 'web-y', {
        owner: 'ReplicaSet/web',
        metadata: DO_NOT_DISRUPT,
      });
      const plain = podOn('node-1', 'web-x', { owner: 'ReplicaSet/web' });
      const folder = cluster(unit(nodes(3, KARPENTERS), plain, marked));
      const { stdout } = await seatrial(folder, [
        'simulate',
        'drain',
        '--node',
        'node-1,node-2',
        '--format',
        format,
      ]);
      expect(stdout.match(/Karpenter cannot remove [^:]*/g)).toEqual([
        'Karpenter cannot remove node-2, because of ReplicaSet web',
      ]);
    },
  );
});

it("forgets a DaemonSet's Pending pod once the node that it waits for has gone", async () => {
  const onSmallNode = `{kind: Pod, metadata: {name: agent-2, labels: {app: agent}, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, controller: true}]},
    spec: {containers: [{name: agent, resources: {requests: {cpu: 1}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-2]}]}]}}}},
    status: {phase: Pending}}`;
  const filler = podOn('node-2', 'filler', {
    owner: 'DaemonSet/filler',
    spec: 'nodeSelector: {kubernetes.io/hostname: node-2}, containers: [{name: filler, resources: {requests: {cpu: 3500m}}}]',
  });
  const { unschedulable } = await upgrade(unit(nodes(2, GKE_POOL), filler, onSmallNode));
  expect(namesOf(unschedulable)).toEqual([]);
});
