import { apart, app, GKE_POOL, karpenter, nodes, pools } from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { autoscalerCannotGrow } from './autoscaler-cannot-grow.ts';

const unit = (...objects: string[]) => objects.join('\n---\n');
const container = (fields: string, kind = 'Deployment') =>
  `{kind: ${kind}, spec: {template: {spec: {containers: [{name: web, ${fields}}]}}}}`;
const keda = (spec: string) => `{kind: ScaledObject, spec: {${spec}}}`;
const annotated = (annotation: string) =>
  unit(
    'kind: Deployment',
    `{kind: ScaledObject, metadata: {annotations: {autoscaling.keda.sh/${annotation}}}}`,
  );
const triggered = (trigger: string) => unit('kind: Deployment', keda(`triggers: [{${trigger}}]`));

const UP_TO_TEN = '{kind: HorizontalPodAutoscaler, spec: {minReplicas: 2, maxReplicas: 10}}';
const WEB = unit(container('resources: {requests: {cpu: 500m}}'), UP_TO_TEN);
const quota = (hard: string, spec = '', namespace = 'default') =>
  `{kind: ResourceQuota, metadata: {namespace: ${namespace}}, spec: {hard: {${hard}}, ${spec}}}`;
const snapshotWith = (group: string) =>
  `{apiVersion: seatrial.dev/v1, kind: Snapshot, spec: {apiGroups: [${group}]}}`;

testRule(autoscalerCannotGrow, {
  fires: {
    'nodes that are too few': {
      yaml: WEB + pools('name: general, nodes: 2, cpu: 2'),
      severity: 'warning',
      says: ['past 8 of its 10', 'too little free cpu'],
    },
    'anti-affinity, with all that a pool may add': {
      yaml: unit(app(2, apart()), UP_TO_TEN) + pools('name: general, nodes: 3, maxNodes: 6'),
      severity: 'warning',
      says: 'past 6 of its 10',
    },
    'no metrics API': {
      yaml: unit(WEB, snapshotWith('apps')),
      severity: 'warning',
      says: 'no metrics API',
    },
    'one pod short': {
      yaml: unit(WEB, quota('pods: 9')),
      severity: 'warning',
      says: 'cannot grow past 9 of its 10 pods',
      at: 'maxReplicas',
      affects: ['Deployment/web'],
    },
    'the tighter of two limits': {
      yaml: unit(WEB, quota('pods: 9, requests.cpu: 3')),
      severity: 'warning',
      says: ['past 6 of', 'runs out of requests.cpu'],
    },
    'room that another workload takes': {
      yaml: unit(
        WEB,
        quota('pods: 10'),
        '{kind: StatefulSet, metadata: {name: db}, spec: {replicas: 3}}',
      ),
      severity: 'warning',
      says: 'past 7 of',
    },
    'the default of a LimitRange': {
      yaml: unit(
        WEB,
        quota('limits.memory: 4Gi'),
        '{kind: LimitRange, spec: {limits: [{type: Container, default: {memory: 1Gi}}]}}',
      ),
      severity: 'warning',
      says: 'past 4 of',
    },
    'KEDA, paused': { yaml: annotated('paused: "true"'), severity: 'warning', says: 'is paused' },
    'KEDA, paused at a count': { yaml: annotated('paused-replicas: "2"'), severity: 'warning' },
    'KEDA, which may only scale in': {
      yaml: annotated('paused-scale-out: "true"'),
      severity: 'warning',
    },
    'the type that KEDA removed': {
      yaml: triggered('type: cpu, metadata: {type: Utilization, value: "60"}'),
      severity: 'warning',
      says: 'KEDA 2.18',
      at: 'type: Utilization',
    },
    'KEDA, from zero': {
      yaml: unit('kind: Deployment', keda('maxReplicaCount: 20'), quota('pods: 5')),
      severity: 'warning',
      says: 'past 5 of its 20',
    },
  },
  passes: {
    'KEDA, not paused': annotated('paused: "false"'),
    'KEDA, with a placeholder for the pause': annotated('paused: "${PAUSED}"'),
    'KEDA, switched off': annotated('paused-replicas: "0"'),
    'a metricType': triggered('type: cpu, metricType: Utilization, metadata: {value: "60"}'),
    'the type of another trigger': triggered('type: example, metadata: {type: queue}'),
    'a pool that can grow enough': WEB + pools('name: general, nodes: 2, maxNodes: 3, cpu: 2'),
    'a pool that gives no size': WEB + pools('name: general, cpu: 1'),
    Karpenter: unit(app(2, apart()), UP_TO_TEN, ...nodes(2), karpenter()),
    'GKE, whose autoscaler cannot be seen': unit(app(2, apart()), UP_TO_TEN, ...nodes(2, GKE_POOL)),
    'a metrics API': unit(WEB, snapshotWith('metrics.k8s.io')),
    'exactly enough': unit(WEB, quota('pods: 10, cpu: 5')),
    'a Job, which gives its room back': unit(
      WEB,
      quota('pods: 10'),
      '{kind: Job, metadata: {name: migrate}}',
    ),
    'a quota in another namespace': unit(WEB, quota('pods: 3', '', 'shop')),
    'a quota for other pods': unit(WEB, quota('pods: 3', 'scopes: [BestEffort]')),
    'a placeholder for the quota': unit(WEB, quota('pods: "${PODS}"')),
    'a placeholder for the request': unit(
      container('resources: {requests: {cpu: "${CPU}"}}'),
      UP_TO_TEN,
      quota('cpu: 1'),
    ),
    'a workload scaled to zero': unit(
      '{kind: Deployment, spec: {replicas: 0}}',
      UP_TO_TEN,
      quota('pods: 3'),
    ),
    'the default maximum of KEDA': unit('kind: Deployment', keda(''), quota('pods: 5')),
  },
});
