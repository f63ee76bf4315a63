import {
  app,
  CLUSTER_AUTOSCALER,
  EKS_POOL,
  eksctl,
  GKE_POOL,
  instanceGroup,
  karpenter,
  node,
  nodes,
  pools,
  requesting,
  running,
  tainted,
  tolerating,
  unit,
  ZONE,
} from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { noNodeFits } from './no-node-fits.ts';

const selecting = (labels: string, more = '') => app(2, `nodeSelector: {${labels}}, ${more}`);
const requiring = (term: string) =>
  app(
    2,
    `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{${term}}]}}}`,
  );

const ON_GPU_POOL = selecting('pool: gpu');
const WORKERS = instanceGroup('nodes', 'machineType: m5.large, nodeLabels: {pool: web}');
const MASTER = 'node-role.kubernetes.io/master';
const ON_MASTER = selecting(`${MASTER}: ""`, tolerating(MASTER));
const ON_DEMAND_ONLY = karpenter(
  'requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]',
);
const SANDBOX = node('node-1', { spec: tainted('sandbox') });

testRule(noNodeFits, {
  fires: {
    'a label that no real node has': {
      yaml: unit(nodes(2), ON_GPU_POOL),
      severity: 'error',
      says: 'Each of node-1 and node-2 does not match',
      at: 'nodeSelector',
      affects: ['Deployment/web'],
    },
    'a taint on every node': {
      yaml: unit(SANDBOX, app(2)),
      severity: 'error',
      says: ['sandbox:NoSchedule', 'add a toleration'],
    },
    'more than a node has': {
      yaml: unit(nodes(2), app(2, requesting('cpu: 5'))),
      severity: 'error',
      says: 'too little cpu, even when empty',
    },
    'an init container that is too large': {
      yaml: unit(
        nodes(1),
        app(1, 'initContainers: [{name: setup, resources: {limits: {memory: 32Gi}}}]'),
      ),
      severity: 'error',
    },
    'more than a kOps machine type has': {
      yaml: unit(WORKERS, app(2, requesting('cpu: 3'))),
      severity: 'error',
      says: 'The pool nodes has too little cpu',
    },
    "a machine type's architecture": {
      yaml: unit(WORKERS, selecting('kubernetes.io/arch: arm64')),
      severity: 'error',
    },
    'a zone that an eksctl group is not in': {
      yaml: unit(
        eksctl('managedNodeGroups: [{name: main, availabilityZones: [eu-west-1a]}]'),
        selecting(`${ZONE}: eu-west-1b`),
      ),
      severity: 'error',
    },
    'a capacity type that Karpenter may not choose': {
      yaml: unit(ON_DEMAND_ONLY, selecting('karpenter.sh/capacity-type: spot')),
      severity: 'error',
    },
    'the old name of the control plane, from 1.24': {
      yaml: unit(WORKERS, instanceGroup('master', 'role: Master'), ON_MASTER),
      kubeVersion: 24,
      severity: 'error',
    },
    'a CronJob': { yaml: unit(SANDBOX, 'kind: CronJob'), severity: 'error' },
    'Karpenter alone, which runs on other nodes': {
      yaml: unit(karpenter(), ON_GPU_POOL),
      severity: 'warning',
      says: 'other nodes than those found',
    },
    'the control plane alone': {
      yaml: unit(instanceGroup('master', 'role: Master'), app(2)),
      severity: 'warning',
    },
    'an autoscaler, which may have an empty pool': {
      yaml: unit(nodes(2, EKS_POOL), CLUSTER_AUTOSCALER, ON_GPU_POOL),
      severity: 'warning',
      says: 'another kind of node',
    },
    'GKE, which may have one too': {
      yaml: unit(nodes(2, GKE_POOL), ON_GPU_POOL),
      severity: 'warning',
    },
    'eksctl with Karpenter, whose pools are elsewhere': {
      yaml: unit(eksctl('nodeGroups: [{name: main}], karpenter: {version: "1"}'), ON_GPU_POOL),
      severity: 'warning',
    },
    'a RuntimeClass that was not seen': {
      yaml: unit(SANDBOX, app(2, 'runtimeClassName: gvisor')),
      severity: 'warning',
      says: 'RuntimeClass gvisor',
    },
  },
  passes: {
    'no nodes known': ON_GPU_POOL,
    'a label of a kOps group': unit(
      WORKERS,
      selecting('pool: web, kops.k8s.io/instancegroup: nodes'),
    ),
    'labels that every provider sets':
      selecting(`kubernetes.io/os: linux, ${ZONE}: a, node.kubernetes.io/instance-type: x`) +
      pools('name: general'),
    'a hostname, which no description gives':
      selecting('kubernetes.io/hostname: ip-10-0-0-1') + pools('name: general, nodes: 2'),
    "a node's name":
      requiring('matchFields: [{key: metadata.name, operator: In, values: [ip-10-0-0-1]}]') +
      pools('name: general, nodes: 2'),
    'a label that must be absent': unit(
      nodes(1),
      requiring('matchExpressions: [{key: pool, operator: NotIn, values: [gpu]}]'),
    ),
    'a pool that scales from zero':
      unit(nodes(2), ON_GPU_POOL) + pools('name: gpu, maxNodes: 3, labels: {pool: gpu}'),
    'a label that Karpenter can give': unit(
      nodes(1),
      karpenter('requirements: [{key: pool, operator: Exists}]'),
      ON_GPU_POOL,
    ),
    'a machine type that we cannot read': unit(
      instanceGroup('nodes', 'machineType: x2iedn.large'),
      app(2, requesting('cpu: 64')),
    ),
    "eksctl's taint without a value": unit(
      eksctl('nodeGroups: [{name: main, taints: {batch: NoSchedule}}]'),
      app(2, 'tolerations: [{key: batch}]'),
    ),
    'a node that is cordoned and not ready, for now': unit(
      node('node-1', { spec: `unschedulable: true, ${tainted('node.kubernetes.io/not-ready')}` }),
      app(2),
    ),
    'a taint that is only a preference': unit(
      node('node-1', { spec: tainted('spot', 'PreferNoSchedule') }),
      app(2),
    ),
    'a GPU, whose taint admission tolerates': unit(
      node('node-1', { spec: tainted('nvidia.com/gpu'), allocatable: 'cpu: 4, nvidia.com/gpu: 1' }),
      app(1, requesting('nvidia.com/gpu: 1')),
    ),
    'a toleration from a RuntimeClass': unit(
      SANDBOX,
      app(2, 'runtimeClassName: gvisor'),
      `{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, scheduling: {${tolerating('sandbox')}}}`,
    ),
    'a toleration that its running pods were given': unit(
      SANDBOX,
      running(['node-1'], '', { admitted: tolerating('sandbox') }),
    ),
    "Fargate's scheduler": unit(
      SANDBOX,
      running(['node-1'], '', { admitted: 'schedulerName: fargate-scheduler' }),
    ),
    'the masters of the old kOps group': unit(
      WORKERS,
      instanceGroup('master', 'role: Master', 'kops'),
      ON_MASTER,
    ),
    'the old name of the control plane, before 1.24': {
      yaml: unit(WORKERS, instanceGroup('master', 'role: Master'), ON_MASTER),
      kubeVersion: 23,
    },
    'a placeholder': unit(nodes(1, 'pool: web'), selecting('pool: "${POOL}"')),
    'a DaemonSet that matches no node': unit(SANDBOX, 'kind: DaemonSet'),
    'a workload scaled to zero': unit(SANDBOX, app(0)),
    'a suspended CronJob': unit(SANDBOX, '{kind: CronJob, spec: {suspend: true}}'),
    'a Job that has failed': unit(
      SANDBOX,
      '{kind: Job, status: {conditions: [{type: Failed, status: "True"}]}}',
    ),
    'a deprecated label, which has its own error': unit(
      nodes(1),
      selecting('failure-domain.beta.kubernetes.io/zone: a'),
    ),
    'a label that its own node has lost, which has too': unit(
      nodes(1),
      running(['node-1'], 'nodeSelector: {pool: web}'),
    ),
  },
});
