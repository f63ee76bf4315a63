import { basename, join, resolve } from 'node:path';
import { groupBy } from '../base/collections.ts';
import { folderOf, isLink, isReallyInside, repositoryOf, statOf } from '../base/paths.ts';
import { entriesOrNone } from '../sources/best-effort.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import { CHART_FILE } from '../sources/helm/chart.ts';
import { KUSTOMIZATION_FILES } from '../sources/kustomize/file-names.ts';
import { type CheckOptions, type RunConfig, settingsFor } from './options.ts';
import type { Settings } from './settings/settings.ts';

/** Groups the paths by repository. Each repository has its own settings, nodes and Dockerfiles. */
export function repositoriesIn(options: CheckOptions): string[][] {
  const { paths = [], cluster } = options;
  if (cluster || paths.some((path) => path === STDIN_PATH || path === '')) return [];
  // Drop links: as a path of its own, one would count as named by the user, and be followed.
  const parts = givenPaths(options).flatMap((path) =>
    clonesOrSelf(path).filter((part) => part === path || !isLink(part)),
  );
  return [...groupBy(parts, (path) => repositoryOf(folderOf(path))).values()];
}

/** Returns the links that `repositoriesIn` drops and that no other given path covers. */
export function linksBesideClones(options: CheckOptions): string[] {
  const given = givenPaths(options).filter((path) => statOf(path));
  return given
    .flatMap(clonesOrSelf)
    .filter((part) => isLink(part) && statOf(part))
    .filter((link) => !given.some((path) => isReallyInside(path, link)));
}

function givenPaths({ paths = [], cwd = '.' }: CheckOptions): string[] {
  return (paths.length > 0 ? paths : ['.']).map((path) => resolve(cwd, path));
}

/** Reads the settings beside the clones, or from --config, for repositories that have none. */
export function sharedSettingsFor(options: CheckOptions): Promise<Settings> {
  const holdsClones = (path: string) => clonesOrSelf(resolve(options.cwd ?? '.', path)).length > 1;
  return settingsFor({ ...options, paths: options.paths?.filter(holdsClones) });
}

export function repositoryNameOf({
  repository,
  paths: [path],
  cluster,
  load: { cwd },
}: RunConfig): string {
  if (repository !== undefined) return repository;
  if (path === undefined) return cluster?.context ?? 'cluster';
  const folder = folderOf(resolve(cwd, path));
  return basename(repositoryOf(folder) ?? folder);
}

const MAY_BE_INPUT = /^(?!seatrial\.ya?ml$).*(\.ya?ml|\.json|Dockerfile)$/i;

const PROJECT_MARKERS = ['.git', CHART_FILE, ...KUSTOMIZATION_FILES];
/** Clones may lie under their host and their organisation, as in GOPATH or ghq. */
const DEEPEST_CLONE = 3;

/** A submodule or work tree has a `.git` file, not a folder, and is part of any repository above. */
function isClone(path: string, isInRepository: boolean): boolean {
  const marker = isLink(path) ? undefined : statOf(join(path, '.git'));
  return marker !== undefined && (marker.isDirectory() || !isInRepository);
}

/** Expands a folder of several clones into those and its other entries. Other paths stay whole. */
function clonesOrSelf(path: string): string[] {
  const isInRepository = repositoryOf(path) !== undefined;
  const partsOf = (folder: string, levels: number): string[] => {
    if (levels === 0 || PROJECT_MARKERS.some((name) => statOf(join(folder, name)))) return [folder];
    const parts = entriesOf(folder).flatMap((each) => partsOf(each, isLink(each) ? 0 : levels - 1));
    return parts.some((each) => isClone(each, isInRepository)) ? parts : [folder];
  };
  const parts = partsOf(path, isInRepository ? 1 : DEEPEST_CLONE);
  return parts.filter((each) => isClone(each, isInRepository)).length > 1 ? parts : [path];
}

function entriesOf(folder: string): string[] {
  // A folder that cannot be listed is reported later, when it is walked.
  return entriesOrNone(folder)
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .map(({ name }) => join(folder, name))
    .filter((path) => statOf(path)?.isDirectory() || MAY_BE_INPUT.test(basename(path)))
    .toSorted();
}
