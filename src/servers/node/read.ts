import { Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { afterOptions, optionValues, splitWords } from '../../container/options.ts';
import { textOfProgram } from '../../container/shell/scripts.ts';
import { isKnown, type Word } from '../../container/text.ts';
import type { ServerFacts } from '../server.ts';
import { readApplication } from './modules.ts';
import { sourceOfProgram } from './resolve.ts';
import { isRuntime } from './runtime.ts';
import { shutdownOf } from './shutdown.ts';

const TAKES_VALUE =
  /^(-[rCP]|--(require|import|(experimental-)?loader|conditions|env-file(-if-exists)?|title|project|tsconfig|max[-_]old[-_]space[-_]size))$/;
const EVALUATES = /^(-[ep]|--eval|--print)$/;

/** Reads what a Node application does when it gets a stop signal, such as "TERM". */
export function readNode(launch: Launch, signal: string): ServerFacts | Unseen {
  // A script with a node shebang is its own entry point.
  const { written, options } = commandLineOf(launch, textOfProgram(launch)?.path);
  if (
    written === undefined ||
    !isKnown(written) ||
    options.some(({ value }) => EVALUATES.test(value))
  )
    return new Unseen('set-at-run-time', `what ${programOf(launch)} runs could not be told`);
  try {
    return readProgram(launch, written, options, `SIG${signal}`);
  } catch (error) {
    if (error instanceof RangeError)
      return new Unseen('not-understood', `the source of ${written} is nested too deeply`);
    throw error;
  }
}

function commandLineOf({ argv, environment }: Launch, script: string | undefined) {
  const inherited = environment.get('NODE_OPTIONS');
  const options = inherited ? splitWords(inherited) : [];
  if (script !== undefined) return { written: script, options };
  const args = argv.slice(1);
  const operands = afterOptions(args, TAKES_VALUE);
  const own = args.slice(0, args.length - operands.length);
  return { written: operands[0]?.value, options: [...options, ...own] };
}

function readProgram(
  { files, folder, environment, at }: Launch,
  written: string,
  options: readonly Word[],
  signal: string,
): ServerFacts | Unseen {
  const sourceOf = (path: string) => sourceOfProgram(files, resolvePath(folder, path));
  const entry = sourceOf(written);
  const preloaded = optionValues(options, '-r', '--require', '--import');
  const runtimeAt = preloaded.find(({ value }) => isRuntime(value))?.at;
  if (!entry && !runtimeAt)
    return new Unseen('unreadable', `the source of ${written} was not found`);

  const preloads = preloaded
    .map(({ value }) => value.replace(/^file:\/\//, ''))
    .filter((name) => !isRuntime(name));
  const isOwn = (name: string) => /^[./](?!.*node_modules)/.test(name);
  const own = preloads.filter(isOwn);
  const { modules, missing } = readApplication([
    ...(entry ? [entry] : []),
    ...own.flatMap((name) => sourceOf(name) ?? []),
  ]);
  const notFound = own.filter((name) => !sourceOf(name));
  const readsEnvFile = options.some(({ value }) => value.startsWith('--env-file'));
  const shutdown = shutdownOf(
    { modules, missing: [...missing, ...notFound] },
    {
      signal,
      environment: readsEnvFile ? environment.opened() : environment,
      preloads: preloads
        .filter((name) => !isOwn(name))
        .map((name) => name.replace(/.*node_modules\//, '')),
      runtimeAt,
      start: entry?.files.read(entry.path)?.at(0, 0) ?? at,
    },
  );
  if (shutdown instanceof Unseen) return shutdown;
  // The source does not say on which port it listens.
  const speaksHttpOn = (_port: number, isOnlyPort: boolean) =>
    shutdown.handler.speaksHttp && isOnlyPort;
  return { shutdown, pools: [], speaksHttpOn };
}
