import { HEAP_SIZE_VARIABLE } from '../base/redaction/memory-settings.ts';
import { imageNamed } from '../container/bases.ts';
import { Environment } from '../container/environment.ts';
import type { Image } from '../container/image.ts';
import { type Launch, programOf } from '../container/launch.ts';
import { mountsOf, overlay } from '../container/overlay.ts';
import { isUtility } from '../container/shell/children.ts';
import { isKnown } from '../container/text.ts';
import type { Container } from '../kube/pods/container.ts';
import type { Pod } from '../kube/pods/pod.ts';
import { cacheOfProduct, cacheOfProgram, useOfCache } from '../products/caches.ts';
import { heapBehindScript, runsOnJvm } from '../products/heaps.ts';
import { type Product, productOf } from '../products/products.ts';
import type { MemoryUse, RuntimeMemory } from '../servers/memory.ts';
import { SERVER_READERS } from '../servers/registry.ts';
import type { InspectedUnit } from './containers.ts';

const RUNTIMES = SERVER_READERS.flatMap(({ memory }) => memory ?? []);
const SIZING_VARIABLE = new RegExp(
  [HEAP_SIZE_VARIABLE, ...RUNTIMES.map(({ variables }) => variables)]
    .map(({ source }) => source)
    .join('|'),
);
/** Any other name of a variable holds a placeholder, and so may be one of those. */
const PLAIN_NAME = /^[\w.-]+$/;
/** The scripts with which vendors' images start their product. */
const START_SCRIPT = /entrypoint|^run(\.sh)?$|-server-start(\.sh)?$/;

/** A program that runs in a container, or the unread command that stands for it. */
export interface MemoryUser {
  readonly image: Image;
  readonly launch: Launch;
  /** It is set if the launch is of a runtime that we know. */
  readonly runtime: RuntimeMemory | undefined;
  readonly use: MemoryUse | undefined;
  /** Whether the container is sure to run it, and to end with it. */
  readonly isSure: boolean;
}

/** Whether anything may size a heap or a cache in a container. It is cheap, since most have nothing. */
export function maySizeMemory(container: Container, pod: Pod, unit: InspectedUnit): boolean {
  const { field, image } = container;
  const inspected = unit.images.of(container);
  if (inspected?.programs.some(({ reader }) => reader?.memory)) return true;
  const namesIn = (key: string) => (field.valueAt(key) ? field.get(key).items() : []);
  const names = [
    ...namesIn('env').map((item) => String(item.valueAt('name'))),
    ...namesIn('envFrom').flatMap((source) => {
      const name = source.get('configMapRef', 'name').text();
      const data =
        name === undefined ? undefined : unit.inventory.configMapData(pod.namespace, name);
      return data?.entries().map(([key]) => `${source.get('prefix').text() ?? ''}${key}`) ?? [];
    }),
    ...(inspected?.image.environment.entries().map(([name]) => name) ?? []),
  ];
  const product = productOf(inspected?.image.base?.value ?? image);
  return (
    names.some((name) => SIZING_VARIABLE.test(name) || !PLAIN_NAME.test(name)) ||
    (product !== undefined && (runsOnJvm(product) || cacheOfProduct(product) !== undefined)) ||
    (inspected?.programs.some(({ chain }) => chain && cacheOfProgram(chain.end)) ?? false) ||
    [...namesIn('command'), ...namesIn('args')].some((word) =>
      /-X(m[sx]|X:)/.test(word.text() ?? ''),
    )
  );
}

/** Returns what runs in a container, each with what it has been told about memory. */
export function memoryUsersIn(container: Container, pod: Pod, unit: InspectedUnit): MemoryUser[] {
  const inspected = unit.images.of(container);
  const image = inspected?.image.system.isKnown
    ? inspected.image
    : asDeclared(container, pod, unit);
  const product = productOf(container.image) ?? productOf(image.base?.value ?? '');
  const mounts = mountsOf(container, pod).map(({ path }) => path);
  const programs = inspected?.programs.filter(({ chain }) => chain) ?? [];

  if (programs.length === 0) {
    const argv = [...(image.entrypoint ?? []), ...(image.command ?? [])];
    const launch = { ...image, argv, at: image.base?.at ?? container.field.get('image') };
    const isOwnCommand = !image.entrypoint && /^(-|$)/.test(argv[0]?.value ?? '');
    const use = useBehind(launch, product, mounts, isOwnCommand);
    const isSure = isOwnCommand && !image.environment.isOpen && !inspected?.isBuiltHere;
    return [{ image, launch, runtime: undefined, use, isSure }];
  }
  return programs.flatMap(({ chain, reader }): MemoryUser | [] => {
    if (!chain || chain.isIncidental) return [];
    const launch = chain.end;
    const runtime = reader?.memory;
    const isOpaque = !reader && (chain.unseen !== undefined || !isUtility(launch));
    const use = isOpaque
      ? useBehind(launch, product, mounts, false)
      : runtime?.useOf(launch, image);
    const isSure = runtime !== undefined && !chain.isAlternative && !image.guess;
    return { image, launch, runtime, use, isSure };
  });
}

/** Reads a launch whose program we cannot follow, by what the image is and what its variables are for. */
function useBehind(
  launch: Launch,
  product: Product | undefined,
  mounts: readonly string[],
  isOwnCommand: boolean,
): MemoryUse | undefined {
  const program = programOf(launch);
  const startsProduct =
    isOwnCommand || START_SCRIPT.test(program) || program.endsWith('.conf') || !isKnown(program);
  const cache =
    cacheOfProgram(launch) ?? (product && startsProduct ? cacheOfProduct(product) : undefined);
  if (cache) return useOfCache(cache, launch, mounts);
  // A product has the variables of another runtime only from settings that it shares.
  const isOnJvm = product && runsOnJvm(product);
  return RUNTIMES.map((runtime) =>
    runtime.useOfFlags
      ? isOnJvm !== false &&
        heapBehindScript(launch, runtime.useOfFlags, isOwnCommand ? product : undefined)
      : !isOnJvm && runtime.useOf(launch),
  ).find((use) => typeof use === 'object');
}

/** Returns an unknown image with the pod's own variables, which are open only if some are unread. */
function asDeclared(container: Container, pod: Pod, unit: InspectedUnit): Image {
  const inspected = unit.images.of(container);
  if (inspected?.isBuiltHere || inspected?.image.isReal) return inspected.image;
  const named = imageNamed({ value: container.image, at: container.field.get('image') }, []);
  return overlay({ ...named, environment: new Environment() }, container, pod, (name) =>
    unit.inventory.configMapData(pod.namespace, name),
  );
}
