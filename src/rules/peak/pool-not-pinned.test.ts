import {
  app,
  eksctl,
  instanceGroup,
  karpenter,
  node,
  nodes,
  pools,
  requesting,
  tainted,
  tolerating,
  unit,
} from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { poolNotPinned } from './pool-not-pinned.ts';

const GENERAL = 'name: general';
const EDGE = 'name: edge, labels: {pool: edge}, taints: [edge:NoSchedule]';
const BOTH = pools(GENERAL, EDGE);
const TOLERANT = app(2, tolerating('edge'));
const pinned = (labels: string) => app(2, `${tolerating('edge')}, nodeSelector: {${labels}}`);

testRule(poolNotPinned, {
  fires: {
    'a toleration alone': {
      yaml: TOLERANT + BOTH,
      severity: 'warning',
      says: [
        'belongs in the pool edge',
        'may be put in the pool general',
        'add pool: edge to nodeSelector',
      ],
      at: 'tolerations',
      affects: ['Deployment/web'],
    },
    'a selector that both pools meet': {
      yaml: pinned('kubernetes.io/os: linux') + BOTH,
      severity: 'warning',
    },
    'a workload that the settings list': {
      yaml: app(2) + pools(GENERAL, `${EDGE}, workloads: ["Deployment/w*"]`),
      severity: 'warning',
      says: "and tolerate the pool's taint",
    },
    'real nodes of no named pool': {
      yaml: unit(
        nodes(2),
        node('edge-1', { labels: 'edge: "true"', spec: tainted('edge') }),
        TOLERANT,
      ),
      severity: 'warning',
      says: ['belongs in the nodes like edge-1', 'put in the nodes like node-1', 'edge: "true"'],
    },
    'kOps groups': {
      yaml: unit(
        instanceGroup('nodes', ''),
        instanceGroup('edge', 'taints: [edge=true:NoSchedule]', 'kops'),
        TOLERANT,
      ),
      severity: 'warning',
      says: 'kops.k8s.io/instancegroup: edge',
    },
    'a Karpenter pool beside eksctl': {
      yaml: unit(eksctl('nodeGroups: [{name: main}]'), karpenter(tainted('edge')), TOLERANT),
      severity: 'warning',
      says: 'karpenter.sh/nodepool: default',
    },
  },
  passes: {
    'a selector': pinned('pool: edge') + BOTH,
    "the provider's label for the pool": pinned('cloud.google.com/gke-nodepool: edge') + BOTH,
    'no toleration': app(2) + BOTH,
    'a toleration of everything': app(2, 'tolerations: [{operator: Exists}]') + BOTH,
    'tolerations for two pools':
      app(2, tolerating('edge', 'batch')) +
      pools(GENERAL, EDGE, 'name: batch, taints: [batch:NoSchedule]'),
    'a pod that is held elsewhere on purpose':
      pinned('pool: general') + pools(`${GENERAL}, labels: {pool: general}`, EDGE),
    'spot nodes, which it only accepts':
      app(2, tolerating('spot')) + pools(GENERAL, 'name: cheap, taints: [spot:NoSchedule]'),
    'a GPU, which holds it there':
      app(1, `${tolerating('nvidia.com/gpu')}, ${requesting('nvidia.com/gpu: 1')}`) +
      pools(GENERAL, 'name: gpu, taints: [nvidia.com/gpu:NoSchedule]'),
    'the control plane': unit(
      instanceGroup('nodes', ''),
      instanceGroup('master', 'role: Master'),
      app(2, tolerating('node-role.kubernetes.io/control-plane')),
    ),
    'a DaemonSet': app(0, tolerating('edge'), { kind: 'DaemonSet' }) + BOTH,
    'a workload scaled to zero': app(0, tolerating('edge')) + BOTH,
    'one pool': TOLERANT + pools(EDGE),
  },
});
