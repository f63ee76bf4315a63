import { Field } from '../../base/field.ts';
import { SourceFile } from '../../base/source-file.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { FrontKind } from '../../kube/fronts/front.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { containersBehind, isMetricsPort, portsBehind } from '../../kube/objects/service.ts';
import { type Container, probesOf, readContainer } from '../../kube/pods/container.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import { DEFAULT_GRACE_SECONDS } from '../../kube/pods/termination.ts';
import { defaultStrategy, type Strategy } from '../../kube/workloads/strategy.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { ProtocolName } from '../limits.ts';
import { declaredProtocolOf } from './declared-protocol.ts';

/** Further replicas only repeat the same steps, and would overload a laptop. */
const MOST_REPLICAS = 6;
const DEFAULT_PORT = 8080;
const DEFAULT_GRPC_PORT = 50_051;

/** What a drill takes from the manifest, or from Kubernetes' defaults without one. */
export interface DrilledWorkload {
  /** The kind and name, such as "Deployment web". */
  readonly title: string;
  readonly name: string;
  readonly replicas: number;
  readonly strategy: Strategy;
  /** A StatefulSet or DaemonSet starts a new pod only once the old one is gone. */
  readonly replacesInPlace: boolean;
  readonly minReadySeconds: number;
  readonly graceSeconds: number;
  /** The pod template, or `undefined` without a manifest. */
  readonly pod: Pod | undefined;
  /** The container that takes the traffic. */
  readonly container: Container;
  /** The port that takes the traffic, as the manifest numbers it. */
  readonly port: number;
  /** Whether neither the manifest nor the user has named that port. */
  readonly isPortAssumed: boolean;
  /** What the manifest says that the port speaks. */
  readonly protocol: ProtocolName | undefined;
  readonly fronts: readonly FrontKind[];
  readonly findConfigMap: (name: string) => Field | undefined;
  readonly notes: readonly string[];
}

export interface Overrides {
  readonly replicas?: number | undefined;
  readonly port?: number | undefined;
  readonly protocol?: ProtocolName | undefined;
}

export function drilledWorkloadOf(
  workload: Workload,
  inventory: Inventory,
  given: Overrides,
): DrilledWorkload {
  const { pod, object, controller, spec } = workload;
  const services = inventory.trafficServicesOf(workload);
  const declared = pod.containers.flatMap(({ ports }) => ports);
  const targets = portsBehind(services, pod);
  const probed = pod.containers
    .flatMap(probesOf)
    .flatMap(({ handler }) => (handler?.type === 'exec' ? undefined : handler?.port) ?? []);
  const candidates = [...targets, ...declared.flatMap(({ number }) => number ?? []), ...probed];
  const isHttp = (number: number) =>
    declared.some((each) => each.number === number && /^(http|web)$/.test(each.name ?? ''));
  const speaksGiven = (number: number) =>
    given.protocol !== undefined && declaredProtocolOf(pod, services, number) === given.protocol;
  const served = candidates.filter((number) =>
    declared.every((each) => each.number !== number || !isMetricsPort(each)),
  );
  const defaults = defaultWorkload(given);
  const named =
    given.port ?? served.find(speaksGiven) ?? served.find(isHttp) ?? served[0] ?? candidates[0];
  const port = named ?? defaults.port;
  const container =
    pod.containers.find(({ ports }) => ports.some(({ number }) => number === port)) ??
    containersBehind(services, pod)[0];

  const written = controller === 'daemon' ? 2 : Math.max(1, inventory.scaleOf(workload).floor ?? 1);
  const replicas = given.replicas ?? Math.min(written, MOST_REPLICAS);
  const { strategy } = workload;
  return {
    title: titleOf(object),
    name: object.name,
    replicas,
    strategy: strategy && strategy.type !== 'OnDelete' ? strategy : defaults.strategy,
    replacesInPlace:
      controller !== 'replicas' &&
      strategy?.type === 'RollingUpdate' &&
      strategy.maxSurge.amount === 0,
    minReadySeconds: spec.get('minReadySeconds').count() ?? 0,
    graceSeconds: pod.graceSeconds ?? DEFAULT_GRACE_SECONDS,
    pod,
    container: container ?? defaults.container,
    port,
    isPortAssumed: named === undefined,
    protocol: declaredProtocolOf(pod, services, port),
    fronts: inventory.frontsOf(workload),
    findConfigMap: (name) => inventory.configMapData(pod.namespace, name),
    notes:
      given.replicas === undefined && written > replicas
        ? [`It ran ${replicas} of the ${written} replicas; --replicas sets another number.`]
        : [],
  };
}

/** Adds a readiness probe, or every drill would fail on traffic sent before pods listen. */
export function defaultWorkload(given: Overrides): DrilledWorkload {
  const { replicas = 1, protocol } = given;
  const port = given.port ?? (protocol === 'grpc' ? DEFAULT_GRPC_PORT : DEFAULT_PORT);
  const isWorker = protocol === 'none';
  const place = { file: new SourceFile('defaults', '') };
  const field = new Field(
    {
      name: 'main',
      ...(!isWorker && { readinessProbe: { tcpSocket: { port }, periodSeconds: 1 } }),
    },
    { locate: () => place },
  );
  return {
    title: 'The service',
    name: 'pod',
    replicas,
    strategy: defaultStrategy(field),
    replacesInPlace: false,
    minReadySeconds: 0,
    graceSeconds: DEFAULT_GRACE_SECONDS,
    pod: undefined,
    container: readContainer(field, 'main'),
    port,
    isPortAssumed: given.port === undefined,
    protocol: undefined,
    fronts: [],
    findConfigMap: () => undefined,
    notes: [
      `With no manifest it used Kubernetes' defaults${isWorker ? '' : ', and took a pod to be ready once its port was open'}.`,
    ],
  };
}
