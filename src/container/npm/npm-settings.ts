import { resolvePath } from '../files.ts';
import { lastOf, parseIni } from '../ini.ts';
import { nearestJson } from '../json-file.ts';
import type { Launch } from '../launch.ts';
import { optionValues } from '../options.ts';
import { UNKNOWN, type Word } from '../text.ts';

/** The global npmrc of Node's own images. Distributions keep theirs in /etc or /usr/etc. */
export const GLOBAL_NPMRC = '/usr/local/etc/npmrc';

/** Looks up a setting as npm does: in its flags, then its environment, then each .npmrc. */
export function npmSetting(name: string, launch: Launch): Word | undefined {
  const inFile = (path: string) => {
    const text = launch.files.read(path);
    return text && lastOf(parseIni(text), name);
  };
  return givenSetting(name, launch) ?? npmrcPaths(launch).map(inFile).find(Boolean);
}

function givenSetting(name: string, { argv, environment }: Launch): Word | undefined {
  const dashes = argv.findIndex(({ value }) => value === '--');
  const flags = dashes === -1 ? argv : argv.slice(0, dashes);
  const negated = flags.find(({ value }) => value === `--no-${name}`);
  if (negated) return { value: 'false', at: negated.at };
  const variable = `npm-config-${name}`;
  const [, inherited] =
    environment
      .entries()
      .findLast(
        ([key, { value }]) => value !== '' && key.toLowerCase().replaceAll('_', '-') === variable,
      ) ?? [];
  return optionValues(flags, `--${name}`).at(-1) ?? inherited;
}

function npmrcPaths(launch: Launch): string[] {
  const { files, folder, environment } = launch;
  const project = nearestJson(files, folder, 'package.json')?.folder ?? folder;
  const user = givenSetting('userconfig', launch)?.value;
  const global = givenSetting('globalconfig', launch)?.value;
  return [
    `${project}/.npmrc`,
    user ?? `${environment.read('HOME') ?? UNKNOWN}/.npmrc`,
    ...(global === undefined ? [GLOBAL_NPMRC, '/usr/etc/npmrc', '/etc/npmrc'] : [global]),
  ].map((path) => resolvePath(folder, path));
}
