import type { Field } from '../../base/field.ts';
import { type KubeObject, typeOf } from './object.ts';

/** One way in from outside the cluster: an Ingress or a route, and a Service that it sends to. */
export interface Route {
  readonly object: KubeObject;
  readonly field: Field;
  readonly namespace: string;
  readonly service: string;
  readonly port: number | string | undefined;
  readonly isHttp: boolean;
}

interface Backend {
  readonly name: Field;
  readonly port: Field;
  readonly namespace?: Field;
}

/** Returns every field at a path of keys, fanning out over each list on the way. */
function fieldsAt(field: Field, ...keys: readonly string[]): Field[] {
  return keys.reduce(
    (fields, key) =>
      fields
        .map((parent) => parent.get(key))
        .flatMap((child) => (Array.isArray(child.value) ? child.items() : [child])),
    [field],
  );
}

const serviceBackend = (field: Field): Backend[] =>
  (field.get('kind').text() ?? 'Service') === 'Service'
    ? [{ name: field.get('name'), port: field.get('port'), namespace: field.get('namespace') }]
    : [];

function ingressBackends(spec: Field): Backend[] {
  const backends = [
    spec.get('defaultBackend'),
    spec.get('backend'),
    ...fieldsAt(spec, 'rules', 'http', 'paths', 'backend'),
  ];
  return backends.map((backend) => {
    const service = backend.get('service');
    if (!service.isSet)
      return { name: backend.get('serviceName'), port: backend.get('servicePort') };
    const number = service.get('port', 'number');
    return { name: service.get('name'), port: number.isSet ? number : service.get('port', 'name') };
  });
}

function istioBackends(spec: Field): Backend[] {
  const gateways = spec.get('gateways').texts();
  if (gateways.every((gateway) => gateway === 'mesh')) return [];
  return fieldsAt(spec, 'http', 'route', 'destination').map((destination) => ({
    name: destination.get('host'),
    port: destination.get('port', 'number'),
  }));
}

const gatewayBackends = (spec: Field) =>
  fieldsAt(spec, 'rules', 'backendRefs').flatMap(serviceBackend);
const proxyBackends = (spec: Field) => fieldsAt(spec, 'routes', 'services').flatMap(serviceBackend);
const openShiftBackends = (spec: Field) =>
  [spec.get('to'), ...spec.get('alternateBackends').items()].flatMap(serviceBackend);

const targetGroupBackends = (spec: Field) => serviceBackend(spec.get('serviceRef'));

const BACKENDS = new Map<string, (spec: Field) => Backend[]>([
  ['Ingress', ingressBackends],
  ['HTTPRoute.gateway.networking.k8s.io', gatewayBackends],
  ['GRPCRoute.gateway.networking.k8s.io', gatewayBackends],
  ['TCPRoute.gateway.networking.k8s.io', gatewayBackends],
  ['TLSRoute.gateway.networking.k8s.io', gatewayBackends],
  ['Route.route.openshift.io', openShiftBackends],
  ['VirtualService.networking.istio.io', istioBackends],
  ['IngressRoute.traefik.io', proxyBackends],
  ['IngressRoute.traefik.containo.us', proxyBackends],
  ['HTTPProxy.projectcontour.io', proxyBackends],
  ['TargetGroupBinding.elbv2.k8s.aws', targetGroupBackends],
  ['TargetGroupBinding.eks.amazonaws.com', targetGroupBackends],
]);

export const ROUTE_TYPES = [...BACKENDS.keys()];

export function readRoutes(object: KubeObject): Route[] {
  const backends = BACKENDS.get(typeOf(object))?.(object.field.get('spec')) ?? [];
  return backends.flatMap(({ name, port, namespace }) => {
    // Istio names a Service by its DNS name, whose second part is the namespace.
    const [service, inNamespace] = name.text()?.split('.') ?? [];
    if (!service) return [];
    return {
      object,
      field: name,
      namespace: namespace?.text() ?? inNamespace ?? object.namespace,
      service,
      port: port.count() ?? port.text(),
      isHttp: !/^((TCP|TLS|GRPC)Route|TargetGroupBinding)$/.test(object.kind),
    };
  });
}

/** Returns the hostnames or IP addresses in an Ingress's status. */
export function addressesOf(ingress: Field): string[] {
  const points = ingress.get('status', 'loadBalancer', 'ingress').items();
  return points.flatMap((point) => point.get('hostname').text() ?? point.get('ip').text() ?? []);
}
