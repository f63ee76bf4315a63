import { testRule } from '../../../test/support/rule-tester.ts';
import { droppedField } from './dropped-field.ts';

const pod = (spec: string) => `{kind: Deployment, spec: {template: {spec: {${spec}}}}}`;
const SIDECAR = pod('initContainers: [{name: proxy, image: envoy, restartPolicy: Always}]');
const RESOURCES = pod('resources: {requests: {cpu: 500m}}');

testRule(droppedField, {
  fires: {
    'a sidecar before 1.29': {
      yaml: SIDECAR,
      kubeVersion: 28,
      severity: 'error',
      says: 'never starts',
      at: 'restartPolicy: Always',
      affects: ['Deployment/web'],
    },
    'resources of the pod before 1.34': {
      yaml: RESOURCES,
      kubeVersion: 33,
      severity: 'advice',
      says: 'upgrade to Kubernetes 1.34',
    },
  },
  passes: {
    'a sidecar in 1.29': { yaml: SIDECAR, kubeVersion: 29 },
    'resources of the pod in 1.34': { yaml: RESOURCES, kubeVersion: 34 },
    'an ordinary init container': {
      yaml: pod('initContainers: [{name: setup, image: busybox}]'),
      kubeVersion: 28,
    },
  },
});
