import fc from 'fast-check';
import { expect, it } from 'vitest';
import { check, simulate, type SimulationResult } from '../src/index.ts';
import {
  kafka,
  kafkaPool,
  monitoring,
  postgres,
  runningKafka,
  runningPostgres,
  runningSearch,
  search,
} from './support/operated.ts';
import {
  apart,
  app,
  budgetOf,
  EKS_POOL,
  karpenter,
  node,
  READY,
  running,
  spreadByZone,
  unit,
  UNREADY,
  ZONE,
} from './support/placed.ts';
import { IS_WHOLE } from './support/sample.ts';
import { cluster } from './support/simulated.ts';

const LIMITS = [
  'minAvailable: 1',
  'minAvailable: 2',
  'minAvailable: 60%',
  'minAvailable: 100%',
  'maxUnavailable: 0',
  'maxUnavailable: 1',
  'maxUnavailable: 34%',
];

const OPERATORS = ['CloudNativePG', 'Strimzi', 'ECK', 'another operator'];

const KARPENTER_POOL = 'karpenter.sh/nodepool: default';
const FLEETS = [
  { label: EKS_POOL, objects: [] },
  { label: EKS_POOL, objects: [] },
  { label: KARPENTER_POOL, objects: [karpenter()] },
  { label: KARPENTER_POOL, objects: [karpenter('terminationGracePeriod: 1h')] },
];

const workloads = fc.record({
  kind: fc.constantFrom('Deployment', 'StatefulSet', 'Prometheus', ...OPERATORS),
  size: fc.integer({ min: 1, max: 3 }),
  firstNode: fc.nat(3),
  placement: fc.constantFrom('free', 'free', 'apart', 'spread', 'zone'),
  limits: fc.oneof(
    { weight: 6, arbitrary: fc.array(fc.constantFrom(...LIMITS), { maxLength: 1 }) },
    fc.array(fc.constantFrom(...LIMITS), { minLength: 2, maxLength: 2 }),
  ),
  isOneUnready: fc.constantFrom(false, false, false, true),
  hasJob: fc.constantFrom(false, false, false, false, true),
});
const clusters = fc.record({
  isLive: fc.boolean(),
  fleet: fc.constantFrom(...FLEETS),
  nodeCount: fc.integer({ min: 3, max: 4 }),
  workloads: fc.array(workloads, { minLength: 1, maxLength: 2 }),
});
type Value<Of> = Of extends fc.Arbitrary<infer Drawn> ? Drawn : never;

const zoneOf = (index: number) => `zone-${index % 3}`;

function fragmentsOf(
  { kind, size, firstNode, placement, limits, isOneUnready, hasJob }: Value<typeof workloads>,
  name: string,
  { isLive, nodeCount }: Value<typeof clusters>,
) {
  const indexes = Array.from({ length: size }, (_, at) =>
    placement === 'zone' ? firstNode % nodeCount : (firstNode + at) % nodeCount,
  );
  const on = indexes.map((index) => `node-${index + 1}`);
  const inZone = `nodeSelector: {${ZONE}: ${zoneOf(firstNode % nodeCount)}}`;
  const spread = spreadByZone().replace('app: web', `app: ${name}`);
  const spec = { free: '', apart: apart(name), spread, zone: inZone }[placement];
  const isOperated = OPERATORS.includes(kind);
  const around = [
    // An operator has budgets of its own, so it gets a further one less often.
    ...limits
      .slice(isOperated ? 1 : 0)
      .map((limit, at) =>
        budgetOf(`${limit}, selector: {matchLabels: {app: ${name}}}`, `${name}-budget-${at}`),
      ),
    ...(hasJob && !isLive
      ? [
          `{kind: Job, metadata: {name: ${name}-job}, spec: {template: {metadata: {labels: {app: ${name}}}}}}`,
        ]
      : []),
  ];
  if (isOperated && isLive) {
    const apiVersion = kind === 'CloudNativePG' ? undefined : 'example.com/v1';
    const statuses = isOneUnready ? { [size - 1]: UNREADY } : {};
    const run = { Strimzi: runningKafka, ECK: runningSearch }[kind] ?? runningPostgres;
    return [...run(on, { name, spec, statuses, apiVersion }), ...around];
  }
  const metadata = `{labels: {app: ${name}}}`;
  if (kind === 'Strimzi') {
    const budget = limits[0] === 'maxUnavailable: 0' ? `podDisruptionBudget: {${limits[0]}}` : '';
    // Its template has no node selector, so a rack stands in for the zone.
    const [rack, pod] = placement === 'zone' ? [`rack: {topologyKey: ${ZONE}}`, ''] : ['', spec];
    const pool = `replicas: ${size}, roles: [broker], template: {pod: {metadata: ${metadata}, ${pod}}}`;
    return [
      kafka(`kafka: {template: {${budget}}, ${rack}}`, name),
      kafkaPool(pool, `${name}-pool`, name),
      ...around,
    ];
  }
  if (kind === 'ECK') {
    const main = `{name: main, count: ${size}, podTemplate: {metadata: ${metadata}, spec: {${spec}}}}`;
    const data = limits.length > 0 ? '{name: data, count: 1, config: {node.roles: [data]}}' : '';
    return [search(`nodeSets: [${main}, ${data}]`, name), ...around];
  }
  if (kind === 'Prometheus' && !isLive)
    return [
      monitoring(kind, `replicas: ${size}, podMetadata: ${metadata}, ${spec}`, name),
      ...around,
    ];
  if (isOperated) {
    const required = 'affinity: {podAntiAffinityType: required}';
    const own = { free: '', apart: required, spread, zone: `affinity: {${inZone}}` }[placement];
    return [
      postgres(`instances: ${size}, inheritedMetadata: {labels: {app: ${name}}}, ${own}`, name),
      ...around,
    ];
  }
  if (!isLive) return [app(size, spec, { kind, name }), ...around];
  const objects = running(on, spec, { kind: kind === 'Prometheus' ? 'StatefulSet' : kind, name });
  const last = objects.pop() ?? '';
  return [...objects, isOneUnready ? last.replace(READY, UNREADY) : last, ...around];
}

/** Returns what `check` and `simulate` say of one cluster that cannot both be true. */
async function contradictionsIn(drawn: Value<typeof clusters>): Promise<string[]> {
  const names = Array.from({ length: drawn.nodeCount }, (_, at) => `node-${at + 1}`);
  const cwd = cluster(
    unit(
      names.map((name, at) =>
        node(name, { labels: `${drawn.fleet.label}, ${ZONE}: ${zoneOf(at)}` }),
      ),
      drawn.fleet.objects,
      ...drawn.workloads.map((each, at) => fragmentsOf(each, `app${at}`, drawn)),
    ),
  );
  const checked = await check({ cwd, confirmFixes: false });
  const upgrade = await simulate({ cwd, operation: 'upgrade' });
  const drains: SimulationResult[] = [];
  for (const name of names) drains.push(await simulate({ cwd, operation: 'drain', node: name }));
  expect(checked.problems).toEqual([]);

  return checked.workloads.flatMap(({ kind, name, verdicts }) =>
    (['drain', 'upgrade'] as const).flatMap((operation) => {
      const results = operation === 'drain' ? drains : [upgrade];
      const isOwn = ({ workload }: { workload: string }) => workload === `${kind}/${name}`;
      const troubles = results
        .flatMap(({ blocked, unschedulable }) => [...blocked, ...unschedulable])
        .filter(isOwn);
      const isMentioned = troubles.length > 0 || results.some(({ risks }) => risks.some(isOwn));
      const verdict = verdicts[operation];
      const said = `${operation} of ${name} is ${verdict}, and simulate says`;
      if (verdict === 'fails') return isMentioned ? [] : `${said} nothing`;
      const likely = troubles.find((each) => each.likely);
      return likely && verdict !== 'at-risk' ? `${said}: ${likely.reason}` : [];
    }),
  );
}

it('gives no verdict that a drain or an upgrade contradicts', { timeout: 300_000 }, async () => {
  await fc.assert(
    fc.asyncProperty(clusters, async (drawn) => {
      expect(await contradictionsIn(drawn)).toEqual([]);
    }),
    { numRuns: IS_WHOLE ? 500 : 40 },
  );
});
