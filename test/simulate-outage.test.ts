import { describe, expect, it } from 'vitest';
import {
  apart,
  app,
  budgetOf,
  karpenter,
  node,
  nodes,
  podOn,
  requesting,
  running,
  spreadByZone,
  unit,
  ZONE,
} from './support/placed.ts';
import { seatrial } from './support/project.ts';
import { cluster, namesOf, simulated } from './support/simulated.ts';

const inZone = (name: string, more = '') => node(name, { labels: `${ZONE}: ${name[0]}, ${more}` });
const ZONES = ['a1', 'b1', 'c1'].map((name) => inZone(name));
const DB = { kind: 'StatefulSet', name: 'db' };
const MOUNT = 'volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]';
const VOLUME_IN_A = [
  '{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: disk, accessModes: [ReadWriteOnce]}}',
  `{kind: PersistentVolume, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: ${ZONE}, operator: In, values: [a]}]}]}}}}`,
];
const unreachable = (more: string) => `{key: node.kubernetes.io/unreachable, ${more}}`;

async function outage(fragments: string, flags: string, ...pools: string[]) {
  const result = await simulated(cluster(fragments, ...pools), `outage ${flags}`.trim());
  const impacts = result.outages?.[0]?.workloads ?? [];
  return { ...result, impacts, impact: impacts[0] };
}

describe('simulate outage', () => {
  it('replaces a pod after the grace period and its toleration, whatever its budget says', async () => {
    const strict = budgetOf('maxUnavailable: 0');
    const { text, code, impact } = await outage(unit(ZONES, running(['a1']), strict), '--zone a');
    expect(code).toBe(0);
    expect(impact).toMatchObject({ state: 'interrupted', downSeconds: 355, cause: 'replaced' });
    expect(text).toMatchInlineSnapshot(`
      "degraded  outage
      Every workload survives the loss of a, but Deployment web is down for about
      5 min 55 s.

                    0                                                5 min 55 s
        web-abc-p0 █×××××××××××××××××××××××××××××××××××××××××××××××××××××××××░░░░░ a1
        web-abc-1                                                            ▒████ b1
        ▒ not ready  █ ready  × on a lost node  ░ stopping

      Steps
               0 s  a1 is lost with 1 pod
              50 s  a1 is NotReady, and its pods leave their Services
        5 min 50 s  web-abc-p0 is deleted, 300 s after its node was tainted
                    web-abc-1 starts on b1
        5 min 55 s  web-abc-1 is ready

      Down for a while
        - Deployment web is down for 5 min 55 s: its lost pods are replaced when their
          toleration of 300 s runs out.

      To change
        - Deployment web: run a second replica in another zone

      Assumed
        - Pods start in 5 s and stop in 2 s, unless probes or hooks say more.
        - A lost node is NotReady after 50 s. Until then Services still send requests
          to its pods.
        - The Node objects stay. A cloud deletes those whose machines no longer exist,
          as with reclaimed spot nodes: --delete-nodes shows that.
      "
    `);
  });

  it('draws workloads against zones if no node is chosen', async () => {
    const { text, code, outages } = await outage(
      unit(
        ZONES,
        running(['a1', 'b1', 'c1']),
        running(['b1'], '', DB),
        running(['a1', 'a1'], '', { name: 'api' }),
      ),
      '',
    );
    expect(code).toBe(1);
    expect(outages?.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
    expect(text).toMatchInlineSnapshot(`
      "down  outage
      Losing b leaves StatefulSet db with no ready pod.

                        a                b                c
        StatefulSet db  ✓                ✗ down           ✓
        Deployment api  ! down 6 min     ✓                ✓
        Deployment web  ▽ 2/3 for 6 min  ▽ 2/3 for 6 min  ▽ 2/3 for 6 min
        ✓ means that no pod is lost, as for a workload with no row.

      Down
        - Without b, StatefulSet db stays down: db-0 stays Terminating while its Node
          object exists, and no other pod can take its name.

      Down for a while
        - Without a, Deployment api is down for 5 min 55 s: its lost pods are replaced
          when their toleration of 300 s runs out.

      Degraded
        - Without a, Deployment web drops to 2 of 3 pods, and has all back after 5 min
          55 s: its lost pods are replaced when their toleration of 300 s runs out.

      To change
        - StatefulSet db: run a second replica in another zone; or, once the machines
          are surely off, delete their Node objects or taint them
          node.kubernetes.io/out-of-service
        - Deployment api: spread the pods with topologySpreadConstraints, so that one
          is outside the outage

      Assumed
        - Each zone is lost on its own. The timeline in HTML and JSON is that of b;
          --zone shows any one.
        - Pods start in 5 s and stop in 2 s, unless probes or hooks say more.
        - A lost node is NotReady after 50 s. Until then Services still send requests
          to its pods.
        - The Node objects stay. A cloud deletes those whose machines no longer exist,
          as with reclaimed spot nodes: --delete-nodes shows that.
      "
    `);
  });

  it.each([
    [unreachable('operator: Exists, effect: NoExecute, tolerationSeconds: 20'), 75],
    [unreachable('operator: Exists, effect: NoExecute, tolerationSeconds: -1'), 55],
    [unreachable('value: other, effect: NoExecute'), 55],
    [unreachable('operator: Exists, effect: NoExecute'), undefined],
    ['{operator: Exists}', undefined],
    [
      `{operator: Exists}, ${unreachable('operator: Exists, effect: NoExecute, tolerationSeconds: 5')}`,
      undefined,
    ],
    ['{key: node.kubernetes.io/not-ready, operator: Exists}', 355],
  ])('follows the toleration %s', async (toleration, seconds) => {
    const { impact, code } = await outage(
      unit(ZONES, running(['a1'], `tolerations: [${toleration}]`)),
      '--node a1',
    );
    expect([impact?.downSeconds, code]).toEqual([seconds, seconds ? 0 : 1]);
    expect(impact?.cause).toBe(seconds ? 'replaced' : 'tolerates-loss');
  });

  it('ends though replacements keep landing on the lost node', async () => {
    const pod = `nodeSelector: {${ZONE}: a}, tolerations: [{operator: Exists, effect: NoSchedule}]`;
    const { impact } = await outage(unit(ZONES, running(['a1'], pod)), '--zone a');
    expect(impact).toMatchObject({ state: 'down', cause: 'no-node' });
  });

  it.each([
    ['', '', { state: 'down', cause: 'stays-terminating' }],
    ['', ' --delete-nodes', { state: 'interrupted', downSeconds: 115 }],
    ['terminationGracePeriodSeconds: 0', '', { state: 'interrupted', downSeconds: 355 }],
  ])("lets a StatefulSet's pod wait until it is gone: %s%s", async (pod, flags, expected) => {
    const { impact } = await outage(unit(ZONES, running(['a1'], pod, DB)), `--zone a${flags}`);
    expect(impact).toMatchObject(expected);
  });

  it('leaves a provisioned volume in the zone of its first pod', async () => {
    const storage = [
      '{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gp3}, provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer}',
      '{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: gp3, accessModes: [ReadWriteOnce]}}',
    ];
    const pool = 'name: main, nodes: 2, zones: [a, b]';
    const { impact } = await outage(unit(storage, app(1, MOUNT)), '--delete-nodes', pool);
    expect(impact).toMatchObject({ state: 'down', cause: 'volume-lost' });
  });

  it('asks no more replicas of a StatefulSet that keeps some', async () => {
    const { impact, code } = await outage(
      unit(ZONES, running(['a1', 'b1', 'c1'], '', DB)),
      '--zone a',
    );
    expect([impact?.state, impact?.readyAfter, code]).toEqual(['degraded', 2, 0]);
    expect(impact?.help).toMatch(/^once the machines/);
  });

  it('does not let Recreate hold back a replacement', async () => {
    const recreated = running(['a1'], '', { spec: 'strategy: {type: Recreate}' });
    expect((await outage(unit(ZONES, recreated), '--zone a')).impact?.downSeconds).toBe(355);
  });

  it.each([
    ['--zone a', { state: 'down', cause: 'volume-lost' }],
    ['--zone a --delete-nodes', { state: 'down', cause: 'volume-lost' }],
    ['--node a1', { state: 'down', cause: 'volume-attached' }],
    ['--node a1 --delete-nodes', { state: 'interrupted', downSeconds: 475 }],
  ])('keeps a volume in its zone, and on its node: %s', async (flags, expected) => {
    const fragments = unit(ZONES, inZone('a2'), VOLUME_IN_A, running(['a1'], MOUNT));
    expect((await outage(fragments, flags)).impact).toMatchObject(expected);
  });

  it.each([
    ['', '', 2],
    ['nodeTaintsPolicy: Honor', '', 3],
    ['', ' --delete-nodes', 3],
  ])('counts a lost zone as a domain: %s%s', async (policy, flags, readyAfter) => {
    const { impact, code, changes } = await outage(
      unit(ZONES, running(['a1', 'b1', 'c1'], spreadByZone(policy))),
      `--zone a${flags}`,
    );
    expect([impact?.state, impact?.readyAfter, code]).toEqual(['degraded', readyAfter, 0]);
    expect(changes.join().includes('nodeTaintsPolicy: Honor')).toBe(readyAfter === 2);
  });

  it.each([
    ['a node of many', 4, 1, 355],
    ['two of three', 3, 2, 365],
    ['half of a zone', 6, 3, 375],
    ['most of a small zone', 5, 3, undefined],
    ['a whole zone', 3, 3, 375],
  ])('evicts at the rate for %s', async (_, size, lost, seconds) => {
    const names = Array.from({ length: lost }, (_name, at) => `node-${at + 1}`);
    const { impact } = await outage(
      unit(nodes(size, `${ZONE}: a`), inZone('b1'), running(names)),
      `--node ${names.join()}`,
    );
    expect(impact?.degradedSeconds).toBe(seconds);
    expect(impact?.cause).toBe(seconds ? 'replaced' : 'evictions-halted');
  });

  it('evicts nothing while no node is ready', async () => {
    const { steps, code } = await outage(unit(nodes(2, `${ZONE}: a`), running(['node-1'])), '');
    expect(code).toBe(1);
    expect(steps.filter(({ type }) => type === 'deleted')).toEqual([]);
  });

  it('reports a bare pod, and not the pods that belong to a node', async () => {
    const { impacts, downtime } = await outage(
      unit(
        ZONES,
        podOn('a1', 'bare'),
        podOn('a1', 'proxy', { metadata: 'annotations: {kubernetes.io/config.mirror: x}' }),
        running(['a1', 'b1', 'c1'], '', { kind: 'DaemonSet', name: 'agent' }),
      ),
      '--zone a',
    );
    expect([namesOf(impacts), namesOf(downtime)]).toEqual([['Pod/bare'], ['Pod/bare']]);
  });

  it('misses a DaemonSet whose nodes are all lost only if a Service sends it requests', async () => {
    const agent = running(['a1'], `nodeSelector: {${ZONE}: a}`, {
      kind: 'DaemonSet',
      name: 'agent',
    });
    const service = (port: string) =>
      `{kind: Service, metadata: {name: agent}, spec: {selector: {app: agent}, ports: [{name: ${port}, port: 80}]}}`;
    const scraped = await outage(unit(ZONES, agent, service('metrics')), '--zone a');
    expect(scraped).toMatchObject({ code: 0, impacts: [] });
    const serving = await outage(unit(ZONES, agent, service('http')), '--zone a');
    expect(serving).toMatchObject({ code: 1, impact: { state: 'down', cause: 'no-node' } });
  });

  it('tries the zones of the nodes that Karpenter would make', async () => {
    const pool = karpenter(`requirements: [{key: ${ZONE}, operator: In, values: [a, b]}]`);
    const { outages, code } = await outage(unit(pool, app(2, spreadByZone())), '');
    expect(code).toBe(0);
    expect(outages?.map(({ name }) => name)).toEqual(['a', 'b']);
  });

  it('only doubts replicas that are together because a pool with no nodes got just one', async () => {
    const pool = karpenter(`requirements: [{key: ${ZONE}, operator: In, values: [a, b]}]`);
    const several = await outage(unit(pool, app(3, '', DB)), '');
    expect(several).toMatchObject({
      code: 0,
      likely: false,
      summary: expect.stringContaining('may leave'),
    });
    expect(await outage(unit(pool, app(1, '', DB)), '')).toMatchObject({ code: 1 });
  });

  it('lets a quota forget a pod that stays Terminating', async () => {
    const quota = '{kind: ResourceQuota, metadata: {name: few}, spec: {hard: {pods: 1}}}';
    const { impact } = await outage(unit(ZONES, quota, running(['a1'])), '--zone a');
    expect(impact).toMatchObject({ state: 'interrupted', downSeconds: 715 });
  });

  it('grows a pool, but not in the lost zone', async () => {
    const pool = 'name: main, nodes: 2, maxNodes: 4, zones: [a, b], cpu: 4';
    const free = await outage(app(2, requesting('cpu: 3')), '--zone a', pool);
    expect(free.impact).toMatchObject({ readyAfter: 2, degradedSeconds: 445 });
    const pinned = await outage(app(1, `nodeSelector: {${ZONE}: a}`), `-l ${ZONE}=a`, pool);
    expect(pinned.impact).toMatchObject({ state: 'down', cause: 'no-node' });
    expect(pinned.steps.filter(({ type }) => type === 'node-added')).toEqual([]);
  });

  it.each([
    ['spot, on-demand', 2],
    ['spot', 1],
  ])('grows a Karpenter pool of %s only on demand', async (types, readyAfter) => {
    const { impact } = await outage(
      unit(
        inZone('a1', 'karpenter.sh/nodepool: default, karpenter.sh/capacity-type: spot'),
        inZone('b1'),
        karpenter(
          `requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [${types}]}]`,
        ),
        running(['a1', 'b1'], apart()),
      ),
      '--spot',
    );
    expect(impact?.readyAfter).toBe(readyAfter);
  });

  it('takes a selector for spot as it does --spot', async () => {
    const type = 'karpenter.sh/capacity-type';
    const { impact } = await outage(
      unit(
        inZone('a1', `karpenter.sh/nodepool: default, ${type}: spot`),
        inZone('b1'),
        karpenter(`requirements: [{key: ${type}, operator: In, values: [spot]}]`),
        running(['a1', 'b1'], apart()),
      ),
      `-l ${type}=spot`,
    );
    expect(impact).toMatchObject({ readyAfter: 1, cause: 'pending' });
  });

  it.each([
    'eks.amazonaws.com/capacityType: SPOT',
    'cloud.google.com/gke-spot: "true"',
    'cloud.google.com/gke-preemptible: "true"',
    'kubernetes.azure.com/scalesetpriority: spot',
    'node-lifecycle: spot',
  ])('takes a node with %s for spot', async (label) => {
    const { outages } = await outage(unit(ZONES, inZone('a2', label), running(['a2'])), '--spot');
    expect(outages?.[0]?.nodes).toEqual(['a2']);
  });

  it('lists a lone pod as a risk where only our placement spared it', async () => {
    const pool = 'name: main, nodes: 2, zones: [a, b]';
    const { risks, code } = await outage(app(1, '', DB), '--zone b', pool);
    expect([namesOf(risks), code]).toEqual([['StatefulSet/db'], 0]);
  });

  it.each([
    [[], 'No node has a zone'],
    [['--spot'], 'marks it as spot'],
    [['--node', 'node-9'], 'There is no node "node-9"'],
  ])('refuses the choice %j', async (flags, message) => {
    const cwd = cluster(unit(nodes(2), running(['node-1'])));
    const { code, stderr } = await seatrial(cwd, ['simulate', 'outage', ...flags]);
    expect(code).toBe(2);
    expect(stderr.replaceAll(/\s+/g, ' ')).toContain(message);
  });
});
