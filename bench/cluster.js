import { closeSync, openSync, writeSync } from 'node:fs';

const PODS_PER_NODE = 30;
const REPLICAS = 14;
const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];
const CREATED = '2026-01-01T00:00:00Z';

/**
 * Writes the snapshot of a cluster with 30 pods a node: two of DaemonSets, and the rest of Deployments
 * that each have a budget. A third of those have anti-affinity, and a third a spread constraint.
 */
export function writeCluster(path, nodes) {
  const file = openSync(path, 'w');
  let separator = '{"apiVersion":"v1","kind":"List","items":[\n';
  for (const object of objectsOf(nodes)) {
    writeSync(file, `${separator}${JSON.stringify(object)}`);
    separator = ',\n';
  }
  writeSync(file, '\n]}\n');
  closeSync(file);
}

function* objectsOf(nodes) {
  for (let index = 0; index < nodes; index++) yield node(index);
  for (const name of ['kube-proxy', 'log-agent']) {
    const spec = podSpec(name, { tolerations: [{ operator: 'Exists' }] });
    yield controller('DaemonSet', 'kube-system', name, spec);
    for (let index = 0; index < nodes; index++)
      yield pod('DaemonSet', 'kube-system', name, name, spec, index);
  }
  for (let index = 0; index < (nodes * (PODS_PER_NODE - 2)) / REPLICAS; index++)
    yield* service(index, nodes);
}

function* service(index, nodes) {
  const [name, namespace] = [`service-${index}`, `team-${index % 50}`];
  const labelSelector = { matchLabels: { app: name } };
  const term = { labelSelector, topologyKey: 'kubernetes.io/hostname' };
  const spread = {
    labelSelector,
    topologyKey: 'topology.kubernetes.io/zone',
    maxSkew: 2,
    whenUnsatisfiable: 'DoNotSchedule',
  };
  const placement = [
    {},
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } },
    { topologySpreadConstraints: [spread] },
  ][index % 3];
  const spec = podSpec(name, placement);
  const set = controller('ReplicaSet', namespace, `${name}-6d4cf56db6`, spec, name, REPLICAS);
  set.metadata.ownerReferences = [owner('Deployment', name)];
  yield controller('Deployment', namespace, name, spec, name, REPLICAS);
  yield set;
  yield {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: metadata(namespace, name),
    spec: { maxUnavailable: 1, selector: labelSelector },
  };
  for (let replica = 0; replica < REPLICAS; replica++)
    yield pod(
      'ReplicaSet',
      namespace,
      set.metadata.name,
      name,
      spec,
      (index * REPLICAS + replica) % nodes,
    );
}

const metadata = (namespace, name, labels) => ({
  name,
  namespace,
  labels,
  uid: `0b6d5c1e-7f3a-4e2b-9c8d-${name}`,
  resourceVersion: '123456',
  creationTimestamp: CREATED,
});
const owner = (kind, name) => ({
  apiVersion: 'apps/v1',
  kind,
  name,
  uid: `0b6d5c1e-7f3a-4e2b-9c8d-${name}`,
  controller: true,
  blockOwnerDeletion: true,
});

const node = (index) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: metadata(undefined, `ip-${index}`, {
    'kubernetes.io/hostname': `ip-${index}`,
    'kubernetes.io/os': 'linux',
    'topology.kubernetes.io/zone': ZONES[index % ZONES.length],
    'eks.amazonaws.com/nodegroup': 'general',
  }),
  status: {
    allocatable: { cpu: '4', memory: '16Gi', pods: '58' },
    nodeInfo: { kubeletVersion: 'v1.33.4' },
  },
});

const podSpec = (name, placement) => ({
  containers: [
    {
      name: 'main',
      image: `example.com/${name}:1.0.0`,
      ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }],
      env: ['DATABASE_URL', 'LOG_LEVEL', 'REGION'].map((variable) => ({
        name: variable,
        value: '${redacted}',
      })),
      resources: { requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '512Mi' } },
      readinessProbe: {
        httpGet: { path: '/ready', port: 'http', scheme: 'HTTP' },
        timeoutSeconds: 1,
        periodSeconds: 10,
        successThreshold: 1,
        failureThreshold: 3,
      },
      terminationMessagePath: '/dev/termination-log',
      terminationMessagePolicy: 'File',
      imagePullPolicy: 'IfNotPresent',
    },
  ],
  restartPolicy: 'Always',
  terminationGracePeriodSeconds: 30,
  dnsPolicy: 'ClusterFirst',
  schedulerName: 'default-scheduler',
  ...placement,
});

const controller = (kind, namespace, name, spec, app = name, replicas) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: metadata(namespace, name),
  spec: {
    replicas,
    selector: { matchLabels: { app } },
    template: { metadata: { labels: { app } }, spec },
  },
});

const pod = (kind, namespace, ownerName, app, spec, nodeIndex) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: {
    ...metadata(namespace, `${ownerName}-${nodeIndex}`, { app }),
    ownerReferences: [owner(kind, ownerName)],
  },
  spec: { ...spec, nodeName: `ip-${nodeIndex}`, priority: 0 },
  status: {
    phase: 'Running',
    conditions: ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map((type) => ({
      type,
      status: 'True',
      lastTransitionTime: CREATED,
    })),
    containerStatuses: [
      {
        name: 'main',
        ready: true,
        restartCount: 0,
        state: { running: { startedAt: CREATED } },
        image: spec.containers[0].image,
      },
    ],
    qosClass: 'Burstable',
  },
});
