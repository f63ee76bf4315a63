import type { Field } from '../../base/field.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { type Container, showsPort } from '../pods/container.ts';
import type { Pod } from '../pods/pod.ts';
import type { KubeObject } from './object.ts';
import { readLabelSelector, type Selector } from './selector.ts';

export interface ServicePort {
  readonly field: Field;
  readonly name: string | undefined;
  readonly port: number | undefined;
  /** The `targetPort`. A number applies to every selected pod, a name only to pods declaring it. */
  readonly target: number | string | undefined;
  readonly appProtocol: string | undefined;
}

export interface Service {
  readonly object: KubeObject;
  readonly selector: Selector | undefined;
  readonly selectorField: Field;
  readonly type: string;
  readonly isHeadless: boolean;
  readonly ports: readonly ServicePort[];
}

export function readService(object: KubeObject): Service {
  const spec = object.field.get('spec');
  const type = spec.get('type').text() ?? 'ClusterIP';
  const selectorField = spec.get('selector');
  const selector = readLabelSelector(selectorField);
  return {
    object,
    // Unlike a budget's, an empty selector here selects nothing: the endpoints are set by hand.
    selector: selector.length === 0 || type === 'ExternalName' ? undefined : selector,
    selectorField,
    type,
    isHeadless: spec.get('clusterIP').value === 'None',
    ports: spec.get('ports').items().map(readPort),
  };
}

function readPort(field: Field): ServicePort {
  const port = field.get('port').count();
  const target = field.get('targetPort');
  return {
    field,
    name: field.get('name').text(),
    port,
    target: target.text() || target.count() || port,
    appProtocol: field.get('appProtocol').text(),
  };
}

/**
 * Whether a Service is only there to give pods names in DNS. A headless Service forwards nothing and
 * often lists a dummy port, so it takes a port of the pod's own to show that anything calls it.
 */
export function onlyNamesPods({ isHeadless, ports }: Service, { containers }: Pod): boolean {
  return (
    isHeadless &&
    containers.every(
      (container) =>
        container.ports.length === 0 &&
        !isPlaceholder(container.field.valueAt('ports')) &&
        !ports.some(({ target }) => target !== undefined && showsPort(container, target)),
    )
  );
}

/** The names that charts give to a port for Prometheus. Istio's convention puts a protocol in front. */
const METRICS_PORT = /^((https?|tcp)-)?metrics$/;

export function isMetricsPort({ name }: { readonly name: string | undefined }): boolean {
  return name !== undefined && METRICS_PORT.test(name);
}

/** Whether a Service offers nothing but metrics, whose scraper asks each pod and loses no user's request. */
export function onlyOffersMetrics({ type, ports }: Service): boolean {
  return type === 'ClusterIP' && ports.length > 0 && ports.every(isMetricsPort);
}

/** Returns the containers that the Services reach, or all main ones if no port shows which. */
export function containersBehind(services: readonly Service[], pod: Pod): Container[] {
  const reached = pod.containers.filter((each) =>
    services.some(({ ports }) =>
      ports.some(({ target }) => target !== undefined && showsPort(each, target)),
    ),
  );
  return reached.length > 0 ? reached : pod.containers.filter(({ role }) => role === 'main');
}

/** Returns the numbers of the pod's ports that the Services send traffic to. */
export function portsBehind(services: readonly Service[], pod: Pod): number[] {
  const numberOf = (name: string) =>
    pod.containers.flatMap(({ ports }) => ports).find((port) => port.name === name)?.number;
  return services
    .flatMap(({ ports }) => ports)
    .flatMap(({ target }) => (typeof target === 'string' ? numberOf(target) : target) ?? []);
}
