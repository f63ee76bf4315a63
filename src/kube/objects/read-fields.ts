// The fields that the model reads. Snapshots and reports keep these, and no others.
// `redact.test.ts` fails when the model asks for a field that is not named here.

import { FRONT_ANNOTATIONS } from '../fronts/annotations.ts';
import { INJECTION_ANNOTATIONS } from '../injection/annotations.ts';
import { annotationPattern } from './annotation-pattern.ts';

const setOf = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/));

/** Fields that hold names, quantities, choices or further fields. */
export const READ_FIELDS = setOf(`
  apiVersion kind metadata spec status name namespace generateName uid generation resourceVersion
  creationTimestamp deletionTimestamp ownerReferences controller conditions type reason phase
  observedGeneration items key operator values matchExpressions matchFields

  template jobTemplate selector manualSelector replicas strategy updateStrategy rollingUpdate maxSurge
  maxUnavailable partition minReadySeconds paused ordinals start podManagementPolicy serviceName
  volumeClaimTemplates workloadRef canary blueGreen steps trafficRouting dynamicStableScale suspend
  parallelism completionTime backoffLimit backoffLimitPerIndex podFailurePolicy failed schedule
  successfulJobsHistoryLimit ttlSecondsAfterFinished desiredNumberScheduled concurrencyPolicy action

  containers initContainers image imagePullPolicy workingDir restartPolicy ports containerPort hostPort
  hostIP protocol env envFrom valueFrom prefix configMapRef configMapKeyRef secretRef secretKeyRef
  fieldRef fieldPath resources lifecycle preStop postStart stopSignal sleep seconds exec httpGet
  httpHeaders tcpSocket grpc port host scheme service livenessProbe readinessProbe startupProbe
  periodSeconds failureThreshold securityContext runAsUser readOnlyRootFilesystem seccompProfile
  appArmorProfile sysctls terminationGracePeriodSeconds hostNetwork hostname readinessGates conditionType
  containerStatuses initContainerStatuses state waiting serviceAccountName resize timeoutSeconds
  shareProcessNamespace

  nodeName affinity nodeAffinity podAffinity podAntiAffinity nodeSelectorTerms labelSelector
  requiredDuringSchedulingIgnoredDuringExecution preferredDuringSchedulingIgnoredDuringExecution
  podAffinityTerm preference namespaceSelector namespaces topologyKey matchLabelKeys mismatchLabelKeys
  topologySpreadConstraints maxSkew minDomains whenUnsatisfiable nodeAffinityPolicy nodeTaintsPolicy
  tolerationSeconds podReplacementPolicy
  tolerations taints startupTaints effect priority priorityClassName preemptionPolicy schedulerName
  runtimeClassName scheduling os unschedulable nodeInfo kubeletVersion requirements

  volumes volumeMounts volumeDevices mountPath subPath subPathExpr readOnly configMap secret secretName
  projected sources emptyDir medium hostPath persistentVolumeClaim claimName claimRef volumeName
  accessModes storageClassName volumeBindingMode allowedTopologies matchLabelExpressions required
  ephemeral volumeClaimTemplate storage volumeMode provisioner optional

  minAvailable unhealthyPodEvictionPolicy scaleTargetRef minReplicas maxReplicas metrics resource
  containerResource container containerName target averageUtilization averageValue behavior scaleUp
  scaleDown targetAverageUtilization targetCPUUtilizationPercentage policies selectPolicy tolerance
  stabilizationWindowSeconds triggers metricType minReplicaCount maxReplicaCount idleReplicaCount
  advanced horizontalPodAutoscalerConfig scope scopes scopeSelector scopeName cpu memory

  clusterIP targetPort appProtocol publishNotReadyAddresses loadBalancer ingress ip rules http paths
  backend defaultBackend backendRefs group number servicePort alternateBackends to gateways route
  destination webhooks clientConfig failurePolicy objectSelector matchConditions operations apiGroups
  apiVersions ingressClassName parentRefs gatewayClassName controllerName serviceRef targetType
  loadBalancerClass

  autoModeConfig availabilityZones component desiredCapacity enabled fargateProfiles instanceType
  instanceTypes instances instancesDistribution karpenter machineType managedNodeGroups manager maxSize
  minSize mixedInstancesPolicy nodeGroups role subnets zones kubelet masterKubelet cloudProvider maxPrice
  onDemandBase onDemandAboveBase onDemandBaseCapacity onDemandPercentageAboveBaseCapacity spot updateConfig
  maxUnavailablePercentage ami amiFamily amiSelectorTerms alias nodeClassRef osImage version

  enablePDB nodeMaintenanceWindow inProgress reusePVC inheritedMetadata enablePodAntiAffinity
  podAntiAffinityType additionalPodAffinity additionalPodAntiAffinity walStorage tablespaces pvcTemplate
  storageClass size managed services disabledDefaultServices

  kafka zookeeper entityOperator topicOperator userOperator cruiseControl kafkaExporter rack roles pod
  podDisruptionBudget class id nodeSets count podTemplate zoneAwareness health shards shardingStrategy
  topology mode podMetadata thanos additionalLabelSelectors

  disruption budgets nodes reasons duration terminationGracePeriod expireAfter

  activeDeadlineSeconds mountPropagation terminationMessagePath roleRef subjects verbs workloadSelector

  takenAt kubeVersion unseen objects revision
`);

/** Fields that map keys of the user's choice to labels or quantities. */
export const READ_MAPS = setOf(`
  labels matchLabels selector nodeSelector nodeLabels requests limits overhead capacity allocatable
  resources hard used default defaultRequest min max
`);

/** Fields that may hold any text, each with the fields under which it is read. */
export const READ_UNDER: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ['value', setOf('tolerations taints startupTaints policies target metadata')],
  ['path', setOf('items')],
]);

/** The annotations whose values are read. Any other may hold a token or a whole manifest, so only its key is. */
export const READ_ANNOTATION = annotationPattern([
  ...FRONT_ANNOTATIONS,
  ...INJECTION_ANNOTATIONS,
  'argocd.argoproj.io/(hook|hook-delete-policy|sync-options|sync-wave)',
  'autoscaling.alpha.kubernetes.io/(metrics|behavior)',
  'autoscaling.keda.sh/paused(-replicas|-scale-in|-scale-out)?',
  'cluster-autoscaler.kubernetes.io/(safe-to-evict(-local-volumes)?|scale-down-disabled)',
  'cnpg.io/hibernation',
  'controller.kubernetes.io/pod-deletion-cost',
  'deployment.kubernetes.io/revision',
  'helm.sh/(hook|hook-delete-policy|hook-weight|resource-policy)',
  'kapp.k14s.io/update-strategy',
  'karpenter.sh/do-not-(disrupt|evict)',
  'kustomize.toolkit.fluxcd.io/force',
  'meta.helm.sh/release-(name|namespace)',
  'prometheus.io/scrape',
  'scaledobject.keda.sh/transfer-hpa-ownership',
  'seccomp.security.alpha.kubernetes.io/pod',
  'seatrial.dev/(ignore|applied-api-version)',
  'storageclass(.beta)?.kubernetes.io/is-default-class',
  'strimzi.io/(kraft|node-pools)',
  'volume.beta.kubernetes.io/storage-class',
]);

/** Of a StorageClass's parameters, only these say in how many zones its volumes are. */
export const REACH_PARAMETER = /^(type|replication-type|skuName|storageAccountType)$/i;

/** These headers decide which server answers a probe, and how. */
export const READ_HEADER = /^(host|accept|user-agent|x-forwarded-(proto|host))$/i;

/** Of the paths on a node, only those of the container runtimes are read. */
export const READ_HOST_PATH =
  /^(\/var)?\/run\/(docker(shim)?\.sock|(k3s\/)?containerd(\/containerd\.sock)?|crio(\/crio\.sock)?)\/?$/;
