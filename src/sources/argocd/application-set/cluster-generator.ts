import type { Field } from '../../../base/field.ts';
import { isPlaceholder } from '../../../base/placeholder.ts';
import { readLabels } from '../../../kube/objects/labels.ts';
import type { KubeObject } from '../../../kube/objects/object.ts';
import { match, readSelector, type Selector } from '../../../kube/objects/selector.ts';
import { flattened, mappingOf, valueAt } from './fields.ts';
import { type GeneratorScope, normalized } from './scope.ts';
import type { Row, StandIn } from './templating.ts';
import { UNKNOWN } from './unknown.ts';

const TYPE_LABEL = 'argocd.argoproj.io/secret-type';
export const LOCAL_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };

interface Cluster {
  readonly name: string;
  readonly server: string;
  readonly project?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  readonly standIn?: StandIn;
}

/**
 * Gives a row for each cluster that the selector takes. If no Secret tells of such a cluster or of any
 * remote one, stand-ins take their place, so that what does not depend on the cluster is still seen.
 */
export function clusterRows(generator: Field, scope: GeneratorScope): Row[] {
  const selector = readSelector(generator.get('selector')) ?? [];
  const known = clusterSecrets(scope).map(clusterOf);
  const selected = known.filter(
    ({ labels = {} }) => match(selector, new Map(Object.entries(labels))) !== 'no',
  );
  const isLocal = ({ server }: Cluster) => server === LOCAL_CLUSTER.server;
  // The local cluster has no Secret unless one is written, and then no selector takes it.
  const clusters: Cluster[] =
    selector.length === 0 && !known.some(isLocal) ? [...selected, LOCAL_CLUSTER] : selected;
  if (selected.length === 0 && known.every(isLocal))
    clusters.push(...standInsFor(selector, scope.mergedOver ?? []));
  return clusters.map((cluster) => rowOf(cluster, generator, scope));
}

/**
 * Argo CD reads Secrets from its own namespace, which is nearly always that of the set. A plain file may
 * get its namespace only when it is applied, and what another overlay renders is for another Argo CD.
 */
function clusterSecrets({ around, set }: GeneratorScope): readonly KubeObject[] {
  const all = around.ofType(
    'Secret',
    ({ field }) => field.valueAt('metadata', 'labels', TYPE_LABEL) === 'cluster',
  );
  const { rendering, environment, objects } = around.unit;
  const isBareRender = rendering !== undefined && environment === undefined;
  const candidates = [
    isBareRender ? all.filter((secret) => objects.includes(secret)) : [],
    all.filter(({ namespace }) => namespace === set.namespace),
    all.filter(({ field }) => field.origin.writtenIn || !field.valueAt('metadata', 'namespace')),
  ];
  return candidates.find((secrets) => secrets.length > 0) ?? [];
}

/** Of a Secret's data, only the name and the server are read, so that no report can quote the rest. */
function clusterOf({ field, name: secretName }: KubeObject): Cluster {
  const read = (key: string) => {
    const encoded = field.get('data', key).text() ?? '';
    const text = field.get('stringData', key).text() ?? Buffer.from(encoded, 'base64').toString();
    return field.get('sops').isSet || isPlaceholder(encoded) || isPlaceholder(text)
      ? UNKNOWN
      : text;
  };
  const [name, server] = [read('name'), read('server')];
  const hasProject = field.get('data', 'project').isSet || field.get('stringData', 'project').isSet;
  const annotations = readLabels(field.get('metadata', 'annotations'));
  // This annotation repeats the whole Secret.
  annotations.delete('kubectl.kubernetes.io/last-applied-configuration');
  return {
    name,
    server,
    project: hasProject ? UNKNOWN : '',
    labels: Object.fromEntries(readLabels(field.get('metadata', 'labels'))),
    annotations: Object.fromEntries(annotations),
    ...([name, server].includes(UNKNOWN) && {
      standIn: { title: name === UNKNOWN ? secretName : name },
    }),
  };
}

/** Returns one stand-in for each cluster that a merge names, and one for the others that a selector takes. */
function standInsFor(selector: Selector, mergedOver: readonly Field[]): Cluster[] {
  const required = selector.filter(({ key, operator }) => operator === 'In' && key !== TYPE_LABEL);
  const labels = Object.fromEntries(
    required.flatMap(({ key, values }) => (values.length === 1 ? [[key, values.join()]] : [])),
  );
  const named = new Map<string, Cluster>();
  for (const keys of mergedOver) {
    const name = keys.get('name').text() ?? keys.get('nameNormalized').text() ?? UNKNOWN;
    const server = keys.get('server').text() ?? UNKNOWN;
    const title = name === UNKNOWN ? URL.parse(server)?.hostname : name;
    const isLocal = name === LOCAL_CLUSTER.name || server === LOCAL_CLUSTER.server;
    if (title && !(isLocal && selector.length === 0))
      named.set(title, { name, server, project: UNKNOWN, labels, standIn: { title } });
  }
  if (selector.length === 0) return [...named.values()];
  const words = required.map(({ key, values }) =>
    values.join() === 'true' ? key.replace(/.*\//, '') : values.join('-'),
  );
  const standIn = { title: words.join('-') || 'other-clusters' };
  return [...named.values(), { name: UNKNOWN, server: UNKNOWN, project: UNKNOWN, labels, standIn }];
}

function rowOf(cluster: Cluster, at: Field, { templating }: GeneratorScope): Row {
  const { name, server, project = '', labels, annotations, standIn } = cluster;
  const nameNormalized = name === UNKNOWN ? name : normalized(name);
  const metadata = labels && { metadata: { labels, annotations: annotations ?? {} } };
  const parameters = valueAt({ name, nameNormalized, server, project, ...metadata }, at);
  return {
    parameters: templating.isGo ? parameters : mappingOf(flattened(parameters), at),
    standIn,
  };
}
