import { testRule } from '../../../test/support/rule-tester.ts';
import { labelsNotUnique } from './labels-not-unique.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');

const WEB = 'kind: Deployment';
const other = (kind: string, labels: string, metadata = '', spec = '') =>
  `{kind: ${kind}, metadata: {name: other, ${metadata}}, spec: {template: {metadata: {labels: {${labels}}}}, ${spec}}}`;
const WORKER = 'app: web, role: worker';
const worker = (spec = '') =>
  other('Deployment', WORKER, '', `selector: {matchLabels: {${WORKER}}}, ${spec}`);

testRule(labelsNotUnique, {
  fires: {
    'a worker with one label more': {
      yaml: unit(WEB, worker()),
      severity: 'warning',
      says: 'Deployment web also matches the pods of Deployment other',
      at: 'selector:',
      affects: ['Deployment/web'],
    },
    'a hook': {
      yaml: unit(WEB, other('Job', 'app: web', 'annotations: {helm.sh/hook: pre-upgrade}')),
      severity: 'warning',
      says: 'give the pods of Job other labels',
    },
    'three controllers with one selector, once': {
      yaml: unit(WEB, 'kind: StatefulSet', 'kind: DaemonSet'),
      severity: 'warning',
      affects: ['Deployment/web', 'StatefulSet/web', 'DaemonSet/web'],
    },
    'a bare pod': { yaml: unit(WEB, 'kind: Pod'), severity: 'warning' },
  },
  passes: {
    'a pod that the controller adopts': unit(
      'kind: ReplicaSet',
      '{kind: Pod, metadata: {labels: {app: web}}}',
    ),
    'labels of its own': unit(WEB, other('Job', 'app: migrate')),
    'another namespace': unit(WEB, other('Job', 'app: web', 'namespace: shop')),
    'a placeholder': unit(WEB, other('Job', 'app: "${APP}"')),
    'a test': unit(WEB, other('Job', 'app: web', 'annotations: {helm.sh/hook: test}')),
    'a workload scaled to zero': unit(WEB, worker('replicas: 0')),
    'its own ReplicaSet': unit(
      WEB,
      other(
        'ReplicaSet',
        'app: web',
        'ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]',
      ),
    ),
    'a Rollout and the Deployment that it borrows from': unit(
      WEB,
      '{kind: Rollout, spec: {template: null, workloadRef: {name: web}}}',
    ),
    'a Job that a budget selects, which is reported instead': unit(
      WEB,
      other('Job', 'app: web'),
      '{kind: PodDisruptionBudget, spec: {maxUnavailable: 1}}',
    ),
  },
});
