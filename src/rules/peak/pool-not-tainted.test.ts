import {
  app,
  eksctl,
  instanceGroup,
  node,
  nodes,
  pools,
  unit,
} from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { poolNotTainted } from './pool-not-tainted.ts';

const GENERAL = 'name: general';
const beside = (pool: string) => app(2) + pools(GENERAL, pool);

testRule(poolNotTainted, {
  fires: {
    'a role in the settings': {
      yaml: beside('name: edge, role: frontend'),
      severity: 'warning',
      says: ['the pool edge', 'the role frontend', 'Nothing keeps Deployment web off it'],
      affects: ['Deployment/web'],
    },
    'a list of workloads, which is not held against them': {
      yaml: beside('name: own, workloads: [web]'),
      severity: 'warning',
      affects: [],
    },
    'a taint that is only a preference': {
      yaml: beside('name: edge, role: system, taints: [edge:PreferNoSchedule]'),
      severity: 'warning',
    },
    'a role label in kOps': {
      yaml: unit(
        instanceGroup('nodes', ''),
        instanceGroup('mon', 'nodeLabels: {node-role/monitoring: "true"}', 'kops'),
        app(2),
      ),
      severity: 'warning',
      says: 'node-role/monitoring',
    },
    'a dedicated label in eksctl': {
      yaml: unit(
        eksctl('managedNodeGroups: [{name: main}, {name: batch, labels: {dedicated: batch}}]'),
        app(2),
      ),
      severity: 'warning',
      says: 'dedicated=batch',
    },
    'real nodes that differ only in a role label': {
      yaml: unit(
        nodes(2),
        node('edge-1', { labels: 'node-role.kubernetes.io/ingress: ""' }),
        app(2),
      ),
      severity: 'warning',
      says: 'the nodes like edge-1',
    },
    'a role in the settings for real nodes': {
      yaml:
        unit(nodes(1), node('edge-1', { labels: 'pool: edge' }), app(2)) +
        pools('name: edge, role: frontend, labels: {pool: edge}'),
      severity: 'warning',
    },
  },
  passes: {
    'a taint': beside('name: edge, role: frontend, taints: [edge:NoSchedule]'),
    'a taint in the file of the pool that the settings add to':
      unit(instanceGroup('nodes', ''), instanceGroup('edge', 'taints: [edge:NoSchedule]'), app(2)) +
      pools('name: edge, role: frontend'),
    'the role application': beside('name: apps, role: application, workloads: [web]'),
    'no role': beside('name: large, labels: {size: large}'),
    'the role of every worker': beside(
      'name: more, labels: {node-role.kubernetes.io/worker: "", role: worker}',
    ),
    'the only pool': app(2) + pools('name: all, role: system'),
    'an untainted control plane': unit(
      nodes(1),
      node('master', { labels: 'node-role.kubernetes.io/control-plane: "", role: system' }),
      app(2),
    ),
    'a pool that has and will have no nodes': beside('name: edge, role: frontend, nodes: 0'),
  },
});
