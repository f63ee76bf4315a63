import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { exitCodeOfSimulation, simulate, type SimulateOptions } from '../src/index.ts';
import { trialCountFor, widerTrialCountFor } from '../src/simulate/trial-count.ts';
import {
  apart,
  app,
  budgetOf,
  EKS_POOL,
  node,
  nodes,
  READY,
  requesting,
  running,
  spreadByZone,
  unit,
  UNREADY,
  ZONE,
} from './support/placed.ts';
import { IS_WHOLE } from './support/sample.ts';
import { cluster } from './support/simulated.ts';

vi.mock('../src/simulate/trial-count.ts', { spy: true });

const DRAIN = { operation: 'drain', node: 'node-1' } as const;
const guard = (limit: string, name = 'web') =>
  budgetOf(`${limit}, selector: {matchLabels: {app: ${name}}}`, name);
const sized = (cpu: number, name: string, on: string[]) =>
  running(on, requesting(`cpu: ${cpu}`), { name });

describe('certain', () => {
  it.each<[string, SimulateOptions, (string | string[])[], string, boolean]>([
    ['a budget that allows nothing', DRAIN, [app(3), guard('maxUnavailable: 0')], 'blocked', true],
    ['room to spare', DRAIN, [app(6), guard('maxUnavailable: 1')], 'completes', true],
    [
      'replacements that fit nowhere',
      DRAIN,
      [
        running(['node-1', 'node-1'], 'nodeSelector: {kubernetes.io/hostname: node-1}'),
        guard('maxUnavailable: 1'),
      ],
      'blocked',
      true,
    ],
    [
      'a tight packing',
      DRAIN,
      [
        sized(1, 'web', ['node-1', 'node-1']),
        sized(2, 'api', ['node-1', 'node-2', 'node-3']),
        guard('maxUnavailable: 1'),
      ],
      'completes',
      false,
    ],
    [
      'an upgrade with room',
      { operation: 'upgrade' },
      [app(3, apart()), guard('maxUnavailable: 1')],
      'completes',
      true,
    ],
    ['a plain rollout', { operation: 'deploy' }, [app(3)], 'completes', true],
    ['a rollout with no first step', { operation: 'deploy' }, [app(3, apart())], 'blocked', true],
  ])('with %s', async (_name, options, objects, outcome, certain) => {
    const result = await simulate({
      cwd: cluster(unit(nodes(3, EKS_POOL), ...objects)),
      ...options,
    });
    expect(result).toMatchObject({ outcome, certain, likely: true });
    expect(result.trials).toBeGreaterThanOrEqual(24);
    expect(result.summary.includes(`in all ${result.trials} trials`)).toBe(!certain);
  });

  it('is not said of a rollout on a node that has more pods than room', async () => {
    const objects = unit(
      nodes(3),
      running(['node-1', 'node-2'], `${apart()}, ${requesting('cpu: 1')}`),
      sized(4, 'api', ['node-1']),
    );
    const result = await simulate({ cwd: cluster(objects), operation: 'deploy', workload: 'web' });
    expect(result.certain).toBe(false);
  });

  it('is not needed for a block to fail the command', async () => {
    // Four pods that keep apart have two nodes to go to, which is no fault of any one node.
    const objects = unit(
      nodes(6),
      running(['node-1', 'node-2', 'node-3', 'node-4'], apart()),
      guard('maxUnavailable: 1'),
    );
    const names = ['node-1', 'node-2', 'node-3', 'node-4'];
    const result = await simulate({ cwd: cluster(objects), operation: 'drain', node: names });
    expect(result).toMatchObject({ outcome: 'blocked', certain: false, likely: true });
    expect(result.summary).toContain('will probably not finish');
    expect(exitCodeOfSimulation(result, 'blocked')).toBe(1);
  });
});

const workloads = fc.record({
  kind: fc.constantFrom('Deployment', 'Deployment', 'StatefulSet'),
  on: fc.array(fc.nat(4), { minLength: 1, maxLength: 3 }),
  cpu: fc.constantFrom(0.1, 0.5, 1, 1, 2),
  priority: fc.constantFrom(0, 0, 0, 10),
  placement: fc.constantFrom('', '', '', 'apart', 'zones', 'spread', 'zone', 'disk', 'shy', 'any'),
  limit: fc.constantFrom(
    '',
    'minAvailable: 1',
    'minAvailable: 2',
    'maxUnavailable: 0',
    'maxUnavailable: 1',
    'maxUnavailable: 1',
  ),
  isOneUnready: fc.constantFrom(false, false, false, false, true),
});
const clusters = fc.record({
  isLive: fc.boolean(),
  cpus: fc.array(fc.constantFrom(2, 3, 4, 8), { minLength: 2, maxLength: 5 }),
  workloads: fc.array(workloads, { minLength: 1, maxLength: 4 }),
  options: fc.constantFrom<SimulateOptions[]>(
    DRAIN,
    { operation: 'drain', zone: 'zone-0' },
    { operation: 'drain', node: ['node-1', 'node-2'] },
    { operation: 'upgrade', provider: 'eks' },
    { operation: 'upgrade', provider: 'gke' },
    { operation: 'deploy', workload: 'app0' },
    { operation: 'outage', zone: 'zone-0' },
    { operation: 'restart' },
  ),
});
type Drawn = typeof clusters extends fc.Arbitrary<infer Value> ? Value : never;

function fragmentsOf({ isLive, cpus, workloads: drawn }: Drawn): string {
  const objects = drawn.flatMap((each, at) => {
    const { kind, on, cpu, priority, placement, limit, isOneUnready } = each;
    const name = `app${at}`;
    const constraint = {
      '': '',
      apart: apart(name),
      zones: apart(name, ZONE),
      spread: spreadByZone().replace('app: web', `app: ${name}`),
      zone: `nodeSelector: {${ZONE}: zone-${on[0] % 2}}`,
      disk: `volumes: [{name: data, persistentVolumeClaim: {claimName: ${name}}}]`,
      shy: apart('app0'),
      any: 'tolerations: [{operator: Exists}]',
    }[placement];
    const spec = `priority: ${priority}, ${requesting(`cpu: ${cpu}`)}, ${constraint}`;
    const places = on.map((index) => `node-${(index % cpus.length) + 1}`);
    const own = isLive
      ? running(places, spec, { kind, name })
      : [app(on.length, spec, { kind, name })];
    const last = own.pop() ?? '';
    return [
      ...own,
      isOneUnready ? last.replace(READY, UNREADY) : last,
      `{kind: PersistentVolumeClaim, metadata: {name: ${name}}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce]}}`,
      ...(limit ? [guard(limit, name)] : []),
    ];
  });
  return unit(
    cpus.map((cpu, at) =>
      node(`node-${at + 1}`, {
        labels: `${EKS_POOL}, ${ZONE}: zone-${at % 2}`,
        allocatable: `cpu: ${cpu}, memory: 16Gi, pods: 110`,
      }),
    ),
    '{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: ebs.csi.aws.com}',
    objects,
  );
}

it('is never contradicted by many more trials', { timeout: 600_000 }, async () => {
  let proved = 0;
  const numRuns = IS_WHOLE ? 600 : 40;
  await fc.assert(
    fc.asyncProperty(clusters, async (drawn) => {
      const cwd = cluster(fragmentsOf(drawn));
      const play = (trials: number) => {
        vi.mocked(trialCountFor).mockReturnValueOnce(trials);
        vi.mocked(widerTrialCountFor).mockReturnValue(trials);
        return simulate({ cwd, ...drawn.options });
      };
      // With the usual trial alone, nothing but the proofs stands behind a "certain".
      const [one, many] = [await play(1), await play(48)];
      proved += Number(one.certain);
      const claimsOf = (result: typeof one, sureness: 'certain' | 'likely') => [
        ...(result[sureness] ? [result.outcome] : []),
        ...(['blocked', 'unschedulable'] as const).flatMap((list) =>
          result[list].flatMap((each) => (each[sureness] ? `${list} ${each.workload}` : [])),
        ),
      ];
      expect(claimsOf(many, 'likely')).toEqual(expect.arrayContaining(claimsOf(one, 'certain')));
    }),
    { numRuns, seed: 19, endOnFailure: true },
  );
  expect(proved).toBeGreaterThan(numRuns / 3);
});
