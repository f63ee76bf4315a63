import { testRule } from '../../../test/support/rule-tester.ts';
import { budgetHoldsUnhealthy } from './budget-holds-unhealthy.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const deployment = (replicas: number | string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {replicas: ${replicas}}}`;
const budget = (spec: string, metadata = '') =>
  `{kind: PodDisruptionBudget, metadata: {${metadata}}, spec: {${spec}}}`;

const ONE_DOWN = budget('maxUnavailable: 1');
const policy = (value: string) =>
  budget(`maxUnavailable: 1, unhealthyPodEvictionPolicy: "${value}"`);

testRule(budgetHoldsUnhealthy, {
  fires: {
    'a lone replica that is crashing': {
      yaml: `
        kind: StatefulSet
        ---
        {kind: PodDisruptionBudget, spec: {maxUnavailable: 1}}
        ---
        kind: Pod
        metadata:
          name: web-0
          labels: {app: web}
          ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, controller: true}]
        spec: {nodeName: node-1}
        status: {phase: Running, conditions: [{type: Ready, status: "False"}]}`,
      severity: 'error',
      says: 'Draining node-1 will hang: web-0 is not ready',
      affects: ['StatefulSet/web'],
    },
    'the default policy, from 1.27': {
      yaml: unit(deployment(3), ONE_DOWN),
      kubeVersion: 27,
      severity: 'advice',
      says: 'AlwaysAllow',
      affects: ['Deployment/web'],
    },
    'the default policy written out': {
      yaml: unit(deployment(3, 'StatefulSet'), policy('IfHealthyBudget')),
      severity: 'advice',
      at: 'IfHealthyBudget',
    },
    'a budget that needs no healthy pod, and still holds unready ones': {
      yaml: unit(deployment(1), ONE_DOWN),
      severity: 'advice',
    },
  },
  passes: {
    AlwaysAllow: unit(deployment(3), policy('AlwaysAllow')),
    'a placeholder for the policy': unit(deployment(3), policy('${POLICY}')),
    '1.26, where the policy is not yet on': {
      yaml: unit(deployment(3), ONE_DOWN),
      kubeVersion: 26,
      targetVersion: 30,
    },
    'a DaemonSet, which is never evicted': unit('kind: DaemonSet', ONE_DOWN),
    'a workload scaled to zero': unit(deployment(0), ONE_DOWN),
    'a budget in another namespace': unit(
      deployment(3),
      budget('maxUnavailable: 1', 'namespace: shop'),
    ),
  },
});
