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
