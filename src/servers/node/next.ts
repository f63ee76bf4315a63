// Next.js brings its own server, so its version decides how it stops. Up to 14.0 it exits on the
// signal, and from 14.1 it closes its server first (server/lib/start-server.ts).
import { posix } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import { resolvePath, type Trace } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import { isKnown, wholeNumber, type Word } from '../../container/text.ts';
import { originsOf } from '../origins.ts';
import { recipeFor } from '../recipe.ts';
import { RESETS_IDLE, type ServerSetting, type ShutdownFault } from '../server.ts';
import { keepAliveSetting, nodeKeepAlive } from './keep-alive.ts';
import type { LibraryUse } from './libraries.ts';
import { dependenciesOf } from './own-packages.ts';
import { sourceOfProgram } from './resolve.ts';
import { isAtLeast } from './versions.ts';

const STANDALONE = /^(.*)\/[^/]+\/standalone\/(?:.*\/)?server(?:\.js)?$/;
const PROGRAM = /(^|\/)node_modules\/(\.bin|next\/dist\/bin)\/next$/;
const PRELOAD = `install seatrial-runtime in the image, and preload it with NODE_OPTIONS="--import seatrial-runtime/auto"; ${recipeFor('node')}`;
const MOST_FOLDERS = 1000;

/** A framework's own server, which runs the application's code. */
export interface Host {
  /** The files that it loads, any of which may add a signal handler. */
  readonly entries: readonly Trace[];
  /** What it does on the signal, unless it leaves that to the application. */
  readonly use: LibraryUse | undefined;
  readonly keepAliveSeconds: ServerSetting | undefined;
}

/** How Next.js is started. `keepAlive` is null where its setting may be in a Secret. */
interface Start {
  readonly folders: readonly Trace[];
  readonly keepAlive: { readonly name: string; readonly word: Word | undefined } | null;
}

/**
 * Returns undefined if the launch is not one of Next.js.
 * @param operands The program that Node runs, and its arguments.
 */
export function nextHost(
  launch: Launch,
  operands: readonly Word[],
  image: Image,
  signal: string,
): Host | Unseen | undefined {
  const [program, ...args] = operands;
  const isCommand = programOf(launch) === 'next' || PROGRAM.test(program?.value ?? '');
  if (isCommand && args[0]?.value !== 'start')
    return new Unseen('not-understood', 'of the commands of next, only start is read');
  const start = isCommand
    ? startByCommand(launch, args.slice(1), image)
    : startOfStandalone(launch, program?.value ?? '', image);
  const project = start.folders.find(({ files, path }) => dependenciesOf(files, path).has('next'));
  if (!project)
    return isCommand ? new Unseen('unreadable', 'the version of Next.js is not known') : undefined;

  const waits = isAtLeast('next', '14.1.0', project);
  if (waits === undefined)
    return new Unseen(
      'unreadable',
      'Next.js may be older or newer than 14.1, and stops differently',
    );
  const manual = launch.environment.get('NEXT_MANUAL_SIG_HANDLE')?.value ?? '';
  // Some older releases add their handler whatever the variable says.
  if (!isKnown(manual) || (manual !== '' && !waits))
    return new Unseen('not-understood', 'what NEXT_MANUAL_SIG_HANDLE does here could not be told');
  const handles = manual === '' && /^SIG(TERM|INT)$/.test(signal);
  return {
    entries:
      start.folders.map((each) => entriesIn(each, !handles)).find(({ length }) => length) ?? [],
    use: handles ? { delays: false, fault: faultOf(waits, launch) } : undefined,
    keepAliveSeconds: keepAliveOf(start, launch),
  };
}

function keepAliveOf({ keepAlive }: Start, { at }: Launch): ServerSetting | undefined {
  if (!keepAlive) return undefined;
  const given = wholeNumber(keepAlive.word);
  // Next.js ignores a value of 0.
  if (!keepAlive.word || given?.value === 0) return nodeKeepAlive(at, keepAlive.name);
  return given && keepAliveSetting(keepAlive.name, given.value, given.at);
}

function startByCommand({ files, folder }: Launch, args: readonly Word[], image: Image): Start {
  const directory = args.find(
    ({ value }, index) => !value.startsWith('-') && !/^-[^=]*$/.test(args[index - 1]?.value ?? ''),
  );
  const name = '--keepAliveTimeout';
  return {
    folders: originsOf(files, resolvePath(folder, directory?.value ?? '.'), image),
    keepAlive: { name, word: optionValues(args, name).at(-1) },
  };
}

/** A server.js that we have is the user's own. The build writes the one in `.next/standalone`. */
function startOfStandalone(launch: Launch, program: string, image: Image): Start {
  const { files, folder, environment } = launch;
  const server = resolvePath(folder, program);
  const folders = (files.read(server) ? [] : files.traces(server)).flatMap((trace) => {
    const project = STANDALONE.exec(trace.path)?.[1];
    return project === undefined ? [] : originsOf(trace.files, project || '/', image);
  });
  const name = 'KEEP_ALIVE_TIMEOUT';
  const word = environment.get(name);
  return { folders, keepAlive: !word && environment.isOpen ? null : { name, word } };
}

function faultOf(waits: boolean, { at }: Launch): ShutdownFault {
  return waits
    ? {
        ...RESETS_IDLE,
        at,
        label: 'Next.js closes kept-alive connections without notice',
        help: PRELOAD,
      }
    : {
        type: 'cuts-work',
        outcome: 'it exits in the middle of its requests',
        at,
        label: 'Next.js before 14.1 exits as soon as the signal arrives',
        help: `upgrade to Next.js 14.1 or later, or ${PRELOAD}`,
      };
}

/** The routes are only worth reading where nothing else may handle the signal. */
function entriesIn({ files, path }: Trace, withRoutes: boolean): Trace[] {
  const inProject = (...names: string[]) =>
    names.flatMap((name) => [posix.join(path, name), posix.join(path, 'src', name)]);
  const atStart = inProject('instrumentation', ...(withRoutes ? ['next.config'] : []));
  const entries = atStart.flatMap((each) => sourceOfProgram(files, each) ?? []);
  const folders = withRoutes ? inProject('pages', 'app') : [];
  for (const folder of folders) {
    for (const each of files.list(folder).map((name) => posix.join(folder, name))) {
      if (/(?<!\.(test|spec|d))\.[jt]sx?$/.test(each)) entries.push({ files, path: each });
      else if (folders.length < MOST_FOLDERS && files.lookUp(each) === 'folder') folders.push(each);
    }
  }
  return entries;
}
