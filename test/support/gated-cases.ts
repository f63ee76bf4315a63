import type { FeatureGate } from '../../src/kube/versions/feature-gates.ts';

const pod = (spec: string) => `{kind: Deployment, spec: {template: {spec: {${spec}}}}}`;
const container = (fields: string, more = '') =>
  pod(`containers: [{name: web, ${fields}}], ${more}`);
const TERM = 'topologyKey: zone, labelSelector: {matchLabels: {app: web}}';
const spread = (fields: string) =>
  pod(
    `topologySpreadConstraints: [{${TERM}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, ${fields}}]`,
  );

/** For each gate, a fragment with one field that needs it. */
export const GATED: Record<FeatureGate, string> = {
  ProbeTerminationGracePeriod: container(
    'livenessProbe: {tcpSocket: {port: 80}, terminationGracePeriodSeconds: 5}',
  ),
  NodeInclusionPolicyInPodTopologySpread: spread('nodeTaintsPolicy: Honor'),
  MinDomainsInPodTopologySpread: spread('minDomains: 3'),
  MatchLabelKeysInPodTopologySpread: spread('matchLabelKeys: [pod-template-hash]'),
  PDBUnhealthyPodEvictionPolicy:
    '{kind: PodDisruptionBudget, spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow}}',
  StatefulSetStartOrdinal: '{kind: StatefulSet, spec: {ordinals: {start: 1}}}',
  SidecarContainers: pod('initContainers: [{name: proxy, image: envoy, restartPolicy: Always}]'),
  PodLifecycleSleepAction: container('lifecycle: {preStop: {sleep: {seconds: 5}}}'),
  MatchLabelKeysInPodAffinity: pod(
    `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{${TERM}, matchLabelKeys: [pod-template-hash]}]}}`,
  ),
  PodLevelResources: pod('resources: {requests: {cpu: 500m}}'),
  HPAConfigurableTolerance:
    '{kind: HorizontalPodAutoscaler, spec: {minReplicas: 2, behavior: {scaleUp: {tolerance: "0.01"}}}}',
  MaxUnavailableStatefulSet:
    '{kind: StatefulSet, spec: {replicas: 3, updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}}}',
  ContainerStopSignals: container('lifecycle: {stopSignal: SIGQUIT}', 'os: {name: linux}'),
};
