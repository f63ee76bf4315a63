import { statOf } from '../base/paths.ts';
import type { Problem } from '../base/problem.ts';
import { Unseen } from '../base/unseen.ts';
import { mustReplaceImage } from '../container/starter-image.ts';
import {
  type ImageFinder,
  inspectContainers,
  type InspectedContainer,
  type InspectedContainers,
  type InspectedUnit,
  inspectLoneImage,
} from '../inventory/containers.ts';
import { Inventory } from '../inventory/inventory.ts';
import { hookCommandsOf } from '../rules/containers.ts';
import { missingForHook } from '../rules/deploy/hook-programs.ts';
import { nameOf } from '../rules/wording.ts';
import { LoadContext, type LoadOptions } from '../sources/context.ts';
import { pathsOnDisk } from '../sources/file-index.ts';
import type { Dockerfiles, ImageMatch } from '../sources/images/dockerfiles.ts';
import { mayDescribeImage } from '../sources/images/naming.ts';
import { type DockerfileScope, scopesOf } from '../sources/images/scope.ts';
import { describedImages } from '../sources/real-images/cache-places.ts';
import type { RealImages } from '../sources/real-images/real-images.ts';
import type { RunConfig } from '../workspace/options.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { NOT_FOLLOWED_REASON } from './evidence/containers.ts';

export interface Inspection {
  /** The workspace's units, and one more for each Dockerfile that no manifest uses. */
  readonly units: readonly InspectedUnit[];
  readonly matches: readonly ImageMatch[];
  readonly problems: readonly Problem[];
  readonly unseen: readonly Unseen[];
}

/** Indexes each unit, and looks inside its containers. */
export async function inspectUnits(workspace: Workspace, config: RunConfig): Promise<Inspection> {
  const scopes = dockerfileScopesOf(config);
  const real = await realImagesFor(config.load);
  const inventories = workspace.units.map(
    (unit) => new Inventory(unit, workspace.nodeSetFor(unit), workspace.kubeVersion),
  );
  for (;;) {
    const context = new LoadContext(config.load);
    const dockerfiles =
      scopes &&
      new (await import('../sources/images/dockerfiles.ts')).Dockerfiles(
        scopes,
        context,
        real && ((reference) => real.baseOf(reference)),
      );
    const units = await inspectOnce(inventories, dockerfiles, real);
    if (await real?.fetchWanted()) continue;
    real?.reportTo(context);
    const matches = (dockerfiles?.matches ?? []).filter(
      ({ guess, image = '' }) => !(guess && real?.replacedGuesses.has(image)),
    );
    const unseen = [...context.unseen, ...units.flatMap(({ images }) => unseenIn(images))];
    return { units, matches, problems: context.problems, unseen };
  }
}

async function inspectOnce(
  inventories: readonly Inventory[],
  dockerfiles: Dockerfiles | undefined,
  real: RealImages | undefined,
): Promise<InspectedUnit[]> {
  const finders = dockerfiles?.findersFor(inventories);
  const units: InspectedUnit[] = [];
  for (const [index, inventory] of inventories.entries()) {
    const built = finders?.[index];
    const finder: ImageFinder | undefined =
      real &&
      ((container, workload) => {
        const image = built?.(container, workload);
        return mustReplaceImage(container, workload) ? image : real.imageOf(container, image);
      });
    const images = await inspectContainers(inventory, finder ?? built);
    if (real) images.all.forEach(askAboutHook);
    units.push({ inventory, images });
  }
  for (const { object, image } of dockerfiles?.unmatched() ?? []) {
    const inventory = new Inventory({ name: object.name, objects: [] });
    units.push({ inventory, images: await inspectLoneImage(object, image) });
  }
  return units;
}

/** Rules cannot wait for a layer, so the files that they will ask about are asked about now. */
function askAboutHook(inspected: InspectedContainer): void {
  if (!inspected.image.isReal) return;
  hookCommandsOf(inspected);
  missingForHook(inspected);
}

function dockerfileScopesOf({ paths, load }: RunConfig): DockerfileScope[] | undefined {
  // When only a cluster is read, the working folder says nothing about its images.
  if (paths.length === 0 && load.images.length === 0) return undefined;
  const scopes = scopesOf(pathsOnDisk(paths, load.cwd), load);
  const hasAny = load.images.length > 0 || scopes.some(({ files }) => files.some(mayDescribeImage));
  return hasAny ? scopes : undefined;
}

async function realImagesFor(load: LoadOptions): Promise<RealImages | undefined> {
  const hasArchive = load.images.some(({ archive }) => archive);
  if (!load.pull && !hasArchive && !statOf(describedImages())) return undefined;
  return new (await import('../sources/real-images/real-images.ts')).RealImages(load);
}

/** Parts that could not be followed are reported only for images that are built here. */
function unseenIn({ all }: InspectedContainers): Unseen[] {
  return all.flatMap(({ object, workload, isBuiltHere, unseen }) => {
    const [first] = unseen;
    if (!isBuiltHere || !first) return [];
    const reasons = unseen.map(({ reason }) => reason).join('; ');
    const name = workload ? nameOf(object) : object.name;
    return new Unseen(first.code, NOT_FOLLOWED_REASON, `${name} (${reasons})`);
  });
}
