import type { Field } from '../../base/field.ts';
import { annotationOf, type KubeObject } from '../objects/object.ts';
import type { Route } from '../objects/route.ts';
import type { Service } from '../objects/service.ts';
import {
  classFieldOf,
  controllerOfRoute,
  type FrontSurroundings,
  ingressClassOf,
} from './controller.ts';
import {
  ALB_TO_NODES,
  ALB_TO_PODS,
  type Front,
  type FrontKind,
  GOOGLE_TO_NODES,
  GOOGLE_TO_PODS,
  HTTP_PROXY,
  INGRESS_NGINX,
  KUBE_PROXY,
  NLB_TO_PODS,
  TARGET_GROUP_OF_PODS,
  TRAEFIK,
} from './front.ts';

const NEG = 'cloud.google.com/neg';
const AWS_SERVICE = 'service.beta.kubernetes.io/aws-load-balancer';
const ALB = 'alb.ingress.kubernetes.io';
/** EKS Auto Mode has a controller of its own, with a label of its own. */
const AUTO_MODE_GATE = 'eks.amazonaws.com/pod-readiness-gate-inject';

/**
 * Returns what stands between clients and the pods of a Service.
 * @param meshName The service mesh that is sure to run its proxy in those pods, if there is one.
 */
export function frontsOfService(
  service: Service,
  routes: readonly Route[],
  around: FrontSurroundings,
  meshName?: string,
): Front[] {
  const fronts = [
    ...routes.map((route) => frontOfRoute(route, service, around)),
    ...ownFronts(service),
  ];
  return fronts.length > 0 ? fronts : [frontInCluster(service, meshName)];
}

/** The proxies of a mesh's clients pick a pod for each request, in place of kube-proxy. */
function frontInCluster({ object, type, selectorField }: Service, meshName?: string): Front {
  const isMeshed = meshName !== undefined && type === 'ClusterIP';
  const kind = isMeshed ? { ...HTTP_PROXY, name: meshName } : KUBE_PROXY;
  return { ...kind, object, field: selectorField };
}

function frontOfRoute(route: Route, service: Service, around: FrontSurroundings): Front {
  const { object, port } = route;
  const { name, field = route.field } = controllerOfRoute(object, around);
  const kindOf = (): FrontKind => {
    switch (name) {
      case 'ingress-nginx':
        return ingressNginx(object, around);
      case 'traefik':
        return traefik(route, service);
      case 'aws':
        return object.kind === 'Ingress'
          ? alb(object, service, around)
          : targetGroupBinding(object, service);
      case 'gke':
        return object.kind !== 'Ingress' || hasNegForIngress(service)
          ? GOOGLE_TO_PODS
          : GOOGLE_TO_NODES;
      case undefined:
        if (isLeftToGke(object, service, around)) return GOOGLE_TO_PODS;
        return { ...HTTP_PROXY, keepsConnections: /^(TCP|TLS)Route$/.test(object.kind) };
    }
  };
  return { ...kindOf(), object, field, port };
}

/** GKE serves an Ingress that has no class, and only on GKE does a Service ask for a NEG. */
function isLeftToGke(route: KubeObject, service: Service, around: FrontSurroundings): boolean {
  return (
    route.kind === 'Ingress' &&
    annotationOf(service.object.field, NEG).isSet &&
    hasNegForIngress(service) &&
    !classFieldOf(route).isSet &&
    !ingressClassOf(route, around)
  );
}

/** Without `targetType`, the controller asks AWS for it. Instance targets need a node port. */
function targetGroupBinding({ field, group }: KubeObject, { type }: Service): FrontKind {
  const targetType = field.valueAt('spec', 'targetType');
  if (targetType !== 'ip' && type !== 'ClusterIP') return KUBE_PROXY;
  return group === 'eks.amazonaws.com'
    ? { ...TARGET_GROUP_OF_PODS, readinessGateLabel: AUTO_MODE_GATE }
    : TARGET_GROUP_OF_PODS;
}

function ownFronts({ object, type }: Service): Front[] {
  const annotation = (key: string) => annotationOf(object.field, key);
  // A standalone NEG is attached to a load balancer that is made outside the cluster.
  if (annotation(NEG).text()?.includes('exposed_ports'))
    return [{ ...GOOGLE_TO_PODS, idleSeconds: undefined, object, field: annotation(NEG) }];
  const [kind, targets] = [
    annotation(`${AWS_SERVICE}-type`),
    annotation(`${AWS_SERVICE}-nlb-target-type`),
  ];
  if (kind.value === 'nlb-ip') return [{ ...NLB_TO_PODS, object, field: kind }];
  // With the type `nlb`, the Service is left to the cloud provider, which knows only instance targets.
  if (targets.value === 'ip' && kind.value !== 'nlb' && (type === 'LoadBalancer' || kind.isSet)) {
    const isAuto = object.field.valueAt('spec', 'loadBalancerClass') === 'eks.amazonaws.com/nlb';
    const readinessGateLabel = isAuto ? AUTO_MODE_GATE : NLB_TO_PODS.readinessGateLabel;
    return [{ ...NLB_TO_PODS, readinessGateLabel, object, field: targets }];
  }
  return type === 'LoadBalancer'
    ? [{ ...KUBE_PROXY, object, field: object.field.get('spec', 'type') }]
    : [];
}

function ingressNginx({ field }: KubeObject, around: FrontSurroundings): FrontKind {
  const annotation = (key: string) => annotationOf(field, `nginx.ingress.kubernetes.io/${key}`);
  const settings = around
    .ofType('ConfigMap')
    .find(({ name }) => /(ingress-nginx|nginx-ingress).*-controller$/.test(name))
    ?.field.get('data');
  const reusesConnections =
    settings?.get('upstream-keepalive-connections').value !== '0' &&
    annotation('connection-proxy-header').value !== 'close' &&
    annotation('proxy-http-version').value !== '1.0';
  const timeout = settings?.get('upstream-keepalive-timeout');
  return {
    ...INGRESS_NGINX,
    keepsConnections: annotation('service-upstream').value === 'true',
    idleSeconds: reusesConnections
      ? secondsIn(timeout, /^(\d+)$/, INGRESS_NGINX.idleSeconds)
      : undefined,
  };
}

function traefik({ field }: Route, { object }: Service): FrontKind {
  const setting = (name: string) => {
    const annotation = `traefik.ingress.kubernetes.io/service.${name.toLowerCase()}`;
    return field.parent?.valueAt(name) ?? annotationOf(object.field, annotation).value;
  };
  return {
    ...TRAEFIK,
    keepsConnections: setting('nativeLB') === true || setting('nativeLB') === 'true',
    // A transport of the user's own has timeouts that we do not read.
    idleSeconds: setting('serversTransport') === undefined ? TRAEFIK.idleSeconds : undefined,
  };
}

function alb(ingress: KubeObject, { object, type }: Service, around: FrontSurroundings): FrontKind {
  const targetTypeOf = ({ field }: KubeObject) => annotationOf(field, `${ALB}/target-type`).text();
  // Instance targets need a node port, so an ALB reaches a ClusterIP Service only by its pods' addresses.
  const targetType =
    targetTypeOf(object) ?? targetTypeOf(ingress) ?? (type === 'ClusterIP' ? 'ip' : 'instance');
  const kind = targetType === 'ip' ? ALB_TO_PODS : ALB_TO_NODES;
  const attributes = annotationOf(ingress.field, `${ALB}/load-balancer-attributes`);
  const controller = ingressClassOf(ingress, around)?.field.valueAt('spec', 'controller');
  return {
    ...kind,
    idleSeconds: attributes.text()?.includes('idle_timeout')
      ? secondsIn(attributes, /idle_timeout\.timeout_seconds *= *(\d+)/, undefined)
      : kind.idleSeconds,
    readinessGateLabel:
      kind.readinessGateLabel && controller === 'eks.amazonaws.com/alb'
        ? AUTO_MODE_GATE
        : kind.readinessGateLabel,
  };
}

/** GKE adds the annotation itself, and a ClusterIP Service can be reached in no other way. */
function hasNegForIngress({ object, type }: Service): boolean {
  const neg = annotationOf(object.field, NEG).text();
  return neg === undefined ? type === 'ClusterIP' : /"ingress"\s*:\s*true/.test(neg);
}

function secondsIn(field: Field | undefined, pattern: RegExp, byDefault: number | undefined) {
  if (!field?.isSet) return byDefault;
  const seconds = Number(pattern.exec(field.text() ?? '')?.[1]);
  return seconds > 0 ? seconds : undefined;
}
