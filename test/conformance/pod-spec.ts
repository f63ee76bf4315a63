import type { Random } from './random.ts';
import type { Surroundings } from './workloads.ts';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const HOSTNAME = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';

export const PRIORITY_CLASS = { kind: 'PriorityClass', metadata: { name: 'high' }, value: 1000 };

const container = (name: string, cpu: string, memory = '64Mi') => ({
  name,
  image: `example.com/${name}:1`,
  resources: { requests: { cpu, memory } },
});

/** What a pod asks of the scheduler. */
export function randomPodSpec(
  random: Random,
  kind: string,
  app: string,
  surroundings: Surroundings,
) {
  const { name, apps, hasPriorities } = surroundings;
  const { chance, pick } = random;
  const rarity = /^(Deployment|StatefulSet)$/.test(kind) ? 1 : 0.3;
  const term = (of: string) => ({
    labelSelector: { matchLabels: { app: of } },
    topologyKey: pick([HOSTNAME, HOSTNAME, ZONE]),
  });
  const ofOneRevision = () =>
    kind === 'Deployment' && chance(0.3) && { matchLabelKeys: ['pod-template-hash'] };
  const spread = (topologyKey: string) => ({
    labelSelector: { matchLabels: { app } },
    topologyKey,
    maxSkew: pick([1, 1, 1, 2]),
    whenUnsatisfiable: 'DoNotSchedule',
    ...ofOneRevision(),
    ...(chance(0.3) && { nodeTaintsPolicy: 'Honor' }),
    ...(chance(0.15) && { minDomains: 3 }),
    // Only the scenario's own nodes have this key, so no other becomes a domain.
    ...(topologyKey === `${name}/zone` && { nodeAffinityPolicy: 'Ignore' }),
  });
  const main = container(
    'main',
    pick(['100m', '100m', '250m', '400m', '700m']),
    pick(['128Mi', '128Mi', '1Gi']),
  );
  const hasHostPort = chance(kind === 'DaemonSet' ? 0.35 : 0.12);

  return {
    nodeSelector: { scenario: name, ...(chance(0.08) && { disk: 'ssd' }) },
    containers: [
      { ...main, ...(hasHostPort && { ports: [{ containerPort: 80, hostPort: pick([80, 81]) }] }) },
    ],
    initContainers: random.shuffle([
      ...(chance(0.15) ? [container('prepare', pick(['50m', '800m']))] : []),
      ...(chance(0.15) ? [{ ...container('proxy', '200m'), restartPolicy: 'Always' }] : []),
    ]),
    tolerations: [
      ...(chance(0.3) ? [{ key: 'dedicated', value: 'batch' }] : []),
      ...(chance(0.04) ? [{ operator: 'Exists' }] : []),
    ],
    affinity: {
      ...(chance(0.15) && { nodeAffinity: { [REQUIRED]: randomNodeTerms(random, surroundings) } }),
      ...(chance(0.15 * rarity) && { podAffinity: { [REQUIRED]: [term(pick(apps))] } }),
      ...(chance(0.3 * rarity) && {
        podAntiAffinity: {
          [REQUIRED]: [chance(0.7) ? { ...term(app), ...ofOneRevision() } : term(pick(apps))],
        },
      }),
    },
    topologySpreadConstraints: chance(0.3 * rarity)
      ? pick([[ZONE], [ZONE], [HOSTNAME], [ZONE, HOSTNAME], [`${name}/zone`]]).map(spread)
      : [],
    ...(hasPriorities && chance(0.4) && { priorityClassName: PRIORITY_CLASS.metadata.name }),
  };
}

function randomNodeTerms(random: Random, { name, nodes }: Surroundings) {
  const node = random.pick(nodes).metadata.name;
  const terms = [
    { matchExpressions: [{ key: 'disk', operator: 'In', values: ['ssd'] }] },
    { matchExpressions: [{ key: 'disk', operator: 'NotIn', values: ['hdd'] }] },
    { matchExpressions: [{ key: ZONE, operator: 'In', values: [`${name}-zone-1`] }] },
    { matchExpressions: [{ key: ZONE, operator: 'Exists' }] },
    { matchFields: [{ key: 'metadata.name', operator: 'NotIn', values: [node] }] },
  ];
  return { nodeSelectorTerms: random.shuffle(terms).slice(0, random.between(1, 2)) };
}
