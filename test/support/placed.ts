// Fragments, as `objectsOf` takes them, of workloads and the nodes that they run on.

export const unit = (...objects: (string | string[])[]) => objects.flat().join('\n---\n');

/** To end a case of `testRule`: each is the inside of one entry of `pools`. */
export const pools = (...entries: string[]) => `\n# seatrial.yaml\n${poolSettings(...entries)}`;
export const poolSettings = (...entries: string[]) =>
  `pools: [${entries.map((entry) => `{${entry}}`).join(', ')}]`;

export const ZONE = 'topology.kubernetes.io/zone';

export const node = (
  name: string,
  { labels = '', spec = '', allocatable = 'cpu: 4, memory: 16Gi, pods: 110' } = {},
) =>
  `{kind: Node, metadata: {name: ${name}, uid: ${name}, labels: {kubernetes.io/hostname: ${name}, ${labels}}}, spec: {${spec}}, status: {allocatable: {${allocatable}}}}`;

/** node-1, node-2 and so on. */
export const nodes = (count: number, labels = '') =>
  Array.from({ length: count }, (_, at) => node(`node-${at + 1}`, { labels }));

export const tainted = (key: string, effect = 'NoSchedule') =>
  `taints: [{key: ${key}, effect: ${effect}}]`;
export const tolerating = (...keys: string[]) =>
  `tolerations: [${keys.map((key) => `{key: ${key}, operator: Exists}`).join(', ')}]`;
export const requesting = (requests: string) =>
  `containers: [{name: web, resources: {requests: {${requests}}}}]`;
export const apart = (app = 'web', topologyKey = 'kubernetes.io/hostname') =>
  `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: ${topologyKey}, labelSelector: {matchLabels: {app: ${app}}}}]}}`;
export const spreadByZone = (more = '') =>
  `topologySpreadConstraints: [{maxSkew: 1, topologyKey: ${ZONE}, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, ${more}}]`;

interface Shape {
  kind?: string;
  name?: string;
  /** Further fields of the workload's metadata, and of its spec. */
  metadata?: string;
  spec?: string;
}

/** @param pod Fields of its pods' spec. */
export const app = (
  replicas: number | string,
  pod = '',
  { kind = 'Deployment', name = 'web', metadata = '', spec = '' }: Shape = {},
) =>
  `{kind: ${kind}, metadata: {name: ${name}, ${metadata}}, spec: {replicas: ${replicas}, template: {spec: {${pod}}}, ${spec}}}`;

export const budgetOf = (spec: string, name = 'web') =>
  `{kind: PodDisruptionBudget, metadata: {name: ${name}}, spec: {${spec}}}`;

export const READY = 'phase: Running, conditions: [{type: Ready, status: "True"}]';
export const UNREADY = 'phase: Running, conditions: [{type: Ready, status: "False"}]';

const OWNER_VERSIONS = { Job: 'batch/v1', Operator: 'example.com/v1' };
const ownedBy = (kind: string, name: string) =>
  `ownerReferences: [{apiVersion: ${OWNER_VERSIONS[kind] ?? 'apps/v1'}, kind: ${kind}, name: ${name}, controller: true}]`;

/** @param owner KIND/NAME; without it the pod is a bare one. */
export function podOn(
  nodeName: string,
  name: string,
  { owner = '', label = 'web', spec = '', status = READY, metadata = '' } = {},
) {
  const [kind, ownerName] = owner.split('/');
  const fields = [`name: ${name}`, `uid: ${name}`, `labels: {app: ${label}}`, metadata];
  if (owner) fields.push(ownedBy(kind, ownerName));
  return `{kind: Pod, metadata: {${fields.filter(Boolean).join(', ')}}, spec: {nodeName: ${nodeName}, ${spec}}, status: {${status}}}`;
}

/**
 * A workload as a cluster gives it, with one pod on each node named.
 * @param options.admitted What its pods have and their template does not.
 */
export function running(
  on: string[],
  pod = '',
  { admitted = '', status = READY, ...shape }: Shape & { admitted?: string; status?: string } = {},
) {
  const { kind = 'Deployment', name = 'web' } = shape;
  const set = `{kind: ReplicaSet, metadata: {name: ${name}-abc, uid: ${name}-abc, ${ownedBy(kind, name)}}, spec: {replicas: ${on.length}}}`;
  const [owner, prefix] =
    kind === 'Deployment'
      ? [`ReplicaSet/${name}-abc`, `${name}-abc-p`]
      : [`${kind}/${name}`, `${name}-`];
  const spec = [pod, admitted].filter(Boolean).join(', ');
  return [
    app(on.length, pod, { ...shape, metadata: `uid: ${name}` }),
    ...(kind === 'Deployment' ? [set] : []),
    ...on.map((each, at) => podOn(each, `${prefix}${at}`, { owner, label: name, spec, status })),
  ];
}

export const instanceGroup = (name: string, spec: string, group = 'kops.k8s.io') =>
  `{apiVersion: ${group}/v1alpha2, kind: InstanceGroup, metadata: {name: ${name}}, spec: {${spec}}}`;
export const eksctl = (fields: string) =>
  `{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: prod}, ${fields}}`;
export const karpenter = (spec = '', labels = '') =>
  `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: default}, spec: {template: {metadata: {labels: {${labels}}}, spec: {${spec}}}}}`;
export const CLUSTER_AUTOSCALER =
  '{kind: Deployment, metadata: {name: cluster-autoscaler, namespace: kube-system}, spec: {replicas: 0}}';
export const GKE_POOL = 'cloud.google.com/gke-nodepool: main';
export const EKS_POOL = 'eks.amazonaws.com/nodegroup: main';
