import { testRule } from '../../../test/support/rule-tester.ts';
import { singleReplica } from './single-replica.ts';

const serving = (...objects: string[]) => ['kind: Service', ...objects].join('\n---\n');
const deployment = (replicas: number | string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {replicas: ${replicas}}}`;
const hpa = (spec: string) => `{kind: HorizontalPodAutoscaler, spec: {${spec}}}`;
const keda = (spec: string) => `{kind: ScaledObject, spec: {${spec}}}`;

testRule(singleReplica, {
  fires: {
    'one replica': {
      yaml: serving(deployment(1)),
      severity: 'advice',
      at: 'replicas: 1',
      affects: ['Deployment/web'],
    },
    'the default': {
      yaml: serving('kind: StatefulSet'),
      severity: 'advice',
      says: 'runs 1 replica, by default',
    },
    'an autoscaler with a floor of one': {
      yaml: serving(deployment(3), hpa('')),
      severity: 'advice',
      says: ['While it has one pod', 'may scale down to 1 replica'],
    },
  },
  passes: {
    'two replicas': serving(deployment(2)),
    'an autoscaler with a floor of two': serving(deployment(1), hpa('minReplicas: 2')),
    'KEDA, which may run none at all': serving(deployment(1), keda('')),
    'a workload scaled to zero': serving(deployment(0)),
    'a placeholder for the replicas': serving(deployment('"${N}"')),
    'a Service in another namespace': serving('{kind: Deployment, metadata: {namespace: shop}}'),
    'a DaemonSet and a Job': serving('kind: DaemonSet', 'kind: Job'),
  },
});
