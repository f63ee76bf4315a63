import type { Field } from '../../base/field.ts';
import type { KubeObject } from '../objects/object.ts';

/** How one kind of proxy or load balancer treats the pods behind it. */
export interface FrontKind {
  /** Its name in a sentence, such as "ingress-nginx" or "an AWS ALB with IP targets". */
  readonly name: string;
  /** A pod that stops listening sooner than this after its deletion is known to lose requests. */
  readonly leastDelaySeconds: number;
  /** How long it is seen to go on sending to a deleted pod, if that is longer than other proxies do. */
  readonly lagSeconds?: number;
  /** The delay to advise, which leaves a margin. */
  readonly delaySeconds: number;
  /** Whether open connections go on bringing requests to a pod that has left its Service. */
  readonly keepsConnections: boolean;
  /** How long it keeps an idle connection to a pod for reuse, if it pools them and we know that. */
  readonly idleSeconds?: number | undefined;
  /** The Namespace label without which rollouts do not wait until it sends to the new pods. */
  readonly readinessGateLabel?: string | undefined;
}

/** One way in which requests reach the pods of a Service. */
export interface Front extends FrontKind {
  /** The route or Service that shows it, and the line that does. */
  readonly object: KubeObject;
  readonly field: Field;
  /** The Service's port that it sends to, if it sends to only one. */
  readonly port?: number | string | undefined;
}

/** Clients in the cluster. Their connections stay with one pod until either end closes them. */
export const KUBE_PROXY: FrontKind = {
  name: 'kube-proxy',
  leastDelaySeconds: 0,
  delaySeconds: 5,
  keepsConnections: true,
};

/** A proxy that watches the endpoints itself, and picks a pod for each request. */
export const HTTP_PROXY: FrontKind = { ...KUBE_PROXY, name: 'the proxy', keepsConnections: false };

/** The idle time is `UpstreamKeepaliveTimeout` in ingress-nginx's internal/ingress/controller/config. */
export const INGRESS_NGINX: FrontKind = { ...HTTP_PROXY, name: 'ingress-nginx', idleSeconds: 60 };

/**
 * The idle time is `IdleConnTimeout` in Traefik's pkg/config/dynamic. The lag is its default
 * `providersThrottleDuration` of 2 s, which the new pod sets off just before the old one is deleted,
 * and the time that it takes to hear of the deletion.
 */
export const TRAEFIK: FrontKind = {
  ...HTTP_PROXY,
  name: 'Traefik',
  lagSeconds: 2.5,
  idleSeconds: 90,
};

const AWS_READINESS_GATE = 'elbv2.k8s.aws/pod-readiness-gate-inject';

/** Its targets are nodes, so kube-proxy takes its connections on to the pods. */
export const ALB_TO_NODES: FrontKind = { ...KUBE_PROXY, name: 'an AWS ALB', idleSeconds: 60 };

/**
 * AWS states no bound. In issues 1064 and 1719 of aws-load-balancer-controller, a removal takes about
 * 10 s to spread, a sleep of 5 s lost requests, and one of 25 s lost none.
 */
export const ALB_TO_PODS: FrontKind = {
  name: 'an AWS ALB with IP targets',
  leastDelaySeconds: 15,
  delaySeconds: 30,
  keepsConnections: false,
  idleSeconds: 60,
  readinessGateLabel: AWS_READINESS_GATE,
};

/** A TargetGroupBinding does not say what its load balancer is, so it gets the lesser needs of the two. */
export const TARGET_GROUP_OF_PODS: FrontKind = {
  ...ALB_TO_PODS,
  name: 'an AWS target group of IP addresses',
  keepsConnections: true,
  idleSeconds: undefined,
};

/** In issues 1858 and 2366 of aws-load-balancer-controller, new connections came for one or two minutes. */
export const NLB_TO_PODS: FrontKind = {
  name: 'an AWS NLB with IP targets',
  leastDelaySeconds: 30,
  delaySeconds: 120,
  keepsConnections: true,
  readinessGateLabel: AWS_READINESS_GATE,
};

/** Google's load balancers keep idle connections to their backends for a fixed 600 s. */
export const GOOGLE_TO_NODES: FrontKind = {
  ...KUBE_PROXY,
  name: 'a Google load balancer',
  idleSeconds: 600,
};

/** Google's article on 502s behind a NEG (000006416) allows 15 s for the removal, and its example sleeps 40 s. */
export const GOOGLE_TO_PODS: FrontKind = {
  name: 'a Google load balancer with a NEG',
  leastDelaySeconds: 20,
  delaySeconds: 40,
  keepsConnections: false,
  idleSeconds: 600,
};

/** Returns how long a front is known to go on sending requests to a pod that has been deleted. */
export function lagOf({ lagSeconds, leastDelaySeconds }: FrontKind): number {
  return lagSeconds ?? leastDelaySeconds;
}

/** Returns the front that needs the longest delay. */
export function slowestOf<Kind extends FrontKind>(fronts: readonly Kind[]): Kind | undefined {
  return fronts.toSorted((a, b) => b.delaySeconds - a.delaySeconds)[0];
}
