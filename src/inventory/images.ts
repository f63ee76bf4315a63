import { imageNamed } from '../image/bases.ts';
import type { Contents, Program } from '../image/contents.ts';
import type { Image } from '../image/image.ts';
import { overlay } from '../image/overlay.ts';
import { PodServers } from '../image/probe-route.ts';
import { UNKNOWN } from '../image/text.ts';
import type { Container } from '../kube/container.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Workload } from '../kube/workload.ts';
import { getOrCreate } from '../source/collections.ts';
import { Field } from '../source/field.ts';
import { SourceFile } from '../source/source-file.ts';
import type { Inventory } from './inventory.ts';

/** A container whose inside we have seen, or the image of a Dockerfile that no manifest uses. */
export interface Inside extends Contents {
  /** The workload, or what stands for the Dockerfile. */
  readonly object: KubeObject;
  readonly workload?: Workload;
  readonly container?: Container;
  readonly hasDockerfile: boolean;
}

/** The image that a container's Dockerfile builds, if the repository has one for it. */
export type ImageFinder = (container: Container, workload: Workload) => Image | undefined;

/** What runs in the containers of one unit. */
export class Images {
  readonly #byContainer: ReadonlyMap<Container | undefined, Inside>;
  readonly #servers = new Map<Workload, PodServers>();

  constructor(readonly all: readonly Inside[] = []) {
    this.#byContainer = new Map(all.map((inside) => [inside.container, inside]));
  }

  of(container: Container): Inside | undefined {
    return this.#byContainer.get(container);
  }

  /** The programs of containers that run until they are stopped. */
  *programs(): Iterable<{ inside: Inside; program: Program }> {
    for (const inside of this.all) {
      if (inside.workload?.isLongRunning === false) continue;
      for (const program of inside.programs) yield { inside, program };
    }
  }

  serversIn(workload: Workload): PodServers {
    return getOrCreate(
      this.#servers,
      workload,
      () => new PodServers(workload.pod.containers.flatMap((each) => this.of(each) ?? [])),
    );
  }

  isSeen({ pod }: Workload): boolean {
    return pod.containers.every((container) => this.of(container)?.unseen.length === 0);
  }
}

export async function inspectImages(
  inventory: Inventory,
  findImage?: ImageFinder,
): Promise<Images> {
  const all: Inside[] = [];
  for (const workload of inventory.workloads.filter((each) => inventory.hasPods(each))) {
    const { object, pod } = workload;
    const findConfigMap = (name: string) =>
      inventory.find('ConfigMap', pod.namespace, name)?.field.get('data');
    for (const container of pod.containers) {
      const at = container.field.get('image');
      const built = findImage?.(container, workload);
      const base =
        built ??
        imageNamed({
          value: container.image.replaceAll(/\$\{[^}]*\}|\$\w+|\{\{.*?\}\}/g, UNKNOWN),
          at,
        });
      if (!built && !tellsAnything(base, container)) continue;
      const { contentsOf } = await import('../image/contents.ts');
      const contents = await contentsOf(overlay(base, container, pod, findConfigMap), at);
      all.push({ ...contents, object, workload, container, hasDockerfile: built !== undefined });
    }
  }
  return new Images(all);
}

function tellsAnything({ system, architecture }: Image, { field }: Container): boolean {
  return (
    system.shell !== undefined ||
    architecture !== undefined ||
    field.get('command').isSet ||
    field.get('volumeMounts').isSet
  );
}

/** What a finding is about when no manifest uses the Dockerfile. */
export function dockerfileObject(name: string): KubeObject {
  const field = new Field({}, { locate: () => ({ file: new SourceFile(name, '') }) });
  return {
    field,
    apiVersion: '',
    group: '',
    kind: 'Dockerfile',
    name,
    namespace: '',
    isLive: false,
  };
}

/** A manifest elsewhere may give it any variables. */
export async function inspectLoneImage(object: KubeObject, image: Image): Promise<Images> {
  const { contentsOf } = await import('../image/contents.ts');
  const contents = await contentsOf(
    { ...image, environment: image.environment.opened() },
    object.field,
  );
  return new Images([{ ...contents, object, hasDockerfile: true }]);
}
