import type { Trace } from '../../container/files.ts';
import type { Launch } from '../../container/launch.ts';
import { pathsOfLaunch } from '../../container/shell/paths.ts';

const INSTALLED_SCRIPT = /\/build\/install\/[^/]+\/bin\/[^/]+$/;

/** Returns where Gradle's `installDist` wrote the program, if it is such a script. These exec java. */
export function startScriptOf(launch: Launch): Trace | undefined {
  return pathsOfLaunch(launch)
    .flatMap((path) => launch.files.traces(path))
    .findLast(({ path }) => INSTALLED_SCRIPT.test(path));
}
