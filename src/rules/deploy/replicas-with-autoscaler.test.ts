import { testRule } from '../../../test/support/rule-tester.ts';
import { replicasWithAutoscaler } from './replicas-with-autoscaler.ts';

const workload = (replicas: number | string, kind = 'Deployment', metadata = '{}') => `
  kind: ${kind}
  metadata: ${metadata}
  spec: {replicas: ${replicas}}`;
const autoscaler = (spec = '', kind = 'HorizontalPodAutoscaler') => `
  ---
  kind: ${kind}
  spec: {${spec}}`;
const KEDA = autoscaler('', 'ScaledObject');

testRule(replicasWithAutoscaler, {
  fires: {
    "replicas equal to the autoscaler's floor": {
      yaml: workload(2) + autoscaler('minReplicas: 2'),
      severity: 'warning',
      says: ['resets it to 2 pods', 'scaled it to 10', 'drops to one pod, once'],
      at: 'replicas: 2',
      affects: ['Deployment/web'],
    },
    'no replicas under KEDA, which wakes it': {
      yaml: workload(0) + KEDA,
      severity: 'warning',
      says: ['0 pods', 'ScaledObject web'],
    },
    'an Argo Rollout': {
      yaml:
        workload(1, 'Rollout') +
        autoscaler('scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout}'),
      severity: 'warning',
      says: 'to 1 pod,',
    },
    'a placeholder, which is some number': {
      yaml: workload('"${REPLICAS}"') + autoscaler(),
      severity: 'warning',
      says: 'a fixed number of pods',
    },
  },
  passes: {
    'no autoscaler': workload(2),
    'an autoscaler for another name': workload(2) + autoscaler('scaleTargetRef: {name: api}'),
    'an autoscaler for another kind': workload(2, 'StatefulSet') + autoscaler(),
    'an autoscaler in another namespace':
      workload(2, 'Deployment', '{namespace: shop}') + autoscaler(),
    'an autoscaler fixed at that number':
      workload(2) + autoscaler('minReplicas: 2, maxReplicas: 2'),
    'a workload scaled to zero, which switches an HPA off': workload(0) + autoscaler(),
    'an object read from a cluster': workload(2, 'Deployment', '{uid: a1}') + autoscaler(),
  },
});
