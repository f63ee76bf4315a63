// Follows pkg/controller/elasticsearch and pkg/controller/kibana of github.com/elastic/cloud-on-k8s.
import { sum } from '../../base/collections.ts';
import { type Field, isMapping } from '../../base/field.ts';
import { decidedBy, withDefault } from '../../base/made.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { ZONE_LABEL } from '../nodes/node.ts';
import { apiResource } from '../objects/api-resource.ts';
import { GENERATED } from '../objects/labels.ts';
import type { KubeObject } from '../objects/object.ts';
import { type Implied, type OperatorFacts, operatorKind, type PodSet } from './operator-kind.ts';
import {
  claimTemplate,
  entriesOf,
  mergedResources,
  requiringOfNodes,
  sizedContainers,
} from './recipes.ts';

const TYPE = 'common.k8s.elastic.co/type';
const PREFIX = 'elasticsearch.k8s.elastic.co';
const CLUSTER = `${PREFIX}/cluster-name`;
const STATEFUL_SET = `${PREFIX}/statefulset-name`;
const DATA_VOLUME = 'elasticsearch-data';
const DEFAULT_RESOURCES = { requests: { memory: '2Gi' }, limits: { memory: '2Gi' } };

const DATA_ROLES = ['data', 'data_hot', 'data_warm', 'data_cold', 'data_content'];
const ROLES = [
  ...DATA_ROLES,
  ...'data_frozen master ingest ml transform remote_cluster_client voting_only'.split(' '),
];
/** The default budget lets no pod go if just one has any role of a group. Frozen data does not count. */
const VITAL_ROLES = { master: ['master'], data: DATA_ROLES, ingest: ['ingest'] };

export const elasticsearch = operatorKind({
  resource: apiResource('Elasticsearch', 'elasticsearches', `${PREFIX}/v1`),
  operator: 'ECK',
  wholeWith: ['version'],
  facts: factsOf,
  podSets: (cluster) => nodeSetsOf(cluster).map((nodeSet) => podSetOf(cluster, nodeSet)),
  implies: (cluster) => [
    ...budgetOf(cluster),
    serviceOf(`${cluster.name}-es-http`, cluster, clusterLabels(cluster), 9200),
    {
      kind: 'Service',
      name: `${cluster.name}-es-internal-http`,
      spec: { selector: clusterLabels(cluster), ports: [{ port: 9200 }] },
    },
  ],
});

export const kibana = operatorKind({
  resource: apiResource('Kibana', 'kibanas', 'kibana.k8s.elastic.co/v1'),
  operator: 'ECK',
  wholeWith: ['version'],
  facts: (object) => ({
    remedies: {
      replicas: 'set spec.count to 2 or more',
      placement: 'a Kibana places its pods with spec.podTemplate',
      resources: 'a Kibana sizes its pods with the container kibana of spec.podTemplate',
      looserBudget: 'raise spec.count, or give the budget maxUnavailable: 1',
      addBudget: `add a PodDisruptionBudget with maxUnavailable: 1 that selects kibana.k8s.elastic.co/name: ${object?.name ?? 'NAME'}, since the operator makes none`,
    },
  }),
  podSets(object) {
    const [spec, matchLabels] = [object.field.get('spec'), kibanaLabels(object)];
    const labels = { ...matchLabels, 'kibana.k8s.elastic.co/version': GENERATED };
    const template = templateOf(spec, labels, { name: 'kibana', port: 5601 });
    const replicas = withDefault(spec.get('count'), 0);
    const name = `${object.name}-kb`;
    return [{ name, isDeployment: true, spec: { replicas, selector: { matchLabels }, template } }];
  },
  implies: (object) => [serviceOf(`${object.name}-kb-http`, object, kibanaLabels(object), 5601)],
});

function kibanaLabels({ name }: KubeObject) {
  return { [TYPE]: 'kibana', 'kibana.k8s.elastic.co/name': name };
}

function clusterLabels({ name }: KubeObject) {
  return { [TYPE]: 'elasticsearch', [CLUSTER]: name };
}

function nodeSetsOf({ field }: KubeObject): Field[] {
  return field.get('spec', 'nodeSets').items();
}

function factsOf(cluster: KubeObject | undefined): OperatorFacts {
  const isDefault = !cluster || !writtenBudgetOf(cluster);
  const lone = cluster && loneRoleOf(cluster);
  const loneRole = typeof lone === 'object' ? lone.role : undefined;
  const mayBeUnhealthy =
    !cluster || (cluster.isLive && cluster.field.get('status', 'health').value !== 'green');
  const orOwn = 'or accept the risk with spec.podDisruptionBudget: {}';
  const looserDefault = loneRole
    ? `give a second pod the ${loneRole} role${loneRole === 'master' ? ', and a third for a quorum' : ''}, since without an Enterprise licence ECK lets no pod go while only one has it, ${orOwn}`
    : `ECK lets a pod go only while the cluster is green and has more than one master, data and ingest node: bring that about, ${orOwn}`;
  return {
    // The operator loosens its default budget once the cluster is green. An Enterprise licence lets a
    // lone role go, and files cannot show that there is none.
    mayStepIn: isDefault && (mayBeUnhealthy || (loneRole !== undefined && !cluster.isLive)),
    remedies: {
      replicas: 'raise the count of its node set',
      placement: 'a node set places its pods with podTemplate and zoneAwareness',
      resources: 'a node set sizes its pods with the container elasticsearch of its podTemplate',
      looserBudget: isDefault
        ? looserDefault
        : 'let spec.podDisruptionBudget spare a pod, or remove it to get the default',
      addBudget: 'remove spec.podDisruptionBudget to get the default, or let it select these pods',
    },
  };
}

function podSetOf(cluster: KubeObject, nodeSet: Field): PodSet {
  const name = `${cluster.name}-es-${nodeSet.get('name').text() ?? ''}`;
  const matchLabels = { ...clusterLabels(cluster), [STATEFUL_SET]: name };
  const roles = ROLES.map((role) => [
    `${PREFIX}/node-${role}`,
    String(hasRole(nodeSet, role) ?? GENERATED),
  ]);
  const labels = {
    ...matchLabels,
    ...Object.fromEntries(roles),
    [`${PREFIX}/version`]: GENERATED,
    [`${PREFIX}/http-scheme`]: GENERATED,
  };
  const placement = zonePlacementOf(cluster, nodeSet, name);
  return {
    name,
    at: nodeSet,
    spec: {
      replicas: withDefault(nodeSet.get('count'), 0),
      selector: { matchLabels },
      template: templateOf(nodeSet, labels, { name: 'elasticsearch', port: 9200 }, placement),
      volumeClaimTemplates: claimsOf(nodeSet),
    },
  };
}

/** The default anti-affinity is left out: it is only preferred, and so keeps no pod from a node. */
function templateOf(
  holder: Field,
  labels: object,
  main: { name: string; port: number },
  placement: object = {},
): unknown {
  const template = holder.get('podTemplate');
  const [metadata, spec] = [template.get('metadata'), template.get('spec')];
  const containers = spec.get('containers').items();
  const own = containers.find((each) => each.valueAt('name') === main.name);
  const layers = [...(own ? [own.get('resources')] : []), holder.get('resources')];
  const isSized = layers.some(
    (each) => each.text() !== undefined || each.get('requests').isSet || each.get('limits').isSet,
  );
  const container = {
    name: main.name,
    ports: own?.get('ports').isSet ? own.get('ports') : [{ containerPort: main.port }],
    resources: isSized ? mergedResources({}, ...layers) : DEFAULT_RESOURCES,
  };
  return {
    metadata: {
      // Unlike other operators, ECK lets a written label win over its own.
      labels: { ...labels, ...entriesOf(metadata.get('labels')) },
      annotations: metadata.get('annotations'),
    },
    spec: {
      ...entriesOf(spec),
      ...placement,
      containers: [container, ...containers.filter((each) => each !== own)],
      initContainers: sizedContainers(spec.get('initContainers')),
    },
  };
}

/** Mirrors `zoneAwarenessSchedulingDirectives` in nodespec/podspec.go. */
function zonePlacementOf(cluster: KubeObject, nodeSet: Field, name: string): object {
  const own = nodeSet.get('zoneAwareness');
  const awareness = [own, ...nodeSetsOf(cluster).map((each) => each.get('zoneAwareness'))].find(
    ({ isSet }) => isSet,
  );
  if (!awareness) return {};
  const spec = nodeSet.get('podTemplate', 'spec');
  const [key, zones] = [awareness.get('topologyKey').text() || ZONE_LABEL, own.get('zones')];
  const requirement =
    zones.items().length > 0 ? { key, operator: 'In', values: zones } : { key, operator: 'Exists' };
  const affinity = requiringOfNodes(spec.get('affinity'), decidedBy(awareness, requirement));
  if (!own.isSet) return { affinity: decidedBy(awareness, affinity) };

  const labelSelector = { matchLabels: { [CLUSTER]: cluster.name, [STATEFUL_SET]: name } };
  const written = spec.get('topologySpreadConstraints').items();
  const same = written.find((each) => each.valueAt('topologyKey') === key);
  const byZone = same
    ? decidedBy(same, { labelSelector, ...entriesOf(same) })
    : { maxSkew: 1, topologyKey: key, whenUnsatisfiable: 'DoNotSchedule', labelSelector };
  return {
    affinity: decidedBy(own, affinity),
    topologySpreadConstraints: decidedBy(own, [...written.filter((each) => each !== same), byZone]),
  };
}

function claimsOf(nodeSet: Field): unknown[] {
  const written = nodeSet.get('volumeClaimTemplates');
  if (written.items().length > 0)
    return written.items().map((each) => claimTemplate(each, DATA_VOLUME));
  const volumes = nodeSet.get('podTemplate', 'spec', 'volumes').items();
  if (volumes.some((each) => each.valueAt('name') === DATA_VOLUME)) return [];
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return [{ metadata: { name: DATA_VOLUME }, spec }];
}

/** Mirrors `IsConfiguredWithRole`, and returns undefined where a placeholder decides. */
function hasRole(nodeSet: Field, role: string): boolean | undefined {
  const config = nodeSet.get('config');
  if (config.isSet && !isMapping(config.value)) return undefined;
  const setting = (key: string) => config.valueAt(`node.${key}`) ?? config.valueAt('node', key);
  const roles = setting('roles');
  if (roles !== undefined && roles !== null)
    return Array.isArray(roles) && !roles.some(isPlaceholder) ? roles.includes(role) : undefined;
  // Before `node.roles`, each role had a switch of its own.
  const key = role.startsWith('data_') ? 'data' : role;
  const byDefault = role === 'transform' ? (setting('data') ?? true) : role !== 'voting_only';
  const value = setting(key) ?? byDefault;
  if (value === 'true' || value === 'false') return value === 'true';
  return typeof value === 'boolean' ? value : undefined;
}

/** Returns a role that just one pod of several has, for which the default budget holds them all. */
function loneRoleOf(cluster: KubeObject): { role: string; count: Field } | 'unknown' | undefined {
  const nodeSets = nodeSetsOf(cluster).filter((each) => each.get('count').count(0) !== 0);
  const sizeOf = (some: Field[]) => sum(some.map((each) => each.get('count').count() ?? NaN));
  const size = sizeOf(nodeSets);
  if (size === 1) return undefined;
  const isKnown = (each: Field) => ROLES.every((role) => hasRole(each, role) !== undefined);
  if (Number.isNaN(size) || !nodeSets.every(isKnown)) return 'unknown';
  for (const [role, names] of Object.entries(VITAL_ROLES)) {
    const having = nodeSets.filter((each) => names.some((name) => hasRole(each, name)));
    if (having[0] && sizeOf(having) === 1) return { role, count: having[0].get('count') };
  }
  return undefined;
}

/** Returns the budget's spec if the user gives one, which then replaces the default whole. */
function writtenBudgetOf({ field }: KubeObject): Field | undefined {
  const spec = field.get('spec', 'podDisruptionBudget', 'spec');
  return spec.entries().some(([, { isSet }]) => isSet) ? spec : undefined;
}

/** Mirrors `expectedPDB` in pdb/reconcile_default.go. A cluster that is not running is taken as green. */
function budgetOf(cluster: KubeObject): Implied[] {
  const budget = { kind: 'PodDisruptionBudget', name: `${cluster.name}-es-default` } as const;
  const template = cluster.field.get('spec', 'podDisruptionBudget');
  const written = writtenBudgetOf(cluster);
  if (written) return [{ ...budget, at: written, spec: written }];
  if (isMapping(template.value) && template.get('metadata').entries().length === 0) return [];

  const lone = template.text() === undefined ? loneRoleOf(cluster) : 'unknown';
  const size = sum(nodeSetsOf(cluster).map((each) => each.get('count').count(0) ?? 0));
  const minAvailable = lone === 'unknown' ? GENERATED : Math.max(0, lone ? size : size - 1);
  const at = typeof lone === 'object' ? lone.count : cluster.field.get('spec', 'nodeSets');
  const selector = { matchLabels: { [CLUSTER]: cluster.name } };
  return [{ ...budget, at, spec: { minAvailable, selector } }];
}

function serviceOf(name: string, { field }: KubeObject, selector: object, port: number): Implied {
  const written = entriesOf(field.get('spec', 'http', 'service', 'spec'));
  return { kind: 'Service', name, spec: { selector, ports: [{ port }], ...written } };
}
