import { describe, expect, it } from 'vitest';
import { formatDuration } from '../src/base/duration.ts';
import { check } from '../src/index.ts';
import { manifests } from './support/manifests.ts';
import {
  apart,
  app,
  budgetOf,
  eksctl,
  GKE_POOL,
  instanceGroup,
  karpenter,
  node,
  nodes,
  podOn,
  requesting,
  running,
  tolerating,
  unit,
  UNREADY,
  ZONE,
} from './support/placed.ts';
import { project, seatrial } from './support/project.ts';
import { cluster, namesOf, simulated } from './support/simulated.ts';

const THREE = ['node-1', 'node-2', 'node-3'];
const ZONED = THREE.map((name, at) =>
  node(name, { labels: `${ZONE}: ${at < 2 ? 'a' : 'b'}, size: ${at > 0 ? 'large' : 'small'}` }),
);
const ONE_DOWN = budgetOf('maxUnavailable: 1');
const HOOK = [
  '{kind: Job, metadata: {name: migrate, uid: job}}',
  podOn('node-1', 'migrate-x', { owner: 'Job/migrate', status: 'phase: Succeeded' }),
];
const LONE_DB = unit(
  running(['node-2'], '', { kind: 'StatefulSet', name: 'db' }),
  budgetOf('minAvailable: 1', 'db'),
);
const BIG = requesting('cpu: 3');

describe('simulate drain', () => {
  const drain = (fragments: string, flags = '--node node-1') =>
    simulated(cluster(fragments), `drain ${flags}`);

  it('shows the evictions, waits and replacements in order', async () => {
    const { text, code } = await drain(unit(nodes(2), running(['node-1', 'node-1']), ONE_DOWN));
    expect(code).toBe(0);
    expect(text).toMatchInlineSnapshot(`
      "completes  drain
      Draining node-1 completes in about 7 s.

                    0                                                  10 s
        web-abc-p0 █░░░░░░░░░░░                                                node-1
        web-abc-p1 █✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗░░░░░░░░░░░                     node-1
        web-abc-1   ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒███████████████████████████████ node-2
        web-abc-2                              ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒████ node-2
        ▒ not ready  █ ready  ✗ eviction refused  ░ stopping

      Steps
         0 s  node-1 is cordoned
              web-abc-p0 is evicted from node-1
              web-abc-p1 has to wait (429): Cannot evict pod as it would violate the
                pod's disruption budget. The disruption budget web needs 1 healthy
                pods and has 1 currently
              web-abc-1 starts on node-2
         5 s  web-abc-1 is ready
              web-abc-p1 is evicted from node-1
              web-abc-2 starts on node-2
         7 s  the drain ends
        10 s  web-abc-2 is ready

      Assumed
        - Pods start in 5 s and stop in 2 s, unless probes or hooks say more.
      "
    `);
  });

  it('says which budget blocks, and what Kubernetes will answer', async () => {
    const { text, code } = await drain(
      unit(nodes(3), running(THREE), ONE_DOWN, HOOK),
      '--node node-2',
    );
    expect(code).toBe(1);
    expect(text).toMatchInlineSnapshot(`
      "blocked  drain
      Draining node-2 will not finish: Deployment web stays on it.

                    0
        web-abc-p1 █✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗ node-2
        █ ready  ✗ eviction refused

      Steps
        0 s  node-2 is cordoned
             web-abc-p1 has to wait (429): Cannot evict pod as it would violate the
               pod's disruption budget. The disruption budget web is still being
               processed by the server.

      Blocked
        - Deployment web on node-2: budget web also selects the finished pod of Job
          migrate on node-1, and a Job has no replica count, so it allows no eviction.
          Kubernetes says: Cannot evict pod as it would violate the pod's disruption
          budget. The disruption budget web is still being processed by the server.

      To change
        - Job migrate: give its pods labels that budget web does not select; for now,
          delete its finished pods

      Assumed
        - Pods start in 5 s and stop in 2 s, unless probes or hooks say more.
      "
    `);
  });

  it.each([
    ['maxUnavailable: 0', 'change it to maxUnavailable: 1'],
    ['minAvailable: 100%', 'change it to maxUnavailable: 1'],
    ['minAvailable: 3', 'change it to maxUnavailable: 1, or run more replicas'],
    ['', 'set maxUnavailable: 1'],
  ])('proposes only what cures a budget of "%s"', async (limit, change) => {
    const { changes } = await drain(unit(nodes(3), running(THREE), budgetOf(limit)));
    expect(changes).toEqual([`PodDisruptionBudget web: ${change}`]);
  });

  it.each([
    [
      'two budgets',
      unit(running(THREE), ONE_DOWN, budgetOf('minAvailable: 1, selector: {}', 'all')),
      'the budgets web and all both select',
    ],
    [
      'unready pods',
      unit(running(THREE, '', { status: UNREADY }), ONE_DOWN),
      'of Deployment web are not ready',
    ],
    [
      'a template that names the node',
      unit(app(1, 'nodeName: node-1')),
      'lands on the drained node again',
    ],
  ])('is blocked by %s', async (_name, fragments, reason) => {
    const { blocked } = await drain(unit(nodes(3), fragments));
    expect(blocked).toMatchObject([{ nodes: ['node-1'], reason: expect.stringContaining(reason) }]);
  });

  it('does not say that kubectl hangs on a pod that only comes back', async () => {
    const { summary } = await drain(unit(nodes(3), app(1, 'nodeName: node-1')));
    expect(summary).toContain('leave pods behind');
  });

  it('says why a pod stays Pending on each node', async () => {
    const { outcome, unschedulable } = await drain(unit(nodes(3), running(THREE, apart())));
    expect(outcome).toBe('completes');
    expect(unschedulable[0].obstacles).toEqual([
      { nodes: ['node-1'], reason: 'is cordoned' },
      { nodes: ['node-2', 'node-3'], reason: 'has a pod that this one must not be near' },
    ]);
  });

  it('lists the flags that kubectl will need', async () => {
    const { flags, downtime } = await drain(
      unit(
        nodes(2),
        running(['node-1', 'node-2'], 'volumes: [{name: scratch, emptyDir: {}}]'),
        running(['node-1', 'node-2'], '', { kind: 'DaemonSet', name: 'logs' }),
        podOn('node-1', 'debug', { label: 'debug' }),
      ),
    );
    expect(flags).toEqual([
      { flag: '--ignore-daemonsets', reason: 'leaves the pods of DaemonSet logs' },
      { flag: '--delete-emptydir-data', reason: 'loses the emptyDir data of Deployment web' },
      { flag: '--force', reason: 'permanently deletes Pod debug' },
    ]);
    expect(downtime).toMatchObject([{ workload: 'Pod/debug', fewestReady: 0, readyAfter: 0 }]);
  });

  it.each([
    ['--node node-1 --node node/node-3 --node node-3', 'node-1 node-3'],
    ['--node node-1,node-2', 'node-1 node-2'],
    ['--zone a', 'node-1 node-2'],
    ['-l size=large', 'node-2 node-3'],
    ['-l size!=large,!gpu', 'node-1'],
    ['--selector size==large --zone a', 'node-2'],
  ])('with %s cordons %s', async (flags, names) => {
    const { steps } = await drain(unit(ZONED, running(THREE)), flags);
    const cordoned = steps.filter(({ type }) => type === 'cordon');
    expect(cordoned.map((step) => step.node).join(' ')).toBe(names);
  });

  it('takes a set in a selector', async () => {
    const args = ['simulate', 'drain', '-l', `size in (small, medium),${ZONE} notin (b)`];
    const { stdout } = await seatrial(cluster(unit(ZONED, running(THREE))), args);
    expect(stdout).toContain('Draining node-1 completes');
  });

  it('says "may" of what hangs on the scheduler, and does not fail on it', async () => {
    // If the small pod is put on the larger node first, the large one no longer fits there.
    const cwd = cluster(
      unit(
        nodes(2),
        node('node-3', { allocatable: 'cpu: 2' }),
        running(['node-1'], BIG),
        running(['node-1', 'node-2'], '', { name: 'idle' }),
        running(['node-1'], requesting('cpu: 1500m'), { name: 'api' }),
      ),
    );
    const { unschedulable, risks, code } = await simulated(
      cwd,
      'drain --node node-1 --fail-on pending',
    );
    expect(namesOf([...risks, ...unschedulable.filter(({ certain }) => !certain)])).toEqual([
      'Deployment/web',
    ]);
    expect(code).toBe(0);
    expect((await simulated(cwd, 'drain --node node-1 --fail-on risk')).code).toBe(1);
  });

  it.each([
    ['blocked', unit(running(THREE), budgetOf('maxUnavailable: 0')), [1, 1, 1, 1, 1, 0]],
    [
      'outage',
      running(['node-1'], 'nodeSelector: {kubernetes.io/hostname: node-1}'),
      [0, 1, 1, 1, 1, 0],
    ],
    ['pending', unit(running(THREE, apart())), [0, 0, 1, 1, 1, 0]],
    ['downtime', unit(running(['node-1'])), [0, 0, 0, 1, 1, 0]],
    ['nothing', unit(running(THREE)), [0, 0, 0, 0, 0, 0]],
  ])('has an exit code for %s at each --fail-on', async (_name, fragments, codes) => {
    const cwd = cluster(unit(nodes(3), fragments));
    const runs = ['blocked', 'outage', 'pending', 'downtime', 'risk', 'never'].map((level) =>
      seatrial(cwd, ['simulate', 'drain', '--node', 'node-1', '--fail-on', level]),
    );
    expect((await Promise.all(runs)).map(({ code }) => code)).toEqual(codes);
  });

  it('fails by default on an outage, and not on a dip that recovers', async () => {
    const outage = await drain(unit(nodes(1), running(['node-1'])));
    expect([outage.code, outage.text.split('\n')[0]]).toEqual([1, 'outage  drain']);
    expect((await drain(unit(nodes(2), running(['node-1'])))).code).toBe(0);
  });

  it('lists what it left out in every format', async () => {
    const cwd = project({
      'app.yaml': manifests(unit(nodes(2), running(['node-1']))),
      'db.yaml':
        'apiVersion: example.com/v1\nkind: Cluster\nmetadata: { name: db }\nspec: { image: db, replicas: 2 }',
      'main.tf': 'resource "helm_release" "ingress" {}',
    });
    const { unseen, text } = await simulated(cwd, 'drain --node node-1');
    expect(unseen.map(({ subject }) => subject)).toEqual(['Cluster db', 'main.tf']);
    const html = await seatrial(cwd, ['simulate', 'drain', '--node=node-1', '--format=html']);
    for (const report of [text, html.stdout])
      expect(report).toMatch(/Not seen[^]*Cluster db[^]*main\.tf/);
  });

  it('keeps the pod that is in trouble in a timeline of too many', async () => {
    const crowd = running(Array.from({ length: 40 }, () => 'node-2'));
    const { text } = await drain(unit(nodes(2), crowd, LONE_DB), '--node node-2');
    expect(text).toMatch(/db-0 +█✗+ node-2/);
    expect(text).toContain('and 57 more lanes');
  });
});

describe('simulate deploy', () => {
  const HPA = '{kind: HorizontalPodAutoscaler, spec: {minReplicas: 2, maxReplicas: 10}}';
  const SCALED = unit(app(2, requesting('cpu: 1')), HPA);

  it('shows the steps and the extremes, with no nodes known', async () => {
    const { text } = await simulated(cluster(app(2)), 'deploy');
    expect(text).toMatchInlineSnapshot(`
      "completes  deploy
      A rollout of Deployment web completes in about 12 s.

                   0                                               12 s
        web-1     ██████████████████████░░░░░░░░░                          any-node-1
        web-2     ████████████████████████████████████████████░░░░░░░░     any-node-2
        web-new-1  ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒██████████████████████████████████ any-node-3
        web-new-2                       ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒████████████ any-node-4
        ▒ not ready  █ ready  ░ stopping

      Steps
         0 s  web-new-1 starts on any-node-3
         5 s  web-new-1 is ready
              web-1 is told to stop
              web-new-2 starts on any-node-4
        10 s  web-new-2 is ready
              web-2 is told to stop

      Pods
        - At least 2 of 2 available throughout.
        - At most 4 alive at once, if old pods use their whole grace period.
        - With an image that never gets ready, it stops at 1 new pod, and 2 of 2 stay
          available. Nothing rolls it back.

      Assumed
        - The placement is assumed: pods that the input does not show were spread over
          the nodes first.
        - No nodes were seen, so every pod is taken to find one.
        - Pods start in 5 s and stop in 2 s, unless probes or hooks say more.
      "
    `);
  });

  it.each([
    ['the default strategy', app(4), 3, 8, { available: 3, newPods: 2 }],
    [
      'no pod unavailable',
      app(4, '', { spec: 'strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}' }),
      4,
      8,
      { available: 4, newPods: 1 },
    ],
    [
      'Recreate',
      app(4, '', { spec: 'strategy: {type: Recreate}' }),
      0,
      4,
      { available: 0, newPods: 4 },
    ],
    ['a StatefulSet', app(4, '', { kind: 'StatefulSet' }), 3, 4, { available: 3, newPods: 1 }],
    ['a DaemonSet', 'kind: DaemonSet', 3, 4, { available: 3, newPods: 1 }],
  ])('counts the pods of %s', async (_name, workload, fewestAvailable, mostAlive, badImage) => {
    const { rollout } = await simulated(cluster(unit(nodes(4), workload)), 'deploy');
    expect(rollout).toEqual({ replicas: 4, updated: 4, fewestAvailable, mostAlive, badImage });
  });

  it('says where it stalls, and tries another size', async () => {
    const cwd = cluster(unit(nodes(3), running(THREE, apart())));
    expect(await simulated(cwd, 'deploy -w deploy/web')).toMatchObject({
      code: 1,
      summary: 'A rollout of Deployment web will stall with 0 of 3 pods replaced.',
    });
    expect(await simulated(cwd, 'deploy --replicas 2')).toMatchObject({
      code: 0,
      outcome: 'completes',
    });
  });

  it('only may stall where an autoscaler could not be seen', async () => {
    const fragments = unit(nodes(3, GKE_POOL), running(THREE, apart()));
    expect(await simulated(cluster(fragments), 'deploy')).toMatchObject({
      outcome: 'blocked',
      certain: false,
      code: 0,
    });
    expect((await simulated(cluster(fragments, 'name: main, nodes: 3'), 'deploy')).code).toBe(1);
  });

  it('has nothing to do at zero replicas', async () => {
    const { summary, text } = await simulated(cluster(app(0)), 'deploy');
    expect(summary).toBe('Deployment web has no pods, so a rollout has nothing to replace.');
    expect(text).not.toContain('0 of 0');
  });

  it.each([
    ['160', SCALED, 'goes from 2 to 4 replicas in 15 s. The same load is then 80%.'],
    ['85%', SCALED, 'stays at 2 replicas.'],
    ['800', SCALED, 'to 10 replicas, which is its maximum, in 45 s. The same load is then 160%.'],
    [
      '800',
      unit(SCALED, nodes(2)),
      'Only 8 of them can run: each of node-1 and node-2 has too little free cpu.',
    ],
    [
      '800',
      unit(SCALED, '{kind: ResourceQuota, spec: {hard: {pods: 5}}}'),
      'Only 5 of them can run: ResourceQuota',
    ],
    [
      '800',
      unit(app(2, `${requesting('cpu: 1')}, ${apart()}`), HPA),
      'The same load is then 160%.',
    ],
    ['160', unit(app(2), HPA), 'does nothing: container web has no CPU request.'],
  ])('shows the autoscaler at --cpu %s: %#', async (percent, fragments, expected) => {
    const { autoscaler } = await simulated(cluster(fragments), `deploy --cpu ${percent}`);
    expect(autoscaler.summary).toContain(expected);
  });

  it('takes a bare name for the workload that rolls', async () => {
    const { summary } = await simulated(cluster(unit(app(2), 'kind: CronJob')), 'deploy -w web');
    expect(summary).toContain('Deployment web');
  });
});

describe('simulate restart', () => {
  const NEVER = 'restartPolicy: Never';

  it.each([
    [NEVER, 'phase: Running', ['Pod/task']],
    [NEVER, 'phase: Pending', ['Pod/task']],
    [NEVER, 'phase: Succeeded', []],
    [`${NEVER}, containers: [{name: task, restartPolicy: Always}]`, 'phase: Running', []],
    ['restartPolicy: OnFailure', 'phase: Running', []],
  ])('knows whether a bare pod with {%s} and {%s} is lost', async (spec, status, lost) => {
    const cwd = cluster(unit(nodes(1), podOn('node-1', 'task', { spec, status })));
    const { blocked, code, certain } = await simulated(cwd, 'restart');
    expect([namesOf(blocked), code, certain]).toEqual([lost, lost.length, true]);
    const { workloads } = await check({ cwd, confirmFixes: false });
    expect(workloads.filter(({ verdicts }) => verdicts.restart === 'down')).toHaveLength(
      lost.length,
    );
  });

  it('fails the pod of a Job that never restarts, which makes another', async () => {
    const job = `{kind: Job, metadata: {name: task, uid: task}, spec: {template: {spec: {${NEVER}}}}}`;
    const pod = podOn('node-1', 'task-a', { owner: 'Job/task', spec: NEVER });
    const result = await simulated(cluster(unit(nodes(1), job, pod)), 'restart');
    expect(result).toMatchObject({ code: 0, risks: [{ workload: 'Job/task' }] });
    expect(result.summary).toContain('does not restart 1 pod');
    expect(result.text).toContain('task-1 starts on node-1');
  });

  const ON_WEB = 'nodeSelector: {pool: web}';

  it('says which pods are refused, and which cannot come back', async () => {
    const cwd = cluster(
      unit(
        node('node-1'),
        node('node-2', { labels: 'pool: web' }),
        running(['node-1', 'node-2'], ON_WEB),
        running(['node-1'], 'nodeSelector: {pool: gone}', { name: 'api' }),
        podOn('node-1', 'debug', { label: 'debug', spec: ON_WEB }),
      ),
    );
    const { refused, blocked, code } = await simulated(cwd, 'restart --node node-1');
    expect(namesOf(refused)).toEqual(['Deployment/api', 'Deployment/web', 'Pod/debug']);
    expect(namesOf(blocked)).toEqual(['Deployment/api', 'Pod/debug']);
    expect(code).toBe(1);
    expect((await simulated(cwd, 'restart --node node-2')).refused).toEqual([]);
  });

  it('warns of beta labels, and shows what follows when they are missing', async () => {
    const cwd = cluster(
      app(2, 'nodeSelector: {beta.kubernetes.io/os: linux}'),
      'name: main, nodes: 2',
    );
    expect(await simulated(cwd, 'restart')).toMatchObject({
      refused: [],
      risks: [{ workload: 'Deployment/web' }],
    });
    const { refused, risks } = await simulated(cwd, 'restart --without-beta-labels');
    expect(refused.map(({ status }) => status)).toEqual(['NodeAffinity', 'NodeAffinity']);
    expect(risks).toEqual([]);
  });

  it('reboots only the nodes that the pods name, if no others are known', async () => {
    const { summary } = await simulated(cluster(unit(running(['node-1', 'node-2']))), 'restart');
    expect(summary).toContain('After a reboot of node-1 and node-2, every pod comes back');
  });
});

describe('simulate upgrade', () => {
  const STUCK = unit(nodes(2), running(['node-1', 'node-2']), LONE_DB);

  it('draws the roll, and where it ends', async () => {
    const { text } = await simulated(cluster(STUCK), 'upgrade');
    expect(text).toMatchInlineSnapshot(`
      "blocked  upgrade
      The upgrade will end in PodEvictionFailure on node node-2 after about 17 min
      32 s, once its drain has had 15 minutes, because of StatefulSet db.

                0                                                     18 min 32 s
        node-2 ██████····░✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗✗
        node-3  ▒▒▒▒▒███████████████████████████████████████████████████████████████
        node-4  ▒▒▒▒▒███████████████████████████████████████████████████████████████
        node-1 ██████░░░░
        · cordoned  ▒ joining  █ ready  ✗ blocked  ░ draining

      Steps
                0 s  node-3 is added in place of node-1
                     node-4 is added in place of node-2
               90 s  node-3 is ready
                     node-4 is ready
                     node-1 is cordoned
                     node-2 is cordoned
                     node-1 is being drained
         2 min 32 s  node-1 is removed
                     node-2 is being drained
         2 min 37 s  node-2 cannot be emptied
        17 min 32 s  node-2 still has pods after 15 min
        18 min 32 s  node-2 is removed

      Blocked
        - StatefulSet db on node-2: budget db (minAvailable 1) needs 1 healthy pod and
          has 1, so it never has one to spare.
          Kubernetes says: Cannot evict pod as it would violate the pod's disruption
          budget. The disruption budget db needs 1 healthy pods and has 1 currently

      To change
        - PodDisruptionBudget db: change it to maxUnavailable: 1, or run more replicas

      Assumed
        - Pods start in 5 s and stop in 2 s, unless probes or hooks say more.
        - The provider is taken to be EKS; --provider names another.
        - The nodes may be taken in another order, and then a drain times out sooner
          or later.
        - Past the first timeout the roll was continued by force, to find the other
          blockers.
      "
    `);
  });

  it.each([
    [
      'eks',
      'The upgrade will end in PodEvictionFailure on node node-2 after WHEN, once its drain has had 15 minutes, because of StatefulSet db.',
    ],
    [
      'aks',
      'The upgrade will end in UpgradeFailed on node node-2 after WHEN, once its drain has had 30 minutes, because of StatefulSet db.',
    ],
    [
      'kops',
      'The upgrade will end in a drain timeout on node node-2 after WHEN, once its drain has had 15 minutes, because of StatefulSet db.',
    ],
    [
      'gke',
      'GKE will wait 60 minutes on node node-2, until WHEN into the upgrade, and then delete the pods of StatefulSet db in spite of their budgets: an outage of StatefulSet db.',
    ],
  ])('ends as %s does', async (provider, summary) => {
    const cwd = cluster(unit(STUCK, running(['node-1'], '', { name: 'cache' })));
    const result = await simulated(cwd, `upgrade --provider ${provider}`);
    const { atSeconds } = result.steps.find(({ type }) => type === 'timeout');
    expect(result).toMatchObject({
      summary: summary.replace('WHEN', `about ${formatDuration(atSeconds)}`),
      code: 1,
    });
  });

  it.each([
    ['GKE', unit(nodes(2, GKE_POOL))],
    ['AKS', unit(nodes(2, 'kubernetes.azure.com/agentpool: main'))],
    ['kOps', instanceGroup('nodes', '')],
    ['EKS', eksctl('managedNodeGroups: [{name: main}]')],
  ])('recognises %s, whose surge makes room for pods that keep apart', async (name, fleet) => {
    const result = await simulated(cluster(unit(fleet, app(2, apart()), ONE_DOWN)), 'upgrade');
    expect(result.summary).toContain(`${name} replaces 2 nodes`);
    expect(result).toMatchObject({ code: 0, unschedulable: [], downtime: [] });
  });

  it('names a Job that two budgets would hold while it runs, as a drain does', async () => {
    const budgets = ['a', 'b'].map((name) => budgetOf('minAvailable: 1, selector: {}', name));
    const cwd = cluster(unit(nodes(2), '{kind: Job, metadata: {name: task}}', budgets));
    for (const line of ['upgrade', 'drain --node node-1'])
      expect(await simulated(cwd, line)).toMatchObject({
        code: 0,
        risks: [{ workload: 'Job/task' }],
      });
  });

  it('lists every blocker, and says once the change that they share', async () => {
    const names = Array.from({ length: 20 }, (_, at) => `app-${at}`);
    const apps = names.flatMap((name) => [app(1, '', { name }), budgetOf('minAvailable: 1', name)]);
    const { blocked, changes, text } = await simulated(cluster(unit(nodes(3), apps)), 'upgrade');
    expect([blocked.length, changes.length]).toEqual([20, 1]);
    expect(changes[0]?.match(/app-\d+/g)?.toSorted()).toEqual(names.toSorted());
    expect(text.match(/Kubernetes says/g)).toHaveLength(20);
  });

  it("does not count on a hook's node being drained first, and says so", async () => {
    const result = await simulated(
      cluster(unit(nodes(3), running(THREE), ONE_DOWN, HOOK)),
      'upgrade',
    );
    expect(result.changes).toEqual([expect.stringContaining('Job migrate: give its pods labels')]);
    expect(result.assumptions).toContainEqual(expect.stringContaining('Drained last: node-1'));
  });

  it('rolls only the pool that is named', async () => {
    const cwd = cluster(
      unit(app(1, `nodeSelector: {pool: db}, ${tolerating('db')}`), budgetOf('minAvailable: 1')),
      'name: general, nodes: 2',
      'name: db, nodes: 1, labels: {pool: db}, taints: [db:NoSchedule]',
    );
    expect((await simulated(cwd, 'upgrade --pool general')).code).toBe(0);
    expect((await simulated(cwd, 'upgrade --pool db')).code).toBe(1);
  });

  it('finds what the target version no longer has', async () => {
    const cwd = cluster(
      unit(
        app(2, 'volumes: [{name: data, glusterfs: {}}]'),
        app(2, 'nodeSelector: {failure-domain.beta.kubernetes.io/zone: a}', { name: 'api' }),
        '{kind: CronJob, apiVersion: batch/v1beta1}',
      ),
      'name: general, nodes: 2',
    );
    const before = await simulated(cwd, 'upgrade --kube-version 1.23 --target-version 1.24');
    expect([before.blocked, namesOf(before.risks)]).toEqual([[], ['Deployment/api']]);
    const after = await simulated(cwd, 'upgrade --kube-version 1.23 --target-version 1.26');
    expect(after.blocked).toMatchObject([{ reason: expect.stringContaining('glusterfs') }]);
    expect(namesOf(after.risks)).toEqual(['CronJob/web', 'Deployment/api']);
  });
});

describe('where the nodes and pods come from', () => {
  const STRICT = unit(app(2), budgetOf('maxUnavailable: 0'));

  it('places manifests on pools, and says what it assumed', async () => {
    const { assumptions, blocked } = await simulated(
      cluster(STRICT, 'name: main'),
      'drain --node main-1',
    );
    expect(namesOf(blocked)).toEqual(['Deployment/web']);
    expect(assumptions.slice(0, 3)).toEqual([
      expect.stringContaining('The placement is assumed'),
      'No size is given: 3 nodes in main, and more as needed.',
      'CPU and memory are not known, and never run out, in main.',
    ]);
  });

  it('tells of a blocker that it happened to put on another node', async () => {
    const { outcome, risks } = await simulated(
      cluster(STRICT, 'name: main, nodes: 3'),
      'drain --node main-3',
    );
    expect(outcome).toBe('completes');
    expect(risks).toMatchObject([
      { reason: expect.stringContaining('blocks the drain if it runs there') },
    ]);
  });

  it('rests no failure on a replica count that it does not know', async () => {
    const cwd = cluster(unit(app('"${N}"'), budgetOf('minAvailable: 1')), 'name: main, nodes: 2');
    expect(await simulated(cwd, 'upgrade')).toMatchObject({
      outcome: 'blocked',
      certain: false,
      code: 0,
    });
  });

  it('says that it left out a budget that it cannot read', async () => {
    const cwd = cluster(unit(app(2), budgetOf('minAvailable: "${N}"')), 'name: main, nodes: 2');
    expect((await simulated(cwd, 'upgrade')).assumptions).toContainEqual(
      expect.stringMatching(/^Left out.*PodDisruptionBudget web/),
    );
  });

  it('lets Karpenter make the nodes', async () => {
    const cwd = cluster(unit(karpenter(), app(2, apart())));
    const { steps, unschedulable } = await simulated(cwd, 'drain --node default-1');
    expect(steps).toContainEqual(
      expect.objectContaining({ type: 'node-added', node: 'default-3' }),
    );
    expect(unschedulable).toEqual([]);
  });

  it('knows real pods by their own nodes, whatever pools the settings have', async () => {
    const cwd = cluster(LONE_DB, 'name: main, nodes: 2');
    expect((await simulated(cwd, 'drain --node node-2')).code).toBe(1);
  });

  const FILES = {
    'app.yaml': manifests(STRICT),
    'a.yaml': manifests(instanceGroup('a', 'minSize: 1, taints: [a:NoSchedule]')),
    'b.yaml': manifests(instanceGroup('b', 'minSize: 2')),
  };

  it.each(['app.yaml --nodes a.yaml --nodes b.yaml', 'app.yaml a.yaml b.yaml', '.'])(
    'reads every pool from %s',
    async (paths) => {
      const cwd = project(FILES);
      const { timeline } = await simulated(cwd, `upgrade ${paths}`);
      expect(timeline.map(({ name }) => name)).toEqual(
        expect.arrayContaining(['a-1', 'b-1', 'b-2']),
      );
      const { stdout } = await seatrial(cwd, ['check', ...paths.split(' ')]);
      expect(stdout).not.toMatch(/no-node-fits|nodes/);
    },
  );

  it('lets a manifest overrule a snapshot, to try a fix', async () => {
    const live = '{kind: PodDisruptionBudget, metadata: {uid: b}, spec: {maxUnavailable: 0}}';
    const cwd = project({
      'live.yaml': manifests(unit(nodes(3), running(THREE), live)),
      'fix.yaml': manifests(ONE_DOWN),
    });
    expect((await simulated(cwd, 'upgrade live.yaml')).code).toBe(1);
    expect((await simulated(cwd, 'upgrade fix.yaml live.yaml')).code).toBe(0);
  });

  it('does not drop variants in silence beside a snapshot', async () => {
    const cwd = project({
      'live.yaml': manifests(unit(nodes(3))),
      'dev.yaml': manifests(app(1)),
      'prod.yaml': manifests(app(3)),
    });
    const { code, stderr } = await seatrial(cwd, [
      'simulate',
      'upgrade',
      'live.yaml',
      'dev.yaml',
      'prod.yaml',
    ]);
    expect([code, stderr]).toEqual([
      2,
      expect.stringContaining('dev.yaml and prod.yaml hold the same'),
    ]);
  });

  it('still gives its result beside a file that it cannot read, and exits with 2', async () => {
    const cwd = project({ ...FILES, 'broken.yaml': 'apiVersion: v1\nkind: [' });
    expect(await simulated(cwd, 'upgrade')).toMatchObject({
      code: 2,
      outcome: 'blocked',
      problems: [{ location: { file: 'broken.yaml' } }],
    });
  });
});

describe('a mistake', () => {
  const WHOLE = unit(
    ZONED,
    running(THREE),
    'kind: DaemonSet',
    '{kind: Job, metadata: {name: migrate}}',
  );

  it.each([
    [['drain'], 'with --node, --selector or --zone. There are node-1, node-2 and node-3.'],
    [['drain', '--node', 'nod-1'], 'There is no node "nod-1". Did you mean node-1?'],
    [
      ['drain', '--nodes', 'node-1'],
      'no such file or folder. Without it: Say which nodes to drain',
    ],
    [['restart', '--node', ''], '--node is empty.'],
    [['restart', '--zone', ''], '--zone is empty.'],
    [['drain', '--zone', 'c'], 'There is no zone "c". There are a and b.'],
    [['drain', '-l', 'size=huge'], 'No node matches size=huge.'],
    [['drain', '-l', 'a=b,,c'], 'is not a label selector'],
    [['drain', '--node', 'node-1', '--zone', 'b'], 'No node is called node-1 and is in b.'],
    [['drain', '--fail-on', 'error'], 'It must be one of blocked, outage'],
    [
      ['deploy'],
      'Say which to roll out with --workload. There are Deployment/web and DaemonSet/web.',
    ],
    [['deploy', '-w', 'Deployment/wep'], 'Did you mean Deployment/web?'],
    [['deploy', '-w', 'wep'], 'Did you mean web?'],
    [['deploy', '-w', 'job/migrate'], 'Job migrate has no rollout.'],
    [['deploy', '-w', 'ds/web', '--replicas', '2'], '--replicas does not apply to a DaemonSet'],
    [['deploy', '--replicas', '50%'], 'It must be a whole number'],
    [['deploy', '-w', 'deploy/web', '--cpu', '90'], '--cpu needs an autoscaler'],
    [['upgrade', '--provider', 'aws'], 'It must be one of eks, gke, aks, kops'],
    [
      ['upgrade', '--pool', 'main'],
      'There is no pool "main". No node has a label that names its pool.',
    ],
    [['upgrade', '--target-version', 'next'], 'is not a Kubernetes version'],
  ])('in %j is explained', async (args, message) => {
    const { code, stdout, stderr } = await seatrial(cluster(WHOLE), ['simulate', ...args]);
    expect(stderr.replaceAll(/\s+/g, ' ')).toContain(message);
    expect([code, stdout]).toEqual([2, '']);
  });

  it.each([
    [app(2), 'No nodes are known.'],
    [unit(nodes(2)), 'No workloads were found'],
  ])('in the input is explained: %#', async (fragments, message) => {
    const { code, stderr } = await seatrial(cluster(fragments), ['simulate', 'upgrade']);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
