import { concatenated } from '../base/collections.ts';
import { fieldOf } from '../base/field.ts';
import { Unseen } from '../base/unseen.ts';
import { hintsAtShellOrArchitecture, imageNamed } from '../container/bases.ts';
import type { Image } from '../container/image.ts';
import { overlay } from '../container/overlay.ts';
import { mustReplaceImage } from '../container/starter-image.ts';
import { UNKNOWN } from '../container/text.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import { portsBehind } from '../kube/objects/service.ts';
import { type Container, probesOf } from '../kube/pods/container.ts';
import type { Pod } from '../kube/pods/pod.ts';
import { isImpatient, type Probe } from '../kube/pods/probe.ts';
import { hasKnownOperator, type Workload } from '../kube/workloads/workload.ts';
import { inspectImage } from '../servers/inspect.ts';
import { type ProbeCauses, probeCausesOf } from '../servers/probe-causes.ts';
import { mayAskAnotherHost } from '../servers/probe-hosts.ts';
import { PodServers, type ProbeRoute } from '../servers/probe-route.ts';
import type { ContainerContents, Program } from '../servers/program.ts';
import { SERVER_READERS } from '../servers/registry.ts';
import type { PoolRoute } from '../servers/worker-pool.ts';
import type { DescribedDatabase } from './described-database.ts';
import type { Inventory } from './inventory.ts';

/** A container whose image we inspected, or the image of a Dockerfile that no manifest uses. */
export interface InspectedContainer extends ContainerContents {
  /** The workload's object, or the stand-in that `dockerfileObject` makes. */
  readonly object: KubeObject;
  readonly workload?: Workload;
  readonly container?: Container;
  readonly isBuiltHere: boolean;
  readonly probeCauses?: ProbeCauses | undefined;
}

interface InspectedProgram {
  readonly inspected: InspectedContainer;
  readonly program: Program;
}

/** Returns a container's real image, or else the one that its Dockerfile builds, if there is either. */
export type ImageFinder = (container: Container, workload: Workload) => Image | undefined;

const PROBE_NOT_FOLLOWED = new Unseen(
  'not-understood',
  'it is not clear whether its liveness probe needs a worker',
);

/** A `command` or a mount can be followed in any image, but says nothing about what else the image holds. */
export function isImageKnown({ isBuiltHere, image }: InspectedContainer): boolean {
  return isBuiltHere || image.system.isKnown;
}

/** What runs in the containers of one unit. */
export class InspectedContainers {
  /** Whether any of the programs passes requests on. */
  readonly hasProxy: boolean;
  readonly #byContainer: ReadonlyMap<Container | undefined, InspectedContainer>;
  #programs: readonly InspectedProgram[] | undefined;

  constructor(
    readonly all: readonly InspectedContainer[] = [],
    /** The route of each liveness probe that waits for the same workers as users' requests. */
    readonly sharedRoutes: ReadonlyMap<Container, PoolRoute> = new Map(),
    /** The same for each readiness probe that gives up sooner than the default. */
    readonly sharedReadinessRoutes: ReadonlyMap<Container, PoolRoute> = new Map(),
  ) {
    this.hasProxy = all.some(({ programs }) => programs.some(({ facts }) => facts?.proxy));
    this.#byContainer = new Map(all.map((inspected) => [inspected.container, inspected]));
  }

  of(container: Container): InspectedContainer | undefined {
    return this.#byContainer.get(container);
  }

  programsOf({ containers }: Pod): Program[] {
    return concatenated(containers.map((container) => this.of(container)?.programs ?? []));
  }

  /** Returns the programs of the containers that run until they are stopped. */
  programs(): readonly InspectedProgram[] {
    return (this.#programs ??= this.all.flatMap((inspected) =>
      inspected.workload?.isLongRunning === false
        ? []
        : inspected.programs.map((program) => ({ inspected, program })),
    ));
  }

  /** Whether we know each container's image, and could follow it from PID 1 to its programs. */
  isSeen({ pod }: Workload): boolean {
    return pod.containers.every((container) => {
      const inspected = this.of(container);
      return (
        inspected !== undefined &&
        isImageKnown(inspected) &&
        !inspected.image.guess &&
        inspected.unseen.length === 0
      );
    });
  }
}

export async function inspectContainers(
  inventory: Inventory,
  findImage?: ImageFinder,
): Promise<InspectedContainers> {
  const all: InspectedContainer[] = [];
  const sharedRoutes = new Map<Container, PoolRoute>();
  const sharedReadinessRoutes = new Map<Container, PoolRoute>();
  for (const workload of inventory.workloads.filter((each) => inventory.hasPods(each))) {
    if (hasKnownOperator(workload)) continue;
    const { object, pod } = workload;
    const findConfigMap = (name: string) => inventory.configMapData(pod.namespace, name);
    const inspections = new Map<Container, InspectedContainer>();
    for (const container of pod.containers) {
      const at = container.field.get('image');
      const built = findImage?.(container, workload);
      const reference = { value: referenceOf(container, workload), at };
      if (
        !built &&
        !addsToImage(container) &&
        !runsClientAsProbe(container) &&
        !hintsAtShellOrArchitecture(reference, SERVER_READERS)
      )
        continue;
      const base = built ?? imageNamed(reference, SERVER_READERS);
      const contents = await inspectImage(overlay(base, container, pod, findConfigMap), at);
      const isBuiltHere = built !== undefined && !built.isReal;
      const probeCauses =
        probesOf(container).length > 0 ? await probeCausesOf(container, contents) : undefined;
      const { image, programs, unseen, chainsIfReplaced, commandsIn } = contents;
      inspections.set(container, {
        image,
        programs,
        unseen,
        chainsIfReplaced,
        commandsIn,
        object,
        workload,
        container,
        isBuiltHere,
        probeCauses,
      });
    }
    if (inspections.size === 0) continue;
    for (const [container, { probeCauses }] of inspections) {
      const pool = probeCauses?.livenessCheck?.sharedPool;
      if (pool) sharedRoutes.set(container, { pool, passes: [] });
    }
    for (const [container, route] of routesOf(livenessOf, workload, inspections, inventory)) {
      const inspected = inspections.get(container);
      if (typeof route === 'object') sharedRoutes.set(container, route);
      else if (route === 'unknown' && inspected)
        inspections.set(container, {
          ...inspected,
          unseen: [...inspected.unseen, PROBE_NOT_FOLLOWED],
        });
    }
    for (const [container, route] of routesOf(
      impatientReadinessOf,
      workload,
      inspections,
      inventory,
    ))
      if (typeof route === 'object') sharedReadinessRoutes.set(container, route);
    all.push(...inspections.values());
  }
  return new InspectedContainers(all, sharedRoutes, sharedReadinessRoutes);
}

/** Returns the reference of the image that will run, in which what a pipeline fills in is unknown. */
function referenceOf(container: Container, workload: Workload): string {
  const { image } = container;
  if (mustReplaceImage(container, workload)) return UNKNOWN;
  return /[${]/.test(image) ? image.replaceAll(/\$\{[^}]*\}|\$\w+|\{\{.*?\}\}/g, UNKNOWN) : image;
}

const livenessOf = ({ liveness }: Container) => liveness;
const impatientReadinessOf = ({ readiness }: Container) =>
  readiness && isImpatient(readiness) ? readiness : undefined;

function routesOf(
  probeOf: (container: Container) => Probe | undefined,
  workload: Workload,
  inspections: ReadonlyMap<Container, InspectedContainer>,
  inventory: Inventory,
): (readonly [Container, ProbeRoute])[] {
  const { containers } = workload.pod;
  if (!workload.isLongRunning || !containers.some(probeOf)) return [];
  const servicePorts = portsBehind(inventory.servicesOf(workload), workload.pod);
  const servers = new PodServers([...inspections.values()], servicePorts);
  return containers.flatMap((each) => {
    const probe = probeOf(each);
    return probe ? [[each, servers.routeOfProbe(probe, inspections.get(each))] as const] : [];
  });
}

function runsClientAsProbe({ liveness }: Container): boolean {
  return liveness?.handler?.type === 'exec' && mayAskAnotherHost(liveness.handler.command);
}

function addsToImage({ field }: Container): boolean {
  return field.get('command').isSet || field.get('volumeMounts').isSet;
}

/** Makes a stand-in object for findings about a Dockerfile that no manifest uses. */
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

/** Inspects an image that no manifest here uses. One elsewhere may give it any variables. */
export async function inspectLoneImage(
  object: KubeObject,
  image: Image,
): Promise<InspectedContainers> {
  const contents = await inspectImage(
    { ...image, environment: image.environment.opened() },
    object.field,
  );
  return new InspectedContainers([{ ...contents, object, isBuiltHere: true }]);
}

/** A unit's objects, together with what runs in its containers. */
export interface InspectedUnit {
  readonly inventory: Inventory;
  readonly images: InspectedContainers;
  /** The databases that the settings describe. */
  readonly databases?: readonly DescribedDatabase[];
}
