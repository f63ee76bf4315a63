import {
  type BuildCommand,
  type Files,
  pathBelow,
  resolvePath,
  type Trace,
} from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import { pathsOfLaunch } from '../../container/shell/paths.ts';
import { textOfProgram } from '../../container/shell/scripts.ts';
import { originsOf } from '../origins.ts';

/** The folders in which the SDK, or a pipeline by custom, leaves a program. */
const OUTPUT_FOLDER = /\/(bin\/(release|debug)|publish(ed)?)\//i;

/** Returns the commands that compiled a project on these files, the latest first. */
export function buildsOn({ commands }: Files): BuildCommand[] {
  return commands
    .filter(
      (command) =>
        programOf(command) === 'dotnet' && /^(publish|build)$/.test(command.argv[1]?.value ?? ''),
    )
    .toReversed();
}

/** Whether a program is one that the SDK made, in a stage or before `docker build`. */
export function isDotnetExecutable(launch: Launch, image: Image): boolean {
  if (!image.stage || textOfProgram(launch)) return false;
  const isDotnetImage = image.environment.get('DOTNET_RUNNING_IN_CONTAINER') !== undefined;
  const isNamedByPath = launch.argv[0]?.value.includes('/') ?? false;
  return pathsOfLaunch(launch)
    .flatMap((path) => originsOf(launch.files, path, image))
    .some((origin) =>
      origin.files.isRepository
        ? isDotnetImage && isNamedByPath
        : buildsOn(origin.files).some((build) => mayHaveWritten(build, origin)),
    );
}

function mayHaveWritten({ argv, folder }: BuildCommand, { path }: Trace): boolean {
  const output = optionValues(argv, '-o', '--output').at(-1)?.value;
  return output === undefined
    ? OUTPUT_FOLDER.test(path)
    : pathBelow(path, resolvePath(folder, output)) !== undefined;
}
