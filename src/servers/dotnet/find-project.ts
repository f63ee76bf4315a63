import { posix } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import {
  type BuildCommand,
  type Files,
  foldersUpFrom,
  resolvePath,
  type Trace,
} from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { argumentsOf, type Launch, programOf } from '../../container/launch.ts';
import { afterOptions } from '../../container/options.ts';
import { pathsOfLaunch } from '../../container/shell/paths.ts';
import { originsOf } from '../origins.ts';
import { buildsOn } from './builds.ts';
import { assemblyNameOf, type Project, PROJECT_FILE, projectAt } from './project.ts';

const DEEPEST_FOLDER = 12;
const NOT_SOURCE = /^(\..*|bin|obj|node_modules|wwwroot)$/;
const HOST_OPTION =
  /^--(depsfile|runtimeconfig|additionalprobingpath|additional-deps|fx-version|roll-forward)$/;

/** Returns where the assembly or executable of a launch may be. `dotnet run` names none. */
export function pathsOfAssembly(launch: Launch): string[] {
  if (programOf(launch) !== 'dotnet') return pathsOfLaunch(launch);
  const args = launch.argv.slice(launch.argv[1]?.value === 'exec' ? 2 : 1);
  const assembly = afterOptions(args, HOST_OPTION)[0]?.value ?? '';
  return assembly.endsWith('.dll') ? [resolvePath(launch.folder, assembly)] : [];
}

/** Follows a program back to the project whose assembly has its name. */
export function projectOf(
  paths: readonly string[],
  files: Files,
  image: Image,
): Project | undefined {
  const origins = paths.flatMap((path) => originsOf(files, path, image));
  for (const origin of origins) {
    const name = posix.basename(origin.path, '.dll');
    for (const place of placesOfSource(origin, image)) {
      const [project, ...rivals] = projectsAt(place).filter(
        (each) => assemblyNameOf(each) === name,
      );
      if (project && rivals.length === 0) return project;
    }
  }
  return undefined;
}

/** Returns the project files and folders in which to look, the likeliest first. */
function placesOfSource(origin: Trace, { repository }: Image): Trace[] {
  const upFrom = ({ files, path }: Trace) =>
    foldersUpFrom(path).map((each) => ({ files, path: each }));
  if (origin.files.isRepository) return upFrom(origin).slice(1);
  const builds = buildsOn(origin.files);
  // A stage that mounts its source, instead of copying it, has it only in the repository.
  const mounted = builds.length > 0 && repository ? [repository] : [];
  return [...builds.flatMap(placesOfBuild), ...mounted];
}

function placesOfBuild(build: BuildCommand): Trace[] {
  const named = argumentsOf(build).filter((arg) => PROJECT_FILE.test(arg));
  return [...named, '.'].map((each) => ({
    files: build.files,
    path: resolvePath(build.folder, each),
  }));
}

function projectsAt({ files, path }: Trace): Project[] {
  const paths = PROJECT_FILE.test(path) ? [path] : projectFilesUnder(files, path);
  return paths.flatMap((each) => projectAt(files, each) ?? []);
}

const projectFiles = new WeakMap<Files, Map<string, string[]>>();

function projectFilesUnder(files: Files, folder: string): string[] {
  const known = getOrCreate(projectFiles, files, () => new Map<string, string[]>());
  return getOrCreate(known, folder, () => filesUnder(files, folder, PROJECT_FILE));
}

/** @param enters Whether to look into a folder below the first, given the names in it. */
export function filesUnder(
  files: Files,
  folder: string,
  wanted: RegExp,
  enters: (names: readonly string[]) => boolean = () => true,
  depth = 0,
): string[] {
  const names = depth > DEEPEST_FOLDER ? [] : files.list(folder);
  if (depth > 0 && !enters(names)) return [];
  return names.flatMap((name) => {
    const path = posix.join(folder, name);
    if (wanted.test(name)) return [path];
    return NOT_SOURCE.test(name) || files.lookUp(path) !== 'folder'
      ? []
      : filesUnder(files, path, wanted, enters, depth + 1);
  });
}
