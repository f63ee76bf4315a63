import { posix } from 'node:path';
import { foldersUpFrom, resolvePath, type Trace } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { argumentsOf, type Launch, programOf } from '../../container/launch.ts';
import { pathsOfLaunch } from '../../container/shell/paths.ts';
import { isKnown } from '../../container/text.ts';
import { originsOf } from '../origins.ts';
import type { JavaCommand } from './flags.ts';

/** The folder of the Maven or Gradle module that an application is built from. */
export type Project = Trace;

const BUILD_FILES = ['pom.xml', 'build.gradle', 'build.gradle.kts'];
const BUILD_OUTPUT = /^(.*)\/(?:target|build)(?:\/|$)/;
const ARCHIVE = /\.[jw]ar$/;
const DEEPEST_MODULE = 2;

/** Follows the jar, the class path or the start script back to the module that it was built from. */
export function projectOf(launch: Launch, command: JavaCommand, image: Image): Project | undefined {
  const paths = codePathsOf(launch, command);
  const copied = paths.flatMap((path) => originsOf(launch.files, path, image));
  const origins = [...copied, ...copied.flatMap((origin) => unpackedFrom(origin, image))];
  const name = posix.basename(origins.findLast(({ path }) => ARCHIVE.test(path))?.path ?? '');
  const outputs = origins.filter(isBuildOutput);
  if (command.jar && outputs.length === 0 && isFetched(origins)) return undefined;
  const folders =
    outputs.length > 0
      ? outputs.map(({ files, path }) => ({ files, path: BUILD_OUTPUT.exec(path)?.[1] || '/' }))
      : origins.flatMap(enclosingBuildOf);
  return folders.map((folder) => moduleIn(folder, name)).find(Boolean);
}

function classPathOf({ folder, environment }: Launch, { flags }: JavaCommand): string[] {
  const given = flags.findLast((_, index) =>
    /^(-cp|-classpath|--class-path|-p|--module-path)$/.test(flags[index - 1]?.value ?? ''),
  );
  const entries = (given ?? environment.get('CLASSPATH'))?.value.split(':') ?? ['.'];
  return entries.filter(isKnown).map((entry) => resolvePath(folder, entry));
}

function codePathsOf(launch: Launch, command: JavaCommand): string[] {
  const { jar, main } = command;
  if (programOf(launch) !== 'java') return pathsOfLaunch(launch);
  const file = jar ?? (main?.value.endsWith('.java') ? main : undefined);
  if (file) return [resolvePath(launch.folder, file.value)];
  if (!main) return [];
  const classFile = `${main.value.replaceAll('.', '/')}.class`;
  return classPathOf(launch, command).map((entry) =>
    ARCHIVE.test(entry) ? entry : posix.join(entry, classFile),
  );
}

/** Whether a jar is kept in the repository or downloaded, and so is somebody else's. */
function isFetched(origins: readonly Trace[]): boolean {
  if (!origins.every(({ path }) => isKnown(path))) return false;
  return origins.some(
    ({ files, path }) =>
      files.lookUp(path) === 'opaque' ||
      files.read(path) !== undefined ||
      files.commands.some((command) => downloads(command, posix.basename(path))),
  );
}

function downloads(command: Pick<Launch, 'argv'>, name: string): boolean {
  return (
    /^(curl|wget)$/.test(programOf(command)) &&
    argumentsOf(command).some((arg) => arg.endsWith(name))
  );
}

function isBuildOutput({ path }: Trace): boolean {
  // A stage's working folder is often named /build.
  return (BUILD_OUTPUT.exec(path)?.[0] ?? '/build/') !== '/build/' || path.includes('/libs/');
}

/** Returns the origins of the jars that a stage has unpacked, as it does to make layers of one. */
function unpackedFrom({ files }: Trace, image: Image): Trace[] {
  return files.commands
    .filter(
      (command) =>
        /^(jar|unzip)$/.test(programOf(command)) || argumentsOf(command).includes('extract'),
    )
    .flatMap((command) =>
      argumentsOf(command)
        .filter((arg) => ARCHIVE.test(arg))
        .flatMap((arg) => originsOf(command.files, resolvePath(command.folder, arg), image)),
    );
}

function enclosingBuildOf({ files, path }: Trace): Trace[] {
  const folder = foldersUpFrom(path).find((each) =>
    [...BUILD_FILES, 'src/main'].some((name) => files.has(posix.join(each, name))),
  );
  if (folder !== undefined) return [{ files, path: folder }];
  // A few files may be compiled with no build tool, or be run as they are.
  const beside = posix.dirname(path);
  return files.list(beside).some((name) => name.endsWith('.java')) ? [{ files, path: beside }] : [];
}

/** Returns the folder if it has source, or else the module below it that the jar is named after. */
function moduleIn({ files, path }: Trace, jar: string, depth = 0): Project | undefined {
  const names = files.list(path);
  const hasSource =
    files.lookUp(posix.join(path, 'src/main')) === 'folder' ||
    names.some((name) => name.endsWith('.java'));
  if (hasSource)
    return depth === 0 || jar.startsWith(posix.basename(path)) ? { files, path } : undefined;
  if (depth === DEEPEST_MODULE || jar === '') return undefined;
  return names
    .toSorted((a, b) => b.length - a.length)
    .map((name) => moduleIn({ files, path: posix.join(path, name) }, jar, depth + 1))
    .find(Boolean);
}
