export interface Resource {
  readonly plural: string;
  readonly kind: string;
  /** Newest first. */
  readonly apiVersions: readonly [string, ...string[]];
  readonly isNamespaced: boolean;
  /** An add-on's, so that nothing is missed where it is not served. */
  readonly isOptional: boolean;
  readonly pageSize: number;
  readonly labelSelector?: string;
}

const PAGE_SIZE = 500;
/** For objects of up to 1 MiB each, of which a full page would be more than kubectl may print. */
const BULKY_PAGE_SIZE = 100;

const resource = (plural: string, kind: string, ...apiVersions: [string, ...string[]]) => ({
  plural,
  kind,
  apiVersions,
  isNamespaced: true,
  isOptional: false,
  pageSize: PAGE_SIZE,
});
const clusterWide = (each: Resource) => ({ ...each, isNamespaced: false });
const optional = (each: Resource) => ({ ...each, isOptional: true });

const ADMISSION = 'admissionregistration.k8s.io/v1';
const GATEWAY = ['gateway.networking.k8s.io/v1', 'gateway.networking.k8s.io/v1beta1'] as const;

/** What a reading of a cluster lists. docs/clusters.md has the role that allows it. */
export const RESOURCES: readonly Resource[] = [
  ...[
    resource('namespaces', 'Namespace', 'v1'),
    resource('nodes', 'Node', 'v1'),
    optional(resource('nodepools', 'NodePool', 'karpenter.sh/v1', 'karpenter.sh/v1beta1')),
    resource('persistentvolumes', 'PersistentVolume', 'v1'),
    resource('storageclasses', 'StorageClass', 'storage.k8s.io/v1'),
    resource('priorityclasses', 'PriorityClass', 'scheduling.k8s.io/v1'),
    resource('mutatingwebhookconfigurations', 'MutatingWebhookConfiguration', ADMISSION),
    resource('validatingwebhookconfigurations', 'ValidatingWebhookConfiguration', ADMISSION),
  ].map(clusterWide),
  resource('deployments', 'Deployment', 'apps/v1'),
  resource('replicasets', 'ReplicaSet', 'apps/v1'),
  resource('statefulsets', 'StatefulSet', 'apps/v1'),
  resource('daemonsets', 'DaemonSet', 'apps/v1'),
  resource('replicationcontrollers', 'ReplicationController', 'v1'),
  resource('jobs', 'Job', 'batch/v1'),
  resource('cronjobs', 'CronJob', 'batch/v1', 'batch/v1beta1'),
  optional(resource('rollouts', 'Rollout', 'argoproj.io/v1alpha1')),
  resource('pods', 'Pod', 'v1'),
  resource('poddisruptionbudgets', 'PodDisruptionBudget', 'policy/v1', 'policy/v1beta1'),
  resource(
    'horizontalpodautoscalers',
    'HorizontalPodAutoscaler',
    'autoscaling/v2',
    'autoscaling/v1',
  ),
  optional(resource('scaledobjects', 'ScaledObject', 'keda.sh/v1alpha1')),
  resource('services', 'Service', 'v1'),
  resource('ingresses', 'Ingress', 'networking.k8s.io/v1', 'networking.k8s.io/v1beta1'),
  optional(resource('httproutes', 'HTTPRoute', ...GATEWAY)),
  resource('persistentvolumeclaims', 'PersistentVolumeClaim', 'v1'),
  resource('resourcequotas', 'ResourceQuota', 'v1'),
  resource('limitranges', 'LimitRange', 'v1'),
  // Only those in which Helm keeps the manifests of the releases that are deployed.
  {
    ...resource('secrets', 'Secret', 'v1'),
    pageSize: BULKY_PAGE_SIZE,
    labelSelector: 'owner=helm,status=deployed',
  },
];

/** For the settings of nginx and php-fpm. They can hold anything, so they are never saved. */
export const CONFIG_MAPS: Resource = {
  ...resource('configmaps', 'ConfigMap', 'v1'),
  pageSize: BULKY_PAGE_SIZE,
};
