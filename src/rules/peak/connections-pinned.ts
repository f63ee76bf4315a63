import type { InspectedUnit } from '../../inventory/containers.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { containersBehind, type Service, type ServicePort } from '../../kube/objects/service.ts';
import { commandAndEnvOf, type Container, probesOf } from '../../kube/pods/container.ts';
import { entriesOf, settingsReadBy } from '../../kube/pods/settings.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { isPublicImage } from '../../sources/images/public-images.ts';
import { imageMarks, runsOwnImage, subjectOf } from '../containers.ts';
import { defineRule, mark, type Mark, type Report } from '../rule.ts';

/** gRPC-Web is plain HTTP to its clients. */
const NAMES_GRPC = /grpc(?![-_]?web)/i;
const NAMES_AN_AGE = /max(imum)?[-_.]?(conn(ection)?[-_.]?)?age/i;

export const connectionsPinned = defineRule({
  id: 'connections-pinned',
  operation: 'peak',
  stake: 'uptime',
  scope: 'autoscaled',
  needs: [
    'horizontalpodautoscalers',
    'services',
    'fronts',
    'ports',
    'image',
    'source',
    'connections',
  ],
  mightFire: (workload, unit) =>
    servesGrpc(workload, unit) ||
    (unit.inventory.autoscalersOf(workload).length > 0 && runsOwnImage(workload, unit)),
  severities: ['warning'],
  what: 'An autoscaled gRPC server never ends its connections, and its Service balances only connections. A mesh, a proxy that balances requests and a headless Service each exempt it. Where the source of your own image is not read, a port or a probe that says gRPC is enough, unless a setting names such an age.',
  why: 'A gRPC client sends all of its calls over one connection, which stays with the pod that it first reached. The pods that the autoscaler adds get no calls, while the old ones stay overloaded.',
  example: `
  kind: Deployment
  ---
  kind: Service
  ---
  kind: HorizontalPodAutoscaler
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  CMD ["node", "server.js"]
  # server.js
  const grpc = require('@grpc/grpc-js');
- const server = new grpc.Server();
+ const server = new grpc.Server({ 'grpc.max_connection_age_ms': 60_000 });
  server.bindAsync('0.0.0.0:8080', grpc.ServerCredentials.createInsecure(), () => {});`,
  fix: {
    note: 'At that age the server asks the client to connect anew, and lets the calls in flight finish.',
  },

  *check(unit) {
    const { inventory, images } = unit;
    for (const workload of inventory.workloads) yield* reportsFromManifest(workload, unit);
    for (const inspected of images.all) {
      const { workload, container, programs } = inspected;
      const facts = programs.find((each) => each.facts?.grpc)?.facts;
      if (!workload || !container || facts?.grpc?.limitsAge !== false) continue;
      const growth = scaleUpMarkOf(workload, inventory);
      if (!growth) continue;
      const servesOnlyGrpc = facts.shutdown.handler?.speaksHttp !== true;
      const entries = inventory.trafficServicesOf(workload).flatMap((service) =>
        grpcPortsOf(service, container, workload, servesOnlyGrpc).map((port) => ({
          service,
          port,
        })),
      );
      const [entry] = entries;
      if (!entry || entries.some(({ service, port }) => balancesCalls(service, port, inventory)))
        continue;
      yield {
        severity: 'warning',
        object: inspected.object,
        message: `At a peak, the new pods of ${subjectOf(inspected)} get no calls from gRPC clients that are already connected.`,
        marks: [
          mark(facts.grpc.at, 'keeps each connection for ever'),
          mark(
            entry.port.field,
            `${titleOf(entry.service.object)} picks a pod once for each connection`,
          ),
          growth,
          ...imageMarks(inspected),
        ],
        help: facts.grpc.help,
      };
    }
  },
});

/** Marks the autoscaler, if it can add pods that no mesh spreads the calls over. */
function scaleUpMarkOf(workload: Workload, inventory: Inventory): Mark | undefined {
  const { autoscaler, floor, ceiling } = inventory.scaleOf(workload);
  if (!autoscaler || floor === undefined || ceiling === undefined) return undefined;
  if (ceiling <= Math.max(floor, 1) || inventory.meshOf(workload)) return undefined;
  return mark(autoscaler.ceilingField, `grows from ${floor} to ${ceiling} replicas`);
}

/** No gRPC library limits the age by default, so a server whose source is not read most likely has none. */
function* reportsFromManifest(
  workload: Workload,
  { inventory, images }: InspectedUnit,
): Iterable<Report> {
  if (inventory.autoscalersOf(workload).length === 0) return;
  const { object, pod } = workload;
  for (const container of pod.containers) {
    const inspected = images.of(container);
    if (!inspected?.isBuiltHere && isPublicImage(container.image)) continue;
    if (inspected?.programs.some(({ facts, reader }) => facts?.grpc || reader?.role === 'proxy'))
      continue;
    const entries = inventory.trafficServicesOf(workload).flatMap((service) =>
      portsBehind(service, container, workload)
        .filter((port) => declaresProtocol(NAMES_GRPC, port, container))
        .map((port) => ({ service, port })),
    );
    const [entry] = entries;
    const growth = entry && scaleUpMarkOf(workload, inventory);
    if (!growth || maySetAge(container, workload, inventory)) continue;
    if (entries.some(({ service, port }) => balancesCalls(service, port, inventory))) continue;
    yield {
      severity: 'warning',
      object,
      message: `At a peak, the new pods of ${subjectOf({ object, workload, container })} may get no calls from gRPC clients that are already connected.`,
      marks: [
        mark(
          entry.port.field,
          `${titleOf(entry.service.object)} picks a pod once for each gRPC connection`,
        ),
        growth,
      ],
      detail:
        'No gRPC server was found in source that was read, and no setting limits the age of a connection.',
      help: 'give the server a maximum connection age, or let its clients balance over a headless Service',
    };
  }
}

function maySetAge(container: Container, { pod }: Workload, inventory: Inventory): boolean {
  const settings = settingsReadBy(pod).flatMap(({ kind, name, keys }) => {
    const object = inventory.find(kind, pod.namespace, name);
    return object ? entriesOf(object, keys).map(({ key, text }) => `${key}=${text}`) : [];
  });
  return [...commandAndEnvOf(container), ...settings].some((text) => NAMES_AN_AGE.test(text));
}

function servesGrpc({ pod }: Workload, { images }: InspectedUnit): boolean {
  return images.programsOf(pod).some(({ facts }) => facts?.grpc && !facts.grpc.limitsAge);
}

/** Returns the ports that say that they carry gRPC, or else all, if the container serves nothing else. */
function grpcPortsOf(
  service: Service,
  container: Container,
  workload: Workload,
  servesOnlyGrpc: boolean,
): ServicePort[] {
  const own = portsBehind(service, container, workload);
  const declared = own.filter((port) => declaresProtocol(/grpc|h2c|http2/i, port, container));
  return declared.length > 0 || !servesOnlyGrpc ? declared : own;
}

function portsBehind(service: Service, container: Container, { pod }: Workload): ServicePort[] {
  return service.ports.filter((port) =>
    containersBehind([{ ...service, ports: [port] }], pod).includes(container),
  );
}

/** Whether a port has a gRPC probe, or one of its names says such a protocol. */
function declaresProtocol(
  protocol: RegExp,
  { name, appProtocol, target }: ServicePort,
  container: Container,
): boolean {
  const port = container.ports.find((each) => each.name === target || each.number === target);
  const isProbed = probesOf(container).some(
    ({ handler }) => handler?.type === 'grpc' && handler.port === (port?.number ?? target),
  );
  return isProbed || protocol.test([name, appProtocol, port?.name].join(' '));
}

/** The clients of a headless Service see each pod, and can spread their calls themselves. */
function balancesCalls(
  service: Service,
  { name, port }: ServicePort,
  inventory: Inventory,
): boolean {
  return (
    service.isHeadless ||
    inventory
      .frontsOfService(service)
      .some((front) => !front.keepsConnections && [undefined, name, port].includes(front.port))
  );
}
