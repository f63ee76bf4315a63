import { testRule } from '../../../test/support/rule-tester.ts';
import { resistsEviction } from './resists-eviction.ts';

const KARPENTER = 'karpenter.sh/do-not-disrupt: "true"';
const annotated = (annotation: string, kind = 'Deployment', spec = '') =>
  `{kind: ${kind}, spec: {template: {metadata: {annotations: {${annotation}}}}, ${spec}}}`;
const pod = (metadata: string) => `{kind: Pod, metadata: {${metadata}}}`;

testRule(resistsEviction, {
  fires: {
    'a bare pod that nothing depends on': { yaml: 'kind: Pod', severity: 'advice' },
    'a bare pod with a claim': {
      yaml: '{kind: Pod, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}',
      severity: 'warning',
    },
    'a bare pod behind a Service': {
      yaml: 'kind: Pod\nmetadata: {labels: {app: web}}\n---\nkind: Service',
      severity: 'warning',
      says: 'needs --force',
      at: 'kind: Pod',
      affects: ['Pod/web'],
    },
    'a bare pod that also opts out, once': {
      yaml: pod(`annotations: {${KARPENTER}}`),
      severity: 'warning',
    },
    'the opt-out of the cluster autoscaler': {
      yaml: annotated('cluster-autoscaler.kubernetes.io/safe-to-evict: "false"'),
      severity: 'warning',
      says: 'The cluster autoscaler',
      at: 'safe-to-evict',
    },
    'the opt-out of Karpenter': {
      yaml: annotated(KARPENTER, 'StatefulSet'),
      severity: 'warning',
      says: 'Karpenter will not replace a node that runs StatefulSet web',
    },
    'a DaemonSet, which Karpenter does not pass over': {
      yaml: annotated(KARPENTER, 'DaemonSet'),
      severity: 'warning',
    },
    'its older name': {
      yaml: annotated('karpenter.sh/do-not-evict: "true"'),
      severity: 'warning',
      says: 'Older releases',
    },
  },
  fixes: {
    'an opt-out beside a budget': `${annotated(KARPENTER)}\n---\n{kind: PodDisruptionBudget, spec: {maxUnavailable: 1}}`,
  },
  passes: {
    'a pod that a ReplicaSet adopts': `${pod('labels: {app: web}')}\n---\nkind: ReplicaSet`,
    'a pod that a StatefulSet adopts': `${pod('name: web-0, labels: {app: web}')}\n---\nkind: StatefulSet`,
    'a pod that runs to completion': '{kind: Pod, spec: {restartPolicy: Never}}',
    'a test pod': pod('annotations: {helm.sh/hook: test}'),
    'a pod with a controller': pod(
      'ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: db, controller: true}]',
    ),
    'the mirror of a static pod': pod('annotations: {kubernetes.io/config.mirror: abc}'),
    'an opt-in': annotated('cluster-autoscaler.kubernetes.io/safe-to-evict: "true"'),
    'an opt-out that expires': annotated('karpenter.sh/do-not-disrupt: 30m'),
    'an opt-out on the Deployment but not on its pods': `{kind: Deployment, metadata: {annotations: {${KARPENTER}}}}`,
    'a Job, which ends by itself': annotated(KARPENTER, 'Job'),
    'a DaemonSet, which the cluster autoscaler passes over': annotated(
      'cluster-autoscaler.kubernetes.io/safe-to-evict: "false"',
      'DaemonSet',
    ),
    'a workload scaled to zero': annotated(KARPENTER, 'Deployment', 'replicas: 0'),
  },
});
