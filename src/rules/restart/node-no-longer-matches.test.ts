import {
  apart,
  app,
  node,
  nodes,
  podOn,
  pools,
  requesting,
  running,
  tainted,
  unit,
} from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { nodeNoLongerMatches } from './node-no-longer-matches.ts';

const ON_WEB = 'nodeSelector: {pool: web}';
const born = (name: string, year: number, spec: string) =>
  podOn('node-1', name, { spec, metadata: `creationTimestamp: "${year}-01-01T00:00:00Z"` });

testRule(nodeNoLongerMatches, {
  fires: {
    'a label that two nodes have lost': {
      yaml: unit(nodes(2), running(['node-1', 'node-2'], ON_WEB)),
      severity: 'error',
      says: ['When node-1 next restarts', 'NodeAffinity', 'on node-2 will fail too'],
      at: 'nodeSelector',
      affects: ['Deployment/web'],
    },
    'a beta label': {
      yaml: unit(nodes(1), running(['node-1'], 'nodeSelector: {beta.kubernetes.io/os: linux}')),
      severity: 'error',
    },
    "a DaemonSet's pod": {
      yaml: unit(nodes(1), running(['node-1'], ON_WEB, { kind: 'DaemonSet' })),
      severity: 'error',
    },
    "an operator's pod": {
      yaml: unit(nodes(1), podOn('node-1', 'db-0', { owner: 'Operator/db', spec: ON_WEB })),
      severity: 'error',
      says: 'db-0 of Operator db',
    },
    'the younger of two pods that no longer both fit': {
      yaml: unit(
        nodes(1),
        born('young', 2025, requesting('cpu: 3')),
        born('old', 2020, requesting('cpu: 3')),
      ),
      severity: 'error',
      says: 'fail Pod young with OutOfcpu',
    },
    'a NoExecute taint': {
      yaml: unit(node('node-1', { spec: tainted('retired', 'NoExecute') }), running(['node-1'])),
      severity: 'error',
      says: 'take the taint off',
    },
  },
  passes: {
    'a label that is there': unit(nodes(1, 'pool: web'), running(['node-1'], ON_WEB)),
    'a NoSchedule taint and a cordon': unit(
      node('node-1', { spec: `unschedulable: true, ${tainted('retired')}` }),
      running(['node-1']),
    ),
    'a node that is unreachable for now': unit(
      node('node-1', { spec: tainted('node.kubernetes.io/unreachable', 'NoExecute') }),
      running(['node-1']),
    ),
    'anti-affinity, which the kubelet does not check': unit(
      nodes(1),
      running(['node-1', 'node-1'], apart()),
    ),
    'a finished pod': unit(
      nodes(1),
      podOn('node-1', 'web', { spec: ON_WEB, status: 'phase: Succeeded' }),
    ),
    'a terminating pod': unit(
      nodes(1),
      podOn('node-1', 'web', { spec: ON_WEB, metadata: 'deletionTimestamp: now' }),
    ),
    'a device that the node does not list': unit(
      nodes(1),
      running(['node-1'], requesting('example.com/dongle: 1')),
    ),
    'a resize that is waiting': unit(
      nodes(1),
      podOn('node-1', 'web', {
        spec: requesting('cpu: 8'),
        status: 'phase: Running, conditions: [{type: PodResizePending, status: "True"}]',
      }),
    ),
    'a new template, whose pods do not run yet': unit(nodes(1), app(1, ON_WEB)),
    'a node that is not in the input': unit(nodes(1), running(['node-2'], ON_WEB)),
    'pools that are only described':
      unit(running(['general-1'], ON_WEB)) + pools('name: general, nodes: 1'),
  },
});
