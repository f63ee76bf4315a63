import { Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Launch } from '../../container/launch.ts';
import { mayHideFlags, optionValues, splitWords } from '../../container/options.ts';
import type { Word } from '../../container/text.ts';
import { PythonValues } from '../python/values.ts';
import { isList, textOf } from '../syntax/constants.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { unreadableFile } from '../unseen-source.ts';

const DEFAULT_FILE = 'gunicorn.conf.py';
const SWITCHES = /^--(preload|reload|reuse-port|capture-output|log-syslog|no-sendfile)$/;

export interface GunicornSettings {
  /** Returns every value in force for a setting, from flags or else from the file. */
  all(name: string, ...flags: string[]): Word[];
  /** Whether the command has an unknown word that may be any flags. */
  readonly mayHideFlags: boolean;
  readonly module: SyntaxNode | undefined;
  readonly values: PythonValues;
}

export async function settingsOf(launch: Launch): Promise<GunicornSettings | Unseen> {
  const extra = launch.environment.get('GUNICORN_CMD_ARGS');
  const args = [...(extra ? splitWords(extra) : []), ...launch.argv];
  const module = await settingsFileOf(args, launch);
  if (module instanceof Unseen) return module;
  const values = new PythonValues(launch.environment);
  return {
    module,
    values,
    mayHideFlags: mayHideFlags(args, SWITCHES),
    all(name, ...flags) {
      const given = optionValues(args, `--${name.replaceAll('_', '-')}`, ...flags);
      const assigned = given.length === 0 && module ? values.variable(module, name) : undefined;
      if (!assigned || assigned.value === null) return given;
      const { value, at } = assigned;
      return (isList(value) ? value : [value]).map((each) => ({ value: textOf(each), at }));
    },
  };
}

/** Returns undefined if gunicorn has no settings file. */
async function settingsFileOf(
  args: readonly Word[],
  { files, folder }: Launch,
): Promise<SyntaxNode | Unseen | undefined> {
  const given = optionValues(args, '-c', '--config').at(-1)?.value;
  const module = /^python:(.*)/.exec(given ?? '')?.[1];
  const name = module
    ? `${module.replaceAll('.', '/')}.py`
    : (given?.replace(/^file:/, '') ?? DEFAULT_FILE);
  const path = resolvePath(folder, name);
  if (given === undefined && !files.has(path)) return undefined;
  const text = files.read(path);
  const tree = text && (await (await import('../syntax/parser.ts')).parserFor('python'))(text);
  return tree && !tree.hasErrors ? tree.root : unreadableFile(name);
}
