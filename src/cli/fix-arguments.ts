import { resolve } from 'node:path';
import { isInside, isPipedValues, nameFrom } from '../base/paths.ts';
import { shellWord } from '../base/shell-word.ts';
import type { Finding } from '../check/result.ts';
import { STDIN_PATH } from '../sources/file-index.ts';
import type { CheckOptions } from '../workspace/options.ts';
import { repositoriesIn } from '../workspace/repositories.ts';

/** Returns, for each finding, the arguments that make `fix` read what this check read. */
export function fixArgumentsFor(options: CheckOptions): (finding: Finding) => string[] {
  const cwd = resolve(options.cwd ?? '.');
  const flags = flagsOf(options);
  let repositories: string[][] | undefined;
  return ({ location }) => {
    repositories ??= repositoriesIn(options);
    // Each of several repositories was checked by itself, with its own settings.
    const own = (repositories.length > 1 ? repositories : []).find((paths) =>
      paths.some((path) => isInside(path, resolve(cwd, location.file))),
    );
    const paths = own?.map((path) => nameFrom(cwd, path)) ?? options.paths ?? [];
    const words = paths
      .filter((path) => path !== STDIN_PATH)
      .map((path) => shellWord(path.startsWith('-') ? `./${path}` : path));
    return [...words, ...flags];
  };
}

function flagsOf(options: CheckOptions): string[] {
  const { config, values = [], set = [], sources = [] } = options;
  const given = (flag: string, value: string | readonly string[] = []) =>
    [value].flat().map((each) => `${flag} ${shellWord(each)}`);
  // No report may quote a value, so a variable stands in. The shell stops if that is not set.
  const withheld = (flag: string, name: string, index: number) =>
    `${flag} "\${${name}_${index + 1}:?}"`;
  return [
    ...given('--kube-version', options.kubeVersion),
    ...given('--target-version', options.targetVersion),
    ...given('--namespace', options.namespace),
    ...given('--nodes', options.nodes),
    ...given('--environment', options.environment),
    ...given('--release-name', options.releaseName),
    ...(config === false ? ['--no-config'] : given('--config', config)),
    ...values.flatMap((file, index) =>
      isPipedValues(file) ? withheld('--values', 'VALUES', index) : given('--values', file),
    ),
    ...set.map((_, index) => withheld('--set', 'SET', index)),
    // A URL may carry a credential, as its user or in its query.
    ...sources.flatMap((source, index) =>
      /\/\/[^/]*@|\?/.test(source)
        ? withheld('--source', 'SOURCE', index)
        : given('--source', source),
    ),
    ...(options.pull ? ['--pull'] : []),
    ...(options.allowRemote ? ['--allow-remote'] : []),
    ...(options.allowPlugins ? ['--allow-plugins'] : []),
  ];
}
