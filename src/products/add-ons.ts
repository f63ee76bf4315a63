import { parseImageReference } from '../kube/objects/image-reference.ts';
import type { KubeVersion } from '../kube/versions/version.ts';

/** Something that Kubernetes once served, and the first version that does not. */
interface Removal {
  readonly api: string;
  readonly removedIn: KubeVersion;
}

/** Releases of a controller or an add-on that cannot work without something that was removed. */
export interface AddOnLimit extends Removal {
  /** The last parts of its repositories, which mirrors keep. */
  readonly names: readonly string[];
  /** Matches its repositories, where others publish under the same last part. */
  readonly publishedAs?: RegExp;
  /** The first release that is not known to be affected. It is absent if every release is. */
  readonly before?: string;
  /** What to run instead, if that is not simply the release `before`. */
  readonly successor?: string;
  /** Whether it also runs with no access to the API, as a pod with no service account is taken to. */
  readonly mayRunAlone?: boolean;
  /** What then happens, as the end of "Deployment web …". */
  readonly outcome: string;
}

const SELF_LINK = { api: 'metadata.selfLink', removedIn: 20 };
const BETA_INGRESS = { api: 'the v1beta1 Ingress API', removedIn: 22 };
const BETA_WEBHOOKS = { api: 'admissionregistration.k8s.io/v1beta1', removedIn: 22 };
const BETA_CRON_JOB = { api: 'batch/v1beta1', removedIn: 25 };
const BETA_BUDGET = { api: 'policy/v1beta1', removedIn: 25 };
const BETA_AUTOSCALER = { api: 'autoscaling/v2beta2', removedIn: 26 };

const NO_VOLUMES = 'leaves new claims Pending';
const NO_ROUTES = 'cannot read any Ingress';

/** Each row follows the upstream report or release note above it, on GitHub unless it says otherwise. */
const ADD_ON_LIMITS: readonly AddOnLimit[] = [
  // kubernetes-sigs/nfs-subdir-external-provisioner#25
  {
    ...SELF_LINK,
    names: ['nfs-client-provisioner', 'nfs-client-provisioner-arm'],
    publishedAs: /external[-_]storage\//,
    successor: 'nfs-subdir-external-provisioner 4',
    outcome: NO_VOLUMES,
  },
  // openinfradev/tacoplay#54
  {
    ...SELF_LINK,
    names: ['rbd-provisioner'],
    publishedAs: /external[-_]storage\//,
    successor: "Ceph's CSI driver",
    outcome: NO_VOLUMES,
  },
  // equinixmetal-archive/csi-packet#99
  { ...SELF_LINK, names: ['csi-provisioner'], before: '1.4.0', outcome: NO_VOLUMES },
  // nmaupu/freenas-provisioner#49
  { ...SELF_LINK, names: ['freenas-provisioner'], before: '2.7.0', outcome: NO_VOLUMES },
  // kubernetes/ingress-nginx#7448 and bitnami/charts#7264
  {
    ...BETA_INGRESS,
    names: ['controller', 'nginx-ingress-controller'],
    publishedAs: /(ingress-nginx\/|nginx-ingress-)controller$/,
    before: '1.0.0',
    outcome: NO_ROUTES,
  },
  // traefik/traefik#8343 and nebari-dev/nebari#1488
  { ...BETA_INGRESS, names: ['traefik'], before: '2.5.0', mayRunAlone: true, outcome: NO_ROUTES },
  // kubernetes-sigs/aws-load-balancer-controller#2050, and the notes of its release 2.4.0
  {
    ...BETA_INGRESS,
    names: ['aws-load-balancer-controller', 'aws-alb-ingress-controller'],
    before: '2.4.0',
    outcome: NO_ROUTES,
  },
  // Azure/AKS#2801 and Azure/application-gateway-kubernetes-ingress#1393
  {
    ...BETA_INGRESS,
    names: ['kubernetes-ingress'],
    publishedAs: /azure-application-gateway\//,
    before: '1.5.0',
    outcome: NO_ROUTES,
  },
  // nginx/kubernetes-ingress#2276
  {
    ...BETA_INGRESS,
    names: ['nginx-ingress', 'nginx-plus-ingress'],
    publishedAs: /(^|\/)nginx(-ic)?\//,
    before: '2.0.0',
    outcome: NO_ROUTES,
  },
  // endoflife.date/haproxy-ingress
  { ...BETA_INGRESS, names: ['haproxy-ingress'], before: '0.13.0', outcome: NO_ROUTES },
  // kubernetes-sigs/external-dns#2168, and the table of versions in its README
  { ...BETA_INGRESS, names: ['external-dns'], before: '0.10.0', outcome: NO_ROUTES },
  // gitlab.com/gitlab-org/charts/gitlab/-/issues/2932
  {
    ...BETA_INGRESS,
    names: ['cert-manager-controller'],
    before: '1.5.0',
    outcome: 'can stop renewing certificates',
  },
  // jet/kube-webhook-certgen#30
  {
    ...BETA_WEBHOOKS,
    names: ['kube-webhook-certgen'],
    publishedAs: /jettech\//,
    successor: 'registry.k8s.io/ingress-nginx/kube-webhook-certgen',
    outcome: 'cannot give a webhook its certificate',
  },
  // keel-hq/keel#698 and #727
  {
    ...BETA_CRON_JOB,
    names: ['keel'],
    before: '0.17.0',
    successor: 'release 0.18.0 or later',
    outcome: 'cannot list CronJobs',
  },
  // reactive-tech/kubegres#128
  { ...BETA_CRON_JOB, names: ['kubegres'], before: '1.16.0', outcome: 'cannot manage CronJobs' },
  // kubernetes/autoscaler#4990 and #6057
  {
    ...BETA_BUDGET,
    names: ['cluster-autoscaler'],
    before: '1.25.0',
    successor: "the release with the cluster's own minor version",
    outcome: 'cannot list disruption budgets',
  },
  // kubernetes/kube-state-metrics#1749
  {
    ...BETA_CRON_JOB,
    names: ['kube-state-metrics'],
    before: '2.4.0',
    successor: 'release 2.7.0 or later',
    outcome: 'has no metrics of CronJobs and disruption budgets',
  },
  // kubernetes/kube-state-metrics#2517 and ministryofjustice/cloud-platform-terraform-monitoring#198
  {
    ...BETA_AUTOSCALER,
    names: ['kube-state-metrics'],
    before: '2.7.0',
    outcome: 'has no metrics of autoscalers',
  },
  // kedacore/keda#4969
  { ...BETA_AUTOSCALER, names: ['keda'], before: '2.9.0', outcome: 'cannot manage autoscalers' },
  // zalando-incubator/kube-metrics-adapter#550
  {
    ...BETA_AUTOSCALER,
    names: ['kube-metrics-adapter'],
    before: '0.2.0',
    outcome: 'cannot read the autoscalers that it collects metrics for',
  },
];

const NAMES = new Set(ADD_ON_LIMITS.flatMap(({ names }) => names));

/** Returns the limits that an image has or may have, the earliest removal first. */
export function limitsOfAddOn(image: string): { limit: AddOnLimit; isSure: boolean }[] {
  const { repository, name, tag } = parseImageReference(image);
  if (!NAMES.has(name)) return [];
  return ADD_ON_LIMITS.flatMap((limit) => {
    if (!limit.names.includes(name) || limit.publishedAs?.test(repository) === false) return [];
    const isAffected = limit.before === undefined || isBefore(tag ?? '', limit.before);
    return isAffected === false ? [] : { limit, isSure: isAffected === true };
  });
}

/** Whether a tag is older than a release, or undefined if it names none. A short tag such as 2.5 stands for its newest patch. */
function isBefore(tag: string, release: string): boolean | undefined {
  const parts = /^v?(\d+\.\d+(?:\.\d+)?)(?:$|[-_])/.exec(tag)?.[1]?.split('.').map(Number);
  const differences = release
    .split('.')
    .map((part, at) => (parts?.[at] ?? Infinity) - Number(part));
  return parts && (differences.find((difference) => difference !== 0) ?? 0) < 0;
}
