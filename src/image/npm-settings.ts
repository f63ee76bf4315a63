import { lastOf, parseIni } from './ini.ts';
import { nearestJson } from './json-file.ts';
import { optionValues } from './options.ts';
import type { Launch } from './shell/state.ts';
import type { Word } from './text.ts';

/** One of npm's settings, from where npm looks: its flags, its environment, then each .npmrc. */
export function npmSetting(
  name: string,
  { argv, environment, files, folder }: Launch,
): Word | undefined {
  const negated = argv.find(({ value }) => value === `--no-${name}`);
  if (negated) return { value: 'false', at: negated.at };
  const variable = `npm_config_${name.replaceAll('-', '_')}`;
  const given =
    optionValues(argv, `--${name}`).at(-1) ??
    environment
      .entries()
      .findLast(
        ([key, { value }]) => value !== '' && key.toLowerCase().replaceAll('-', '_') === variable,
      )?.[1];
  const project = nearestJson(files, folder, 'package.json')?.folder ?? folder;
  const paths = [
    `${project.replace(/\/$/, '')}/.npmrc`,
    `${environment.read('HOME')?.replace(/\/$/, '')}/.npmrc`,
    '/usr/local/etc/npmrc',
  ];
  return (
    given ??
    paths
      .flatMap((path) => files.read(path) ?? [])
      .map((text) => lastOf(parseIni(text), name))
      .find((entry) => entry !== undefined)
  );
}
