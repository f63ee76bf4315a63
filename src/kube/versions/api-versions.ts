import { distance } from 'fastest-levenshtein';
import { groupBy, unique } from '../../base/collections.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { groupOf } from '../objects/object.ts';
import type { KubeVersion } from './version.ts';

/** The releases that introduced, deprecated and removed one API version of a kind. */
export interface ApiLife {
  readonly apiVersion: string;
  readonly kind: string;
  readonly since: KubeVersion;
  readonly deprecated?: KubeVersion;
  readonly removed?: KubeVersion;
  /** What must change besides the version string when moving away from it. */
  readonly changes?: string;
}

type TypeMeta = Pick<ApiLife, 'apiVersion' | 'kind'>;

type Row = [
  apiVersion: string,
  kinds: string,
  since: KubeVersion,
  deprecated?: KubeVersion,
  removed?: KubeVersion,
  changes?: string,
];

const SELECTOR =
  "add a selector that copies the pods' labels, and write out the update strategy, whose defaults differ";
const INGRESS =
  'rename backend to defaultBackend, move serviceName and servicePort under service, and add pathType';
const WEBHOOK =
  'add sideEffects and admissionReviewVersions; failurePolicy now defaults to Fail, matchPolicy to Equivalent and the timeout to 10 s';
const CRD =
  'add scope and a structural schema, and move validation, subresources and printer columns under versions';
const SHARES = 'rename assuredConcurrencyShares to nominalConcurrencyShares';
const CSR = 'add signerName and usages';
const BUDGET = 'note that an empty selector then selects every pod instead of none';
const METRICS = "move each metric's value under target, and its name under metric";
const TOPOLOGY = 'replace topology with nodeName and zone';
const EVENT = 'add action, reason, reportingController, reportingInstance and eventTime';
const ALPHA = 'compare the fields and defaults, which an alpha version does not keep';

const WEBHOOKS = 'MutatingWebhookConfiguration ValidatingWebhookConfiguration';
const RBAC = 'Role RoleBinding ClusterRole ClusterRoleBinding';
const REVIEWS =
  'SubjectAccessReview LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview';
const FLOW = 'FlowSchema PriorityLevelConfiguration';
const VALIDATING = 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding';
const MUTATING = 'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding';
const DEVICES = 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice';

// Each kind's oldest version comes first. The data is from kubernetes/api's lifecycle markers,
// except where an alpha version was deleted before its marker said.
const ROWS: readonly Row[] = [
  [
    'v1',
    'ConfigMap Endpoints LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod ReplicationController ResourceQuota Secret Service ServiceAccount',
    0,
  ],
  ['extensions/v1beta1', 'Deployment DaemonSet ReplicaSet', 1, 8, 16, SELECTOR],
  ['apps/v1beta1', 'Deployment StatefulSet', 5, 8, 16, SELECTOR],
  ['apps/v1beta2', 'Deployment DaemonSet ReplicaSet StatefulSet', 8, 9, 16],
  ['apps/v1', 'Deployment DaemonSet ReplicaSet StatefulSet', 9],
  ['extensions/v1beta1', 'NetworkPolicy', 3, 9, 16],
  ['networking.k8s.io/v1', 'NetworkPolicy', 7],
  ['extensions/v1beta1', 'PodSecurityPolicy', 2, 11, 16],
  ['policy/v1beta1', 'PodSecurityPolicy', 10, 21, 25],
  ['extensions/v1beta1', 'Ingress', 1, 14, 22, INGRESS],
  ['networking.k8s.io/v1beta1', 'Ingress', 14, 19, 22, INGRESS],
  ['networking.k8s.io/v1beta1', 'IngressClass', 18, 19, 22],
  ['networking.k8s.io/v1', 'Ingress IngressClass', 19],
  ['admissionregistration.k8s.io/v1beta1', WEBHOOKS, 9, 16, 22, WEBHOOK],
  ['admissionregistration.k8s.io/v1', WEBHOOKS, 16],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 7, 16, 22, CRD],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition', 16],
  ['apiregistration.k8s.io/v1beta1', 'APIService', 7, 19, 22],
  ['apiregistration.k8s.io/v1', 'APIService', 10],
  ['authentication.k8s.io/v1beta1', 'TokenReview', 4, 19, 22],
  ['authentication.k8s.io/v1', 'TokenReview', 6],
  ['authorization.k8s.io/v1beta1', REVIEWS, 2, 19, 22, 'rename group to groups'],
  ['authorization.k8s.io/v1', REVIEWS, 6],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 12, 19, 22, CSR],
  ['certificates.k8s.io/v1', 'CertificateSigningRequest', 19],
  ['coordination.k8s.io/v1beta1', 'Lease', 12, 19, 22],
  ['coordination.k8s.io/v1', 'Lease', 14],
  ['rbac.authorization.k8s.io/v1alpha1', RBAC, 3, 17, 22],
  ['rbac.authorization.k8s.io/v1beta1', RBAC, 6, 17, 22],
  ['rbac.authorization.k8s.io/v1', RBAC, 8],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', 11, 14, 22],
  ['scheduling.k8s.io/v1', 'PriorityClass', 14],
  ['storage.k8s.io/v1alpha1', 'VolumeAttachment', 9, 21, 24, ALPHA],
  ['storage.k8s.io/v1beta1', 'CSIDriver StorageClass VolumeAttachment', 4, 19, 22],
  ['storage.k8s.io/v1beta1', 'CSINode', 14, 17, 22],
  ['storage.k8s.io/v1', 'StorageClass', 6],
  ['storage.k8s.io/v1', 'VolumeAttachment', 13],
  ['storage.k8s.io/v1', 'CSINode', 17],
  ['storage.k8s.io/v1', 'CSIDriver', 18],
  ['batch/v1', 'Job', 2],
  ['batch/v2alpha1', 'CronJob', 5, 8, 21],
  ['batch/v1beta1', 'CronJob', 8, 21, 25],
  ['batch/v1', 'CronJob', 21],
  ['node.k8s.io/v1beta1', 'RuntimeClass', 13, 22, 25],
  ['node.k8s.io/v1', 'RuntimeClass', 20],
  ['policy/v1beta1', 'PodDisruptionBudget', 5, 21, 25, BUDGET],
  ['policy/v1', 'PodDisruptionBudget', 21],
  ['autoscaling/v1', 'HorizontalPodAutoscaler', 2],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', 8, 22, 25, METRICS],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 12, 23, 26],
  ['autoscaling/v2', 'HorizontalPodAutoscaler', 23],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', 16, 21, 25, TOPOLOGY],
  ['discovery.k8s.io/v1', 'EndpointSlice', 21],
  ['events.k8s.io/v1beta1', 'Event', 8, 22, 25, EVENT],
  ['events.k8s.io/v1', 'Event', 19],
  ['storage.k8s.io/v1alpha1', 'CSIStorageCapacity', 19, 21, 24, ALPHA],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 21, 24, 27],
  ['storage.k8s.io/v1', 'CSIStorageCapacity', 24],
  ['flowcontrol.apiserver.k8s.io/v1beta1', FLOW, 20, 23, 26, SHARES],
  ['flowcontrol.apiserver.k8s.io/v1beta2', FLOW, 23, 26, 29, SHARES],
  ['flowcontrol.apiserver.k8s.io/v1beta3', FLOW, 26, 29, 32],
  ['flowcontrol.apiserver.k8s.io/v1', FLOW, 29],
  ['authentication.k8s.io/v1alpha1', 'SelfSubjectReview', 26, 29, 32, ALPHA],
  ['authentication.k8s.io/v1beta1', 'SelfSubjectReview', 27, 30, 33],
  ['authentication.k8s.io/v1', 'SelfSubjectReview', 28],
  ['admissionregistration.k8s.io/v1alpha1', VALIDATING, 26, 29, 32, ALPHA],
  ['admissionregistration.k8s.io/v1beta1', VALIDATING, 28, 31, 34],
  ['admissionregistration.k8s.io/v1', VALIDATING, 30],
  ['networking.k8s.io/v1alpha1', 'IPAddress ServiceCIDR', 27, 30, 33, ALPHA],
  ['networking.k8s.io/v1beta1', 'IPAddress ServiceCIDR', 31, 34, 37],
  ['networking.k8s.io/v1', 'IPAddress ServiceCIDR', 33],
  ['storage.k8s.io/v1alpha1', 'VolumeAttributesClass', 29, 32, 35, ALPHA],
  ['storage.k8s.io/v1beta1', 'VolumeAttributesClass', 31, 34, 37],
  ['storage.k8s.io/v1', 'VolumeAttributesClass', 34],
  ['resource.k8s.io/v1alpha3', DEVICES, 31, 34, 34, ALPHA],
  ['resource.k8s.io/v1beta1', DEVICES, 32, 35, 38],
  ['resource.k8s.io/v1beta2', DEVICES, 33, 36, 39],
  ['resource.k8s.io/v1', DEVICES, 34],
  ['admissionregistration.k8s.io/v1alpha1', MUTATING, 32, 35, 38, ALPHA],
  ['admissionregistration.k8s.io/v1beta1', MUTATING, 34, 37, 40],
  ['admissionregistration.k8s.io/v1', MUTATING, 36],
  ['certificates.k8s.io/v1alpha1', 'ClusterTrustBundle', 26, 34, 37, ALPHA],
  ['certificates.k8s.io/v1beta1', 'ClusterTrustBundle', 33, 37, 40],
  ['certificates.k8s.io/v1alpha1', 'PodCertificateRequest', 34, 35, 35, ALPHA],
  ['certificates.k8s.io/v1beta1', 'PodCertificateRequest', 35, 37, 40],
  ['certificates.k8s.io/v1', 'ClusterTrustBundle PodCertificateRequest', 37],
  ['resource.k8s.io/v1alpha3', 'DeviceTaintRule', 33, 36, 39, ALPHA],
  ['resource.k8s.io/v1beta2', 'DeviceTaintRule', 36, 39, 42],
  ['resource.k8s.io/v1', 'DeviceTaintRule', 37],
  ['storagemigration.k8s.io/v1alpha1', 'StorageVersionMigration', 30, 33, 35, ALPHA],
  ['storagemigration.k8s.io/v1beta1', 'StorageVersionMigration', 35, 37, 40],
  ['storagemigration.k8s.io/v1', 'StorageVersionMigration', 37],
];

const LIVES: readonly ApiLife[] = ROWS.flatMap(
  ([apiVersion, kinds, since, deprecated, removed, changes]) =>
    kinds.split(' ').map((kind) => ({ apiVersion, kind, since, deprecated, removed, changes })),
);
const LIVES_BY_KIND = groupBy(LIVES, ({ kind }) => kind);

export function isBuiltInKind(kind: string): boolean {
  return LIVES_BY_KIND.has(kind);
}

/** No distribution extends these groups (OpenShift extends core), so unknown kinds are typos. */
const CLOSED_API = /^(apps|batch|policy|autoscaling)\/v\d+$/;
const UNLISTED_KINDS = new Set(['ControllerRevision', 'Eviction', 'Scale']);

/** Returns the built-in kind of which an unknown kind is probably a misspelling. */
export function kindMeantBy(apiVersion: string, kind: string): string | undefined {
  if (isBuiltInKind(kind) || UNLISTED_KINDS.has(kind) || isPlaceholder(kind)) return undefined;
  const letters = kind
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^a-z]/g, '');
  const [nearest] = LIVES.filter((life) => life.apiVersion === apiVersion)
    .map((life) => ({ meant: life.kind, typos: distance(life.kind.toLowerCase(), letters) }))
    .toSorted((a, b) => a.typos - b.typos);
  if (!nearest || CLOSED_API.test(apiVersion)) return nearest?.meant;
  // Alpha and beta versions have had distinct kinds as close as ResourceClass and ResourceClaim.
  const maxTypos = /v\d+$/.test(apiVersion) ? Math.min(2, letters.length / 3) : 0;
  return nearest.typos <= maxTypos ? nearest.meant : undefined;
}

/** Returns a built-in kind's latest API version, if the given version never existed. */
export function versionMeantBy(type: TypeMeta): string | undefined {
  const isWrong = /^([a-z\d.]+\/)?v\d+(beta\d+)?$/.test(type.apiVersion) && !lifeOf(type);
  return isWrong ? LIVES_BY_KIND.get(type.kind)?.at(-1)?.apiVersion : undefined;
}

export function lifeOf(type: TypeMeta): ApiLife | undefined {
  return LIVES_BY_KIND.get(type.kind)?.find(({ apiVersion }) => apiVersion === type.apiVersion);
}

export function isRemoved({ removed }: ApiLife, version: KubeVersion): boolean {
  return removed !== undefined && removed <= version;
}

/** Returns the newest API version of a kind that a release has, or else the first that it got. */
export function apiVersionIn(version: KubeVersion, kind: string): string {
  const lives = LIVES_BY_KIND.get(kind) ?? [];
  return (lives.findLast(({ since }) => since <= version) ?? lives[0])?.apiVersion ?? '';
}

/** Whether a release has a built-in kind in an API group, in any version. */
export function isKindInGroup(kind: string, group: string, version: KubeVersion): boolean {
  return (LIVES_BY_KIND.get(kind) ?? []).some(
    (life) => groupOf(life.apiVersion) === group && !isRemoved(life, version),
  );
}

/** Returns the version of the same kind to move to, or undefined if the kind is gone. */
export function successorOf(life: ApiLife, target: KubeVersion): ApiLife | undefined {
  const lives = LIVES_BY_KIND.get(life.kind) ?? [];
  const later = lives.slice(lives.indexOf(life) + 1).filter((each) => !isRemoved(each, target));
  return later.findLast(({ since }) => since <= target) ?? later[0];
}

/** Returns the newest version of the same kind that is served both today and at the target. */
export function servedSuccessorOf(
  life: ApiLife,
  inUse: KubeVersion,
  target: KubeVersion,
): ApiLife | undefined {
  const successor = successorOf(life, inUse);
  return successor && successor.since <= inUse && !isRemoved(successor, target)
    ? successor
    : undefined;
}

/** Lists a release's APIs as the `group/version` and `group/version/Kind` that charts test. */
export function servedApis(version: KubeVersion): string[] {
  // Betas added since 1.24 are off by default, except for those of flow control.
  const isOnByDefault = ({ apiVersion, since }: ApiLife) =>
    !apiVersion.includes('alpha') &&
    (!apiVersion.includes('beta') || since < 24 || apiVersion.startsWith('flowcontrol'));
  const served = LIVES.filter(
    (life) => life.since <= version && !isRemoved(life, version) && isOnByDefault(life),
  );
  return unique(served.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]));
}

/** Lists the built-in `group/version`s of which a release serves nothing. */
export function unservedApis(version: KubeVersion): string[] {
  const served = new Set(servedApis(version));
  return unique(LIVES.map(({ apiVersion }) => apiVersion)).filter((api) => !served.has(api));
}
