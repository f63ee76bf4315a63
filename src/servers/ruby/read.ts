import { unreadable, Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Image } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import { textOfProgram } from '../../container/shell/scripts.ts';
import type { Word } from '../../container/text.ts';
import { readPuma } from '../puma/read.ts';
import type { ServerFacts } from '../server.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { argumentsIn, callsOf, methodOf, receiverOf } from './calls.ts';
import { commandOf, RUBY } from './commands.ts';
import { gemsOf } from './gems.ts';
import { sourcesFrom } from './sources.ts';
import { trapsIn } from './traps.ts';
import { RubyValues } from './values.ts';

/** Servers, job runners and frameworks. They run the process their own way, which we do not read. */
const RUNS_THE_PROCESS =
  /^(rails|railties|rake|rack(up)?$|rack\/(handler|server)|puma|unicorn|thin|falcon|async|iodine|goliath|hanami|sidekiq\/cli|resque|delayed|good_job|solid_queue|que$|sneakers|kicks|hutch|shoryuken|karafka|racecar|phobos|gruf|clockwork|daemons|serverengine|fluent)/;

export async function readRuby(
  launch: Launch,
  image: Image,
  stopSignal: string,
): Promise<ServerFacts | Unseen> {
  const entry = entryOf(launch);
  if (entry === undefined) return new Unseen('not-understood', 'ruby is given no script');
  const values = new RubyValues(launch.environment);
  const sources = await sourcesFrom(entry, launch, values);
  const { roots, unseen } = sources;
  const [main] = roots;
  if (!main) return unseen ?? unreadable(entry);
  const calls = (methods: RegExp) => roots.flatMap((root) => callsOf(root, methods));
  const libraries = [
    ...sources.libraries,
    ...(sources.requiresAllGems ? (await gemsOf(launch)).keys() : []),
  ];
  if (startsSinatra(roots, libraries, values)) {
    const flag = (name: string) => optionValues(commandOf(launch).argv, name).at(-1);
    const setting = (name: string) => sinatraSetting(roots, name, values);
    return readPuma(launch, image, stopSignal, {
      server: setting('server') ?? flag('-s'),
      port: setting('port') ?? flag('-p'),
      defaultPort: '4567',
    });
  }

  const traps = trapsIn(roots, stopSignal, values);
  if (!traps) return new Unseen('set-at-run-time', 'the signals that it traps could not be told');
  const runsGrpc = calls(/^run_till_terminated_or_interrupted$/).length > 0;
  // WEBrick waits for its threads even when an exception ends its loop.
  const webrick = calls(/^new$/).find((call) => receiverOf(call) === 'WEBrick::HTTPServer');
  const isHandled = traps.isHandled || runsGrpc || (webrick !== undefined && !traps.ignoresAt);
  if (!isHandled) {
    const library = libraries.find((name) => RUNS_THE_PROCESS.test(name));
    if (library) return new Unseen('not-understood', `${library} may handle the stop signal`);
    if (unseen) return unseen;
    if (calls(/^exec$/).some((call) => /^(Kernel|Process|)$/.test(receiverOf(call))))
      return new Unseen('not-understood', 'the program that its script starts is not followed');
  }
  const listener =
    webrick ??
    calls(/^(new|open)$/).find((call) => /^(TCPServer|GRPC::RpcServer)$/.test(receiverOf(call)));
  return {
    shutdown: {
      handler: {
        ...traps,
        at: (listener ?? main.children[0] ?? main).at,
        isHandled,
        exitsAt: webrick ? undefined : traps.exitsAt,
        listens: listener !== undefined,
        speaksHttp: webrick !== undefined,
        takesJobs: !listener && roots.some(runsInLoop),
        runtimeExits: true,
        closesAt: undefined,
        retiresConnections: false,
        hasDeadline: false,
        help: `set a flag in Signal.trap("${stopSignal}"), take no more work once it is set, and exit when the work in hand is done`,
      },
    },
    pools: [],
  };
}

function entryOf(launch: Launch): string | undefined {
  if (!RUBY.test(programOf(launch))) return textOfProgram(launch)?.path;
  const { argv } = commandOf(launch);
  const options = launch.argv.slice(0, launch.argv.length - argv.length);
  if (!argv[0] || options.some(({ value }) => /^-[eS]/.test(value))) return undefined;
  return resolvePath(optionValues(options, '-C').at(-1)?.value ?? launch.folder, argv[0].value);
}

/** A classic application starts when its file ends, and a modular one by `run!`. */
function startsSinatra(
  roots: readonly SyntaxNode[],
  libraries: readonly string[],
  values: RubyValues,
): boolean {
  if (!libraries.some((name) => name.startsWith('sinatra'))) return false;
  const isClassic = roots[0]?.children.some(
    (statement) =>
      /^(get|post|put|patch|delete)$/.test(methodOf(statement)) ||
      (methodOf(statement) === 'require' && values.of(argumentsIn(statement)[0]) === 'sinatra'),
  );
  return isClassic === true || roots.some((root) => callsOf(root, /^(run|start)!$/).length > 0);
}

function sinatraSetting(
  roots: readonly SyntaxNode[],
  name: string,
  values: RubyValues,
): Word | undefined {
  const value = roots
    .flatMap((root) => callsOf(root, /^set$/))
    .map(argumentsIn)
    .findLast(([key]) => values.of(key) === name)?.[1];
  return value && values.wordOf(value);
}

function runsInLoop(root: SyntaxNode): boolean {
  return (
    callsOf(root, /^(loop|subscribe|each_message|each_batch)$/).length > 0 ||
    root.find(['while']).some((loop) => loop.child('condition')?.type === 'true')
  );
}
