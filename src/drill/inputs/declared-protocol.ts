import { isMetricsPort, portsBehind, type Service } from '../../kube/objects/service.ts';
import { probesOf } from '../../kube/pods/container.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import type { ProtocolName } from '../limits.ts';

/** What `appProtocol` and the names of ports say, by the conventions of Kubernetes and Istio. */
const NAMED: readonly (readonly [ProtocolName, RegExp])[] = [
  ['grpc', /\bgrpc\b(?!-web)/i],
  ['h2', /\b(h2c?|http2)\b/i],
  ['websocket', /\b(ws|websockets?)\b/i],
];

/**
 * Returns the protocol that a manifest gives a pod's port, or `undefined` if it does not say.
 * @param services The Services that bring the pod traffic.
 */
export function declaredProtocolOf(
  pod: Pod,
  services: readonly Service[],
  port: number,
): ProtocolName | undefined {
  const declared = pod.containers.flatMap(({ ports }) => ports);
  if (services.length === 0 && declared.length > 0 && declared.every(isMetricsPort)) return 'none';
  const probes = pod.containers.flatMap(probesOf);
  if (probes.some(({ handler }) => handler?.type === 'grpc' && handler.port === port))
    return 'grpc';

  const leading = services.flatMap((service) =>
    service.ports.filter((each) =>
      portsBehind([{ ...service, ports: [each] }], pod).includes(port),
    ),
  );
  const words = [
    ...leading.flatMap(({ appProtocol, name }) => [appProtocol, name]),
    ...declared.filter(({ number }) => number === port).map(({ name }) => name),
  ].join(' ');
  return NAMED.find(([, pattern]) => pattern.test(words))?.[0];
}
