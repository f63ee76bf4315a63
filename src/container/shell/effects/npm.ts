import type { Files } from '../../files.ts';
import { argumentsOf, type Launch } from '../../launch.ts';
import { GLOBAL_NPMRC } from '../../npm/npm-settings.ts';
import { afterOptions } from '../../options.ts';
import { isKnown, textOfWord, UNKNOWN } from '../../text.ts';
import { writeFile } from './write.ts';

/** Returns the files after `npm config set` or `npm pkg set`. */
export function filesAfterNpm(launch: Launch): Files {
  const args = argumentsOf(launch);
  return changesStartScript(args)
    ? writeFile(launch, 'package.json', undefined, false)
    : setNpmOption(launch, args);
}

/** Most builds only rewrite scripts that have run by the time the container starts. */
function changesStartScript(args: readonly string[]): boolean {
  return /^pkg set .*\bscripts\.(?!(pre|post)?(prepare|install|build|pack|test|lint))/.test(
    args.join(' '),
  );
}

function setNpmOption(launch: Launch, args: readonly string[]): Files {
  const operands = afterOptions(launch.argv.slice(1), /^(-L|--location)$/)
    .map(({ value }) => value)
    .filter((arg) => !/^(-.*|global|project|user)$/.test(arg));
  const settings = /^(?:(?:config|c) )?set (.*)/.exec(operands.join(' '))?.[1];
  if (settings === undefined) return launch.files;
  const value = `\n${settings.replaceAll(/([^\s=]+)[ =](\S+) ?/g, '$1=$2\n')}`;
  return writeFile(launch, npmrcChosenBy(args, launch), textOfWord({ value, at: launch.at }), true);
}

function npmrcChosenBy(args: readonly string[], { environment }: Launch): string {
  const has = (option: RegExp) => args.some((arg) => option.test(arg));
  if (has(/^(--location=)?project$/)) return '.npmrc';
  const home = environment.read('HOME') ?? UNKNOWN;
  // If we do not know the user, assume that the same user runs the container.
  return has(/^(-g|(--|--location=)?global)$/) || !isKnown(home) ? GLOBAL_NPMRC : `${home}/.npmrc`;
}
