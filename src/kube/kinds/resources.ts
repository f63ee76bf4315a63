import { apiResource, type ApiResource } from '../objects/api-resource.ts';
import { WORKLOAD_KINDS } from './registry.ts';

const ADMISSION = 'admissionregistration.k8s.io/v1';
const GATEWAY = ['gateway.networking.k8s.io/v1', 'gateway.networking.k8s.io/v1beta1'] as const;

/** The kinds that the model reads, in the order in which a cluster is asked for them. */
export const API_RESOURCES: readonly ApiResource[] = [
  ...[
    apiResource('Namespace', 'namespaces', 'v1'),
    apiResource('Node', 'nodes', 'v1'),
    apiResource('NodePool', 'nodepools', 'karpenter.sh/v1', 'karpenter.sh/v1beta1'),
    apiResource('PersistentVolume', 'persistentvolumes', 'v1'),
    apiResource('StorageClass', 'storageclasses', 'storage.k8s.io/v1'),
    apiResource('PriorityClass', 'priorityclasses', 'scheduling.k8s.io/v1'),
    apiResource('MutatingWebhookConfiguration', 'mutatingwebhookconfigurations', ADMISSION),
    apiResource('ValidatingWebhookConfiguration', 'validatingwebhookconfigurations', ADMISSION),
  ].map((resource) => ({ ...resource, isNamespaced: false })),
  ...WORKLOAD_KINDS.map(({ resource }) => resource),
  apiResource('PodDisruptionBudget', 'poddisruptionbudgets', 'policy/v1', 'policy/v1beta1'),
  apiResource(
    'HorizontalPodAutoscaler',
    'horizontalpodautoscalers',
    'autoscaling/v2',
    'autoscaling/v1',
  ),
  apiResource('ScaledObject', 'scaledobjects', 'keda.sh/v1alpha1'),
  apiResource('Service', 'services', 'v1'),
  apiResource('Ingress', 'ingresses', 'networking.k8s.io/v1', 'networking.k8s.io/v1beta1'),
  apiResource('HTTPRoute', 'httproutes', ...GATEWAY),
  apiResource('PersistentVolumeClaim', 'persistentvolumeclaims', 'v1'),
  apiResource('ResourceQuota', 'resourcequotas', 'v1'),
  apiResource('LimitRange', 'limitranges', 'v1'),
];
