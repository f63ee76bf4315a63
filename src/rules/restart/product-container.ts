import { posix } from 'node:path';
import type { Environment } from '../../container/environment.ts';
import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import type { Text, Word } from '../../container/text.ts';
import type { InspectedUnit } from '../../inventory/containers.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { type Product, productOf } from '../../products/products.ts';
import { SERVER_COMMANDS } from '../../products/server-commands.ts';
import { configuredImageOf } from '../configured-image.ts';
import { launchesOf, textsAt } from './container-start.ts';
import { type VolumeMount, volumeMountsOf } from './volume-mounts.ts';

/** A container that holds a well-known product, and all that the input says of how it is set up. */
export interface ProductContainer {
  readonly workload: Workload;
  readonly container: Container;
  readonly product: Product;
  /** The reference of the product's image, which for a first-party image is its base. */
  readonly reference: string;
  readonly image: Image;
  readonly mounts: readonly VolumeMount[];
  /** Whether it is seen to start the server, and not a client or a script that we do not have. */
  readonly startsServer: boolean;
  readonly args: readonly Word[];
  readonly environment: Environment;
  /** The mounted settings and scripts, and the files of the image that its arguments name. */
  readonly settings: readonly Text[];
  /** Its arguments, its variables as NAME=value and its settings without comments, one on each line. */
  readonly setup: string;
}

const STOCK_LAUNCHER = /entrypoint|^(run(\.sh)?|launch|tini|dumb-init|gosu|su-exec|exec)$/;
const SETTINGS_FILE = /\.(conf|cnf|cfg|ya?ml|properties|ini|toml|hcl|xml|json)$/;

/** Returns the product that a container's image is, or is built from. */
export function productIn(container: Container, { images }: InspectedUnit) {
  const inspected = images.of(container);
  const base = inspected?.isBuiltHere && !inspected.image.guess ? inspected.image.base : undefined;
  const reference = base?.value ?? container.image;
  const product = productOf(reference);
  return product && { product, reference };
}

export function productContainersOf(workload: Workload, unit: InspectedUnit): ProductContainer[] {
  const { pod } = workload;
  return pod.containers.flatMap((container) => {
    const found = productIn(container, unit);
    if (!found) return [];
    const inspected = unit.images.of(container);
    const image = configuredImageOf(container, pod, unit);
    const argv = [...(image.entrypoint ?? []), ...(image.command ?? [])];
    const own = { argv, environment: image.environment };
    const launches = inspected ? launchesOf(inspected) : [];
    const command = SERVER_COMMANDS[found.product.name];
    const server = [own, ...launches].findLast((each) => startsServer(each, command));
    // Flags alone, and no arguments at all, go to the image's own entrypoint.
    const isStock = !image.entrypoint && onlySetsOptions(argv);
    const { argv: args, environment } = server ?? own;
    const mounts = volumeMountsOf(container, workload);
    const paths = new Set([
      ...mounts.flatMap(({ path, lifetime }) => (lifetime === 'settings' ? path : [])),
      ...args.flatMap(({ value }) => /\/[\w./-]+$/.exec(value)?.[0] ?? []).filter(isSettingsFile),
    ]);
    const settings = [...paths].flatMap((path) => textsAt(image.files, path));
    const setup = [
      ...[...argv, ...args].map(({ value }) => value),
      ...environment.entries().map(([name, { value }]) => `${name}=${value}`),
      ...settings.map(({ content }) => content.replaceAll(/^[ \t]*#.*/gm, '')),
    ].join('\n');
    const isServer = isStock || server !== undefined;
    return {
      ...found,
      workload,
      container,
      image,
      mounts,
      args,
      environment,
      settings,
      setup,
      startsServer: isServer,
    };
  });
}

function isSettingsFile(word: string): boolean {
  return SETTINGS_FILE.test(word);
}

function onlySetsOptions([first]: readonly Word[]): boolean {
  return !first || first.value.startsWith('-') || isSettingsFile(first.value);
}

/** Whether a command is the server's own, or a launcher of the image that is given nothing else to run. */
function startsServer({ argv }: Pick<Launch, 'argv'>, command: RegExp | undefined): boolean {
  const names = argv.map(({ value }) => posix.basename(value));
  const start = names.findIndex((name) => name !== '--' && !STOCK_LAUNCHER.test(name));
  if (start === -1) return names.length > 0;
  if (start > 0 && onlySetsOptions(argv.slice(start))) return true;
  return command?.test(names.slice(start, start + 2).join(' ')) ?? false;
}
