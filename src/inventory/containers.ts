import { fieldOf } from '../base/field.ts';
import { Unseen } from '../base/unseen.ts';
import { imageNamed, tellsAnything } from '../container/bases.ts';
import type { Image } from '../container/image.ts';
import { overlay } from '../container/overlay.ts';
import { UNKNOWN } from '../container/text.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { portsBehind } from '../kube/objects/service.ts';
import type { Container } from '../kube/pods/container.ts';
import type { Pod } from '../kube/pods/pod.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { PodServers, type ProbeRoute } from '../servers/probe-route.ts';
import type { ContainerContents, Program } from '../servers/program.ts';
import { SERVER_READERS } from '../servers/registry.ts';
import type { PoolRoute } from '../servers/worker-pool.ts';
import type { Inventory } from './inventory.ts';

/** A container whose inside we have seen, or the image of a Dockerfile that no manifest uses. */
export interface InspectedContainer extends ContainerContents {
  /** The workload, or what stands for the Dockerfile. */
  readonly object: KubeObject;
  readonly workload?: Workload;
  readonly container?: Container;
  readonly hasDockerfile: boolean;
}

/** The image that a container's Dockerfile builds, if the repository has one for it. */
export type ImageFinder = (container: Container, workload: Workload) => Image | undefined;

const PROBE_NOT_FOLLOWED = new Unseen(
  'not-understood',
  'it is not clear whether its liveness probe needs a worker',
);

/** What runs in the containers of one unit. */
export class InspectedContainers {
  readonly #byContainer: ReadonlyMap<Container | undefined, InspectedContainer>;

  constructor(
    readonly all: readonly InspectedContainer[] = [],
    /** Of the containers whose liveness probe waits for the same workers as users' requests. */
    readonly sharedRoutes: ReadonlyMap<Container, PoolRoute> = new Map(),
  ) {
    this.#byContainer = new Map(all.map((inside) => [inside.container, inside]));
  }

  of(container: Container): InspectedContainer | undefined {
    return this.#byContainer.get(container);
  }

  programsOf({ containers }: Pod): Program[] {
    return containers.flatMap((container) => this.of(container)?.programs ?? []);
  }

  /** The programs of containers that run until they are stopped. */
  *programs(): Iterable<{ inside: InspectedContainer; program: Program }> {
    for (const inside of this.all) {
      if (inside.workload?.isLongRunning === false) continue;
      for (const program of inside.programs) yield { inside, program };
    }
  }

  isSeen({ pod }: Workload): boolean {
    return pod.containers.every((container) => this.of(container)?.unseen.length === 0);
  }
}

export async function inspectContainers(
  inventory: Inventory,
  findImage?: ImageFinder,
): Promise<InspectedContainers> {
  const all: InspectedContainer[] = [];
  const sharedRoutes = new Map<Container, PoolRoute>();
  for (const workload of inventory.workloads.filter((each) => inventory.hasPods(each))) {
    const { object, pod } = workload;
    const findConfigMap = (name: string) =>
      inventory.find('ConfigMap', pod.namespace, name)?.field.get('data');
    const insides = new Map<Container, InspectedContainer>();
    for (const container of pod.containers) {
      const at = container.field.get('image');
      const built = findImage?.(container, workload);
      const reference = {
        value: container.image.replaceAll(/\$\{[^}]*\}|\$\w+|\{\{.*?\}\}/g, UNKNOWN),
        at,
      };
      if (!built && !addsToImage(container) && !tellsAnything(reference, SERVER_READERS)) continue;
      const base = built ?? imageNamed(reference, SERVER_READERS);
      const { inspectImage: contentsOf } = await import('../servers/inspect.ts');
      const contents = await contentsOf(overlay(base, container, pod, findConfigMap), at);
      const hasDockerfile = built !== undefined;
      insides.set(container, { ...contents, object, workload, container, hasDockerfile });
    }
    if (insides.size === 0) continue;
    for (const [container, route] of livenessRoutesOf(workload, insides, inventory)) {
      const inside = insides.get(container);
      if (typeof route === 'object') sharedRoutes.set(container, route);
      else if (route === 'unknown' && inside)
        insides.set(container, { ...inside, unseen: [...inside.unseen, PROBE_NOT_FOLLOWED] });
    }
    all.push(...insides.values());
  }
  return new InspectedContainers(all, sharedRoutes);
}

function livenessRoutesOf(
  workload: Workload,
  insides: ReadonlyMap<Container, InspectedContainer>,
  inventory: Inventory,
): (readonly [Container, ProbeRoute])[] {
  if (!workload.isLongRunning) return [];
  const { containers } = workload.pod;
  const servicePorts = portsBehind(inventory.servicesOf(workload), workload.pod);
  const servers = new PodServers([...insides.values()], servicePorts);
  return containers.flatMap((each) =>
    each.liveness ? [[each, servers.routeOfProbe(each.liveness, insides.get(each))] as const] : [],
  );
}

function addsToImage({ field }: Container): boolean {
  return field.get('command').isSet || field.get('volumeMounts').isSet;
}

/** What a finding is about when no manifest uses the Dockerfile. */
export function dockerfileObject(name: string): KubeObject {
  return {
    field: fieldOf({}, name),
    apiVersion: '',
    group: '',
    kind: 'Dockerfile',
    name,
    namespace: '',
    isLive: false,
  };
}

/** A manifest elsewhere may give it any variables. */
export async function inspectLoneImage(
  object: KubeObject,
  image: Image,
): Promise<InspectedContainers> {
  const { inspectImage: contentsOf } = await import('../servers/inspect.ts');
  const contents = await contentsOf(
    { ...image, environment: image.environment.opened() },
    object.field,
  );
  return new InspectedContainers([{ ...contents, object, hasDockerfile: true }]);
}

/** A unit's objects, together with what runs in its containers. */
export interface InspectedUnit {
  readonly inventory: Inventory;
  readonly images: InspectedContainers;
}
