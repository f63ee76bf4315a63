import { testRule } from '../../../test/support/rule-tester.ts';
import { missingResources } from './missing-resources.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const pod = (spec: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {${spec}}}}}`;
const container = (fields: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {containers: [{name: web, ${fields}}]}}}}`;

const ENOUGH = 'resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 1Gi}}';
const limitRange = (namespace: string) =>
  `{kind: LimitRange, metadata: {namespace: ${namespace}}, spec: {limits: [{type: Container, default: {cpu: 1, memory: 1Gi}}]}}`;

testRule(missingResources, {
  fires: {
    'nothing at all': {
      yaml: 'kind: CronJob',
      severity: 'advice',
      says: 'no CPU request, no memory request and no memory limit',
    },
    'requests alone': {
      yaml: container('resources: {requests: {cpu: 100m, memory: 1Gi}}'),
      severity: 'advice',
      says: 'has no memory limit.',
      at: 'resources:',
    },
    'a sidecar': {
      yaml: pod(
        `containers: [{name: web, ${ENOUGH}}], initContainers: [{name: proxy, restartPolicy: Always}]`,
      ),
      severity: 'advice',
      says: 'Container proxy',
    },
    'a LimitRange only elsewhere': {
      yaml: unit('kind: Deployment', limitRange('shop')),
      severity: 'advice',
    },
  },
  passes: {
    'no CPU limit': container(ENOUGH),
    'limits, which are copied': container('resources: {limits: {cpu: 1, memory: 1Gi}}'),
    'a LimitRange': unit('kind: Deployment', limitRange('default')),
    'resources for the whole pod': pod(ENOUGH),
    'a placeholder for the amounts': container(
      'resources: {limits: {cpu: "${CPU}", memory: "${MEMORY}"}}',
    ),
    'a placeholder for all of it': container('resources: "${RESOURCES}"'),
    'a test pod': '{kind: Pod, metadata: {annotations: {helm.sh/hook: test}}}',
  },
});
