import { describe, expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import { postgres, runningPostgres } from './support/operated.ts';
import { EKS_POOL, karpenter, nodes, unit, UNREADY } from './support/placed.ts';
import { checked, linesOf, project, seatrial } from './support/project.ts';
import { cluster, namesOf, simulated } from './support/simulated.ts';

const POOL = 'name: main, nodes: 3';
const THREE = ['node-1', 'node-2', 'node-3'];
const NODES = nodes(3, EKS_POOL);
const WINDOW = 'nodeMaintenanceWindow: {inProgress: true';

describe('a CloudNativePG Cluster as it is written', () => {
  it.each([
    ['instances: 1', ['error budget-allows-nothing'], 'blocked'],
    ['', ['error budget-allows-nothing'], 'blocked'],
    ['instances: 2', [], 'completes'],
    ['instances: 3', [], 'completes'],
    ['instances: 5', [], 'completes'],
    ['instances: 1, enablePDB: false', [], 'completes'],
    ['instances: 3, enablePDB: false', ['warning no-budget'], 'completes'],
    [`instances: 1, ${WINDOW}}`, [], 'completes'],
    [`instances: 1, ${WINDOW}, reusePVC: false}`, ['error budget-allows-nothing'], 'blocked'],
    ['instances: 1, enablePDB: "${PDB}"', [], 'completes'],
  ])('with {%s}', async (spec, found, outcome) => {
    const cwd = cluster(postgres(spec), POOL);
    expect((await checked(cwd)).found).toEqual(found);
    expect(await simulated(cwd, 'upgrade')).toMatchObject({ outcome, certain: true });
  });

  it('is not blamed for a number that is not known, or while it hibernates', async () => {
    const asleep = postgres('instances: 1', 'old', 'annotations: {cnpg.io/hibernation: "on"}');
    const cwd = cluster(unit(postgres('instances: "${N}"'), asleep), POOL);
    expect((await checked(cwd)).found).toEqual([]);
    expect((await simulated(cwd, 'upgrade')).blocked).toMatchObject([{ certain: false }]);
  });

  it.each([
    ['instances: 1', 'instances: 1', /^set spec.instances/],
    ['instances: 3, affinity: {podAntiAffinityType: required}', 'affinity', /spec.affinity/],
    ['instances: 2, affinity: {nodeSelector: {disk: ssd}}', 'nodeSelector', /spec.affinity/],
  ])('points at the field that decides {%s}', async (spec, line, help) => {
    const cwd = cluster(postgres(spec), POOL);
    const { findings } = await checked(cwd);
    expect(findings).toMatchObject([
      { object: { kind: 'Cluster', name: 'db' }, help: expect.stringMatching(help) },
    ]);
    expect(linesOf(cwd, findings[0])[0]).toContain(line);
  });

  it('gets no finding, fix or tick for what the operator decides', async () => {
    const cwd = cluster(postgres('instances: 3, enablePDB: false'), POOL);
    const { result } = await checked(cwd, ['--advice']);
    expect(result.findings.map(({ rule, fix }) => [rule, fix])).toEqual([
      ['no-budget', undefined],
      ['missing-resources', undefined],
    ]);
    expect(result.workloads[0]?.verdicts).toMatchObject({ deploy: 'unseen', peak: 'unseen' });
    expect((await seatrial(cwd, ['fix', '--diff', '--unsafe'])).stdout).not.toContain('@@');
  });

  it('is not judged by a patch for it', async () => {
    const cwd = project({
      'db.yaml': manifests(postgres('instances: 3')),
      'patches/size.yaml': manifests(postgres('storage: {size: 5Gi}')),
    });
    expect((await checked(cwd)).found).toEqual([]);
  });

  it("blames the user's budget where it overlaps the operator's", async () => {
    const own = `{kind: PodDisruptionBudget, metadata: {name: own}, spec: {minAvailable: 1, selector: {matchLabels: {cnpg.io/cluster: db}}}}`;
    const cwd = cluster(unit(postgres('instances: 3'), own), POOL);
    expect((await checked(cwd)).findings).toMatchObject([
      { rule: 'budgets-overlap', object: { name: 'own' } },
    ]);
    expect((await simulated(cwd, 'upgrade')).changes[0]).toMatch(
      /^PodDisruptionBudget own: delete/,
    );
  });
});

describe.each([
  ['with', (size: number) => [postgres(`instances: ${size}`, 'db', 'uid: db')]],
  ['without', () => []],
])('a running CloudNativePG Cluster, %s its resource', (_, resource) => {
  const live = (on: string[], statuses = {}) =>
    cluster(unit(NODES, resource(on.length), runningPostgres(on, { statuses })));

  it('blocks with one instance', async () => {
    const cwd = live(['node-1']);
    const { found, workloads } = await checked(cwd);
    expect([found, workloads.length]).toEqual([['error budget-allows-nothing'], 1]);
    const { code, changes } = await simulated(cwd, 'upgrade');
    expect([code, changes]).toEqual([
      1,
      [expect.stringMatching(/^Cluster db: set spec.instances/)],
    ]);
  });

  it('moves its primary', async () => {
    const cwd = live(THREE);
    expect((await checked(cwd)).found).toEqual([]);
    expect(await simulated(cwd, 'upgrade')).toMatchObject({ code: 0, certain: true, changes: [] });
    expect((await simulated(cwd, 'drain --node node-1')).text).toContain(
      'db-2 becomes the primary',
    );
  });

  it.each([
    ['', ['warning budget-allows-nothing'], 'blocked'],
    ['terminationGracePeriod: 1h', [], 'completes'],
  ])(
    'is judged alike by check and simulate on a NodePool with {%s}',
    async (spec, found, outcome) => {
      const fleet = nodes(3, 'karpenter.sh/nodepool: default');
      for (const objects of [[...fleet, ...runningPostgres(THREE)], [postgres('instances: 3')]]) {
        const cwd = cluster(unit(karpenter(spec), objects));
        const result = await checked(cwd);
        expect(result.found).toEqual(found);
        expect(result.findings.flatMap(({ operations }) => operations)).not.toContain('drain');
        expect((await simulated(cwd, 'upgrade')).outcome).toBe(outcome);
      }
    },
  );

  it('holds Karpenter only on a pool that it can run in', async () => {
    const reserved = karpenter('taints: [{key: batch, effect: NoSchedule}]');
    const cwd = cluster(unit(NODES, reserved, runningPostgres(THREE)));
    expect((await checked(cwd)).found).toEqual([]);
    const { assumptions } = await simulated(cwd, 'upgrade --provider karpenter');
    expect(assumptions).toContainEqual(expect.stringContaining('Only --provider says'));
  });

  it("may be held by a user's budget on a primary that cannot move yet", async () => {
    const own = `{kind: PodDisruptionBudget, metadata: {name: own}, spec: {minAvailable: 1, selector: {matchLabels: {cnpg.io/cluster: db}}}}`;
    const pods = runningPostgres(['node-1', 'node-2'], { statuses: { 1: UNREADY } });
    const { found } = await checked(cluster(unit(NODES, resource(2), pods, own)));
    expect(found).toContain('warning budgets-overlap');
  });

  it('keeps its primary while a replica is not ready, or all are on drained nodes', async () => {
    const cwd = live(THREE, { 2: UNREADY });
    const { blocked } = await simulated(cwd, 'drain --node node-1');
    expect(blocked[0]?.reason).toMatch(/holds the primary.*not ready/);
    expect((await checked(cwd)).found).toEqual([
      'warning budget-holds-unhealthy',
      'warning budget-holds-unhealthy',
    ]);
    const all = await simulated(live(['node-1', 'node-2']), 'drain --node node-1,node-2');
    expect(all.blocked[0]?.reason).toMatch(/holds the primary.*being drained/);
  });
});

it.each(['instances: 2', 'instances: 1, enablePDB: false'])(
  'tries {%s} on a running Cluster',
  async (spec) => {
    const cwd = project({
      'live.yaml': manifests(unit(NODES, runningPostgres(['node-1']))),
      'db.yaml': manifests(postgres(spec)),
    });
    expect((await simulated(cwd, 'upgrade live.yaml db.yaml')).outcome).toBe('completes');
  },
);

describe('the pods of any other operator', () => {
  const cwd = () => cluster(unit(NODES, runningPostgres(THREE, { apiVersion: 'example.com/v1' })));

  it('may be held by a budget that selects only some of them', async () => {
    const { findings } = await checked(cwd());
    expect(findings).toMatchObject([
      { rule: 'budget-allows-nothing', severity: 'warning', object: { name: 'db-primary' } },
    ]);
    expect(`${findings[0]?.message} ${findings[0]?.help}`).toMatch(
      /may hang.*operator of Cluster db/,
    );
    const { code, certain, blocked, changes } = await simulated(cwd(), 'upgrade');
    expect([code, certain, namesOf(blocked)]).toEqual([0, false, ['Cluster/db']]);
    expect(changes.join()).not.toContain('PodDisruptionBudget');
  });

  it('are held by a budget that the cluster cannot work out', async () => {
    const pods = runningPostgres(THREE, { apiVersion: 'example.com/v1' }).slice(0, 3);
    const failing = `{kind: PodDisruptionBudget, metadata: {name: db, uid: db}, spec: {maxUnavailable: 1}, status: {conditions: [{reason: SyncFailed}]}}`;
    const root = cluster(unit(NODES, pods, failing));
    expect((await checked(root)).found).toEqual(['warning budget-selects-unscalable']);
    expect(await simulated(root, 'upgrade')).toMatchObject({ outcome: 'blocked', certain: false });
  });

  it('come back with their own labels', async () => {
    expect((await simulated(cwd(), 'drain --node node-2,node-3')).outcome).toBe('completes');
  });
});
