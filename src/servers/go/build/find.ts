import { posix } from 'node:path';
import { getOrCreate } from '../../../base/collections.ts';
import type { BuildCommand, Files, Trace } from '../../../container/files.ts';
import type { Image } from '../../../container/image.ts';
import { argumentsOf, type Launch, programOf } from '../../../container/launch.ts';
import { pathsOfLaunch } from '../../../container/shell/paths.ts';
import { textOfWord } from '../../../container/text.ts';
import { originsOf } from '../../origins.ts';
import { binariesOf, type GoBuild } from './command.ts';
import { commandsOfMake } from './make.ts';
import { binaryNameOf, modulesAround } from './modules.ts';
import { mainPackagesBelow } from './packages.ts';

const binaries = new WeakMap<BuildCommand, ReturnType<typeof binariesOf>>();
const mainPackages = new WeakMap<Files, Map<string, string[]>>();

export function isGoRun(launch: Launch): boolean {
  return programOf(launch) === 'go' && argumentsOf(launch).includes('run');
}

/** Follows the program of a launch back to the Go source that it was compiled from. */
export function buildOf(launch: Launch, image: Image): GoBuild | undefined {
  if (!image.repository && launch.files.commands.length === 0) return undefined;
  const paths = pathsOfLaunch(launch);
  if (paths.some((path) => launch.files.read(path)?.content.startsWith('#!'))) return undefined;
  const trails = paths.map((path) => originsOf(launch.files, path, image));
  for (const find of [compiledAt, (trail: Trace[]) => presumedAt(trail, image)]) {
    for (const trail of trails) {
      const build = find(trail);
      if (build) return build;
    }
  }
  return undefined;
}

function compiledAt(trail: readonly Trace[]): GoBuild | undefined {
  for (const [index, { path }] of trail.entries()) {
    // A file that was moved in the RUN that built it has its command only in the later files.
    const commands = trail.slice(0, index + 1).flatMap(({ files }) => files.commands);
    const found = commands
      .flatMap((each) => binariesMadeBy(each, commands))
      .findLast(({ paths }) => paths.some((each) => isAt(path, each)));
    if (found) return found.build;
  }
  return undefined;
}

/** A binary that is copied into a folder that we did not know of leads back to `app/app`. */
function isAt(path: string, binary: string): boolean {
  return path === binary || path === posix.join(binary, posix.basename(binary));
}

function binariesMadeBy(command: BuildCommand, all: readonly BuildCommand[]) {
  return getOrCreate(binaries, command, () =>
    [command, ...commandsOfMake(command)]
      .filter(({ argv }) => argv.some(({ value }) => value.endsWith('go')))
      .flatMap((each) => binariesOf({ ...each, files: all.reduce(afterModInit, each.files) })),
  );
}

/** The name that `go mod init` gives a module is also that of its binary. */
function afterModInit(files: Files, { argv, folder }: BuildCommand): Files {
  const [tool, noun, verb, name] = argv;
  if (!name || `${tool?.value} ${noun?.value} ${verb?.value}` !== 'go mod init') return files;
  const text = textOfWord({ ...name, value: `module ${name.value}` });
  return files.put(posix.join(folder, 'go.mod'), text);
}

/**
 * Finds the source of a binary that was built before `docker build`, or by a step that we cannot
 * follow. It is the main package with the binary's name, or else the module's only one.
 */
function presumedAt(trail: readonly Trace[], image: Image): GoBuild | undefined {
  const [inImage] = trail;
  const { repository } = image;
  if (!inImage || !repository) return undefined;
  for (const origin of trail.slice(1)) {
    // A program is only known to be the user's if COPY names it, and not just its folder.
    const isNamed = !originsOf(inImage.files, `${inImage.path}~`, image)
      .slice(1)
      .some(({ path }) => path === `${origin.path}~`);
    const isPrebuilt = origin.files === repository.files;
    const place = isPrebuilt
      ? repository
      : origin.files.commands
          .map(({ files, folder, argv }) => ({ files, path: folder, program: argv[0]?.value }))
          .findLast(({ program }) => /^(make|mage|task|just|goreleaser)$/.test(program ?? ''));
    const build = place && isNamed && mainPackageFor(posix.basename(origin.path), place);
    if (build) return build;
  }
  return undefined;
}

function mainPackageFor(name: string, { files, path }: Trace): GoBuild | undefined {
  const [module] = modulesAround(files, path);
  if (!module) return undefined;
  const known = getOrCreate(mainPackages, files, () => new Map<string, string[]>());
  const all = getOrCreate(known, module.folder, () => mainPackagesBelow(files, module.folder, []));
  const named = all.filter((folder) => binaryNameOf(files, folder) === name);
  // A script or an archive has an extension, and a module's tools are not what it ships.
  const mayBeAny = module.folder === posix.resolve(path) && !name.includes('.');
  const [only = ''] = all;
  const isShipped = /^(cmd(\/[^/]+)?)?$/.test(posix.relative(module.folder, only));
  const [folder, rival] = named.length === 0 && mayBeAny && isShipped ? all : named;
  return folder === undefined || rival !== undefined ? undefined : { files, folder, tags: [] };
}
