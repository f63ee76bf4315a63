import { posix } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import { resolvePath, type Trace } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { afterOptions, optionValues, splitWords } from '../../container/options.ts';
import { textOfProgram } from '../../container/shell/scripts.ts';
import { isKnown, type Word } from '../../container/text.ts';
import { originsOf } from '../origins.ts';
import type { ServerFacts } from '../server.ts';
import { unlessNestedTooDeeply } from '../unseen-source.ts';
import { connectionsIn } from './connections.ts';
import { keepAliveIn } from './keep-alive.ts';
import { readApplication } from './modules.ts';
import { type Host, nextHost } from './next.ts';
import { sourceOfProgram } from './resolve.ts';
import { isRuntime } from './runtime.ts';
import { packagesOf } from './serving.ts';
import { shutdownOf } from './shutdown.ts';

const TAKES_VALUE =
  /^(-[rCP]|--(require|import|(experimental-)?loader|conditions|env-file(-if-exists)?|title|project|tsconfig|max[-_]old[-_]space[-_]size))$/;
const EVALUATES = /^(-[ep]|--eval|--print)$/;

/** Reads what a Node application does when it gets a stop signal, such as "TERM". */
export function readNode(launch: Launch, image: Image, signal: string): ServerFacts | Unseen {
  // A script with a node shebang is its own entry point.
  const { operands, options } = commandLineOf(launch, textOfProgram(launch)?.path);
  const written = operands[0]?.value;
  if (
    written === undefined ||
    !isKnown(written) ||
    options.some(({ value }) => EVALUATES.test(value))
  )
    return new Unseen('set-at-run-time', `what ${programOf(launch)} runs could not be told`);
  return unlessNestedTooDeeply(written, () => {
    const host = nextHost(launch, operands, image, `SIG${signal}`);
    if (host instanceof Unseen) return host;
    return readProgram(launch, { written, options, host }, image, `SIG${signal}`);
  });
}

function commandLineOf({ argv, environment, at }: Launch, script: string | undefined) {
  const inherited = environment.get('NODE_OPTIONS');
  const options = inherited ? splitWords(inherited) : [];
  if (programOf({ argv }) === 'next') return { operands: argv, options };
  if (script !== undefined) return { operands: [{ value: script, at }], options };
  const args = argv.slice(1);
  const operands = afterOptions(args, TAKES_VALUE);
  const own = args.slice(0, args.length - operands.length);
  return { operands, options: [...options, ...own] };
}

/** Returns the source of the file that Node is told to run. */
export function entryOf(launch: Launch, image: Image): Trace | undefined {
  const [written] = commandLineOf(launch, textOfProgram(launch)?.path).operands;
  return written && isKnown(written.value) ? sourceNamed(written.value, launch, image) : undefined;
}

function sourceNamed(
  name: string,
  { files, folder }: Pick<Launch, 'files' | 'folder'>,
  image: Image,
): Trace | undefined {
  const path = resolvePath(folder, name);
  // What is built before `docker build` has its source outside the context. A file that is there
  // under the very name has been left out by .dockerignore, and so is not what runs.
  const inRepository = () =>
    originsOf(files, path, image)
      .filter((trace) => trace.files.isRepository && !trace.files.read(trace.path))
      .map((trace) => sourceOfProgram(trace.files, trace.path))
      .find(Boolean);
  return sourceOfProgram(files, path) ?? (files.has(path) ? undefined : inRepository());
}

interface Program {
  readonly written: string;
  /** Node's own options. */
  readonly options: readonly Word[];
  readonly host: Host | undefined;
}

function readProgram(
  { files, folder, environment, at }: Launch,
  { written, options, host }: Program,
  image: Image,
  signal: string,
): ServerFacts | Unseen {
  const sourceOf = (name: string) => sourceNamed(name, { files, folder }, image);
  const entry = host ? undefined : sourceOf(written);
  const preloaded = optionValues(options, '-r', '--require', '--import');
  const runtimeAt = preloaded.find(({ value }) => isRuntime(value))?.at;
  if (!entry && !runtimeAt && !host)
    return new Unseen('unreadable', `the source of ${written} was not found`);

  const preloads = preloaded
    .map(({ value }) => value.replace(/^file:\/\//, ''))
    .filter((name) => !isRuntime(name));
  const isOwn = (name: string) => /^[./](?!.*node_modules)/.test(name);
  const own = preloads.filter(isOwn);
  const { modules, missing } = readApplication([
    ...(entry ? [entry] : (host?.entries ?? [])),
    ...own.flatMap((name) => sourceOf(name) ?? []),
  ]);
  const notFound = own.filter((name) => !sourceOf(name));
  const application = { modules, missing: [...missing, ...notFound] };
  const packages = preloads
    .filter((name) => !isOwn(name))
    .map((name) => name.replace(/.*node_modules\//, ''));
  // These set variables from files, so a variable that we have not seen may be set.
  const readsEnvFile =
    options.some(({ value }) => value.startsWith('--env-file')) ||
    [...packages, ...packagesOf(modules)].some((name) => /dotenv|^@nestjs\/config$/.test(name));
  const variables = readsEnvFile ? environment.opened() : environment;
  const shutdown = shutdownOf(application, {
    signal,
    environment: variables,
    preloads: packages,
    runtimeAt,
    start: entry?.files.read(entry.path)?.at(0, 0) ?? at,
    host,
  });
  if (shutdown instanceof Unseen) return shutdown;
  const { speaksHttp, at: listensAt } = shutdown.handler;
  const project = entry && { files: entry.files, path: posix.dirname(entry.path) };
  return {
    shutdown,
    pools: [],
    ...connectionsIn(application, variables),
    keepAliveSeconds:
      project && speaksHttp
        ? keepAliveIn(application, project, variables, listensAt)
        : host?.keepAliveSeconds,
    // The source does not say on which port it listens.
    speaksHttpOn: (_port, isOnlyPort) => speaksHttp && isOnlyPort,
  };
}
