import { remembered, unique } from '../../base/collections.ts';
import { resolvePath } from '../files.ts';
import type { Launch, ProcessContext } from '../launch.ts';
import { UNKNOWN } from '../text.ts';

/** Where a program is found if the image does not set PATH. */
const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

const pathsByDefault = remembered((name) =>
  DEFAULT_PATH.split(':').map((each) => resolvePath(each, name)),
);

/** Returns each path at which a shell looks for a program, in order. */
export function pathsOfProgram(
  name: string,
  { folder, environment }: ProcessContext,
): readonly string[] {
  if (name.includes('/')) return [resolvePath(folder, name)];
  const path = environment.read('PATH') ?? UNKNOWN;
  if (path === UNKNOWN) return pathsByDefault(name);
  const searched = path.replaceAll(UNKNOWN, DEFAULT_PATH);
  return searched.split(':').map((each) => resolvePath(folder, `${each || '.'}/${name}`));
}

/** Returns each path at which the program of a launch may be, in order. */
export function pathsOfLaunch(launch: Launch): string[] {
  return unique(pathsOfProgram(launch.argv[0]?.value ?? '', launch));
}
