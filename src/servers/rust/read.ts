import { unreadable, Unseen } from '../../base/unseen.ts';
import type { Image } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import type { ServerFacts, ServerSetting } from '../server.ts';
import type { SignalHandler } from '../signal-handler.ts';
import { parserFor } from '../syntax/parser.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { unknownReactionTo } from '../unseen-source.ts';
import { binaryOf } from './binary.ts';
import { type Crate, crateOf } from './crate.ts';

/** Each way of asking for SIGTERM that we know of has one of these names in it. */
const NAMES_SIGTERM =
  /^(SIGTERM|TERM_SIGNALS|terminate|Term|from_raw|sigaction|ctrlc|signal_hook)$/;
/** These crates run a program for it, or are there to take signals. Local ones are not read. */
const MAY_TAKE_SIGNALS =
  /^(\[.*\.)?[\w-]*(actix|ntex|rocket|loco|pingora|kube|ctrlc|signal|graceful|shutdown)|^\s*path\s*=|[{,]\s*(path|git)\s*=/m;
/** These servers leave signals to the program. */
const STARTS_SERVER =
  /^(axum(_server)?::(serve|bind|Server)|warp::serve|(\w+::)*(Server::(builder|bind)|TcpListener::bind))/;
const DRAINS_AFTER = /\.(with_graceful_shutdown|serve_with_(incoming_)?shutdown)$/;
const ACTIX_DEADLINE_SECONDS = 30;
const ACTIX_IDLE_SECONDS = 5;

const HELP = {
  server:
    'wait for `tokio::signal::unix::signal(SignalKind::terminate())`, keep serving for a few seconds, and then let the server drain, as `with_graceful_shutdown` does',
  worker:
    'set a flag from `signal_hook` or `tokio::signal::unix`, and leave the loop once the job is done',
};

/** Reads what a Rust program does on SIGTERM. Only a few plain shapes are understood. */
export async function readRust(
  launch: Launch,
  image: Image,
  signal: string,
): Promise<ServerFacts | Unseen> {
  const binary = binaryOf(launch, image);
  const crate = binary ? crateOf(binary, await parserFor('rust')) : unreadable(programOf(launch));
  if (crate instanceof Unseen) return crate;
  const facts = signal === 'TERM' ? factsOf(crate) : undefined;
  return facts ?? unknownReactionTo(signal);
}

function factsOf({ roots, dependencies, usesMembers }: Crate): ServerFacts | undefined {
  const isShipped = (node: SyntaxNode) =>
    node.type !== 'mod_item' || !/^tests?$/.test(nameOf(node));
  const all = (...types: string[]) => roots.flatMap((root) => root.find(types, isShipped));
  const calls = all('call_expression');
  const main = roots[0]?.children.find((each) => nameOf(each) === 'main');
  if (!main) return undefined;
  const asks = all('identifier').filter(({ text }) => NAMES_SIGTERM.test(text));
  const actix =
    /actix-web/.test(dependencies) &&
    calls.find((call) => /^(\w+::)?HttpServer::new$/.test(calleeOf(call)));
  if (actix) return asks.length === 0 ? actixFacts(actix, calls) : undefined;

  const server = calls.find((call) => STARTS_SERVER.test(calleeOf(call)));
  const speaksHttp =
    server !== undefined && /^(axum|warp)\b/m.test(dependencies) && !/^tonic\b/m.test(dependencies);
  const handler = handlerAt(server ?? main.child('name') ?? main, server !== undefined, speaksHttp);
  if (asks.length > 0) return drainFacts(handler, calls, all('function_item'), asks);
  const loop = main
    .find(['loop_expression'])
    .find((each) => each.find(['break_expression', 'return_expression']).length === 0);
  if (usesMembers || MAY_TAKE_SIGNALS.test(dependencies) || !(server ?? loop)) return undefined;
  return { shutdown: { handler: { ...handler, takesJobs: !server } }, pools: [] };
}

function handlerAt({ at }: SyntaxNode, listens: boolean, speaksHttp: boolean): SignalHandler {
  return {
    at,
    listens,
    speaksHttp,
    isHandled: false,
    ignoresAt: undefined,
    exitsAt: undefined,
    closesAt: undefined,
    retiresConnections: false,
    hasDeadline: false,
    help: listens ? HELP.server : HELP.worker,
  };
}

/** actix-web drains on SIGTERM by itself, unless it is told to leave signals alone. */
function actixFacts(server: SyntaxNode, calls: readonly SyntaxNode[]): ServerFacts | undefined {
  const option = (name: string) => calls.find((call) => calleeOf(call).endsWith(`.${name}`));
  if (option('disable_signals') ?? option('shutdown_signal')) return undefined;
  // The program may end before the server has, if that is only one of its tasks.
  if (/\b(spawn\(|select!)/.test(server.ancestor('function_item')?.text ?? '')) return undefined;
  const timeout = option('shutdown_timeout')?.child('arguments');
  const seconds = timeout ? Number(timeout.children[0]?.text) : ACTIX_DEADLINE_SECONDS;
  const { at } = server.child('function') ?? server;
  const keepAliveSeconds: ServerSetting = {
    name: 'keep_alive',
    value: ACTIX_IDLE_SECONDS,
    at,
    isDefault: true,
  };
  return {
    shutdown: {
      handler: {
        ...handlerAt(server, true, true),
        at,
        isHandled: true,
        exitsAt: seconds === 0 ? timeout?.at : undefined,
        closesAt: at,
        hasDeadline: true,
        help: 'keep serving for a few seconds with `Connection: close`, and only then stop the server, through `disable_signals` and its `handle`',
      },
      deadlineSeconds: seconds ? { value: seconds, at: timeout?.at ?? at } : undefined,
      isDeadlineDefault: !timeout,
    },
    pools: [],
    keepAliveSeconds: option('keep_alive') ? undefined : keepAliveSeconds,
  };
}

/** Understands a server that is awaited, and drains once a future that waits for SIGTERM is done. */
function drainFacts(
  handler: SignalHandler,
  calls: readonly SyntaxNode[],
  functions: readonly SyntaxNode[],
  asks: readonly SyntaxNode[],
): ServerFacts | undefined {
  const drain = calls.find((call) => DRAINS_AFTER.test(calleeOf(call)));
  const future = drain?.child('arguments')?.children.at(-1);
  if (!drain || !future || drain.parent?.type !== 'await_expression') return undefined;
  if (drain.ancestor('async_block', 'closure_expression')) return undefined;
  const called = calleeOf(future).replace(/.*::/, '');
  const waiter = functions.find((each) => called !== '' && nameOf(each) === called) ?? future;
  const isInWaiter = (node: SyntaxNode) =>
    node.ancestor('source_file') === waiter.ancestor('source_file') && waiter.contains(node);
  const names = waiter.find(['identifier', 'field_identifier']).map(({ text }) => text);
  if (!asks.some(isInWaiter) || names.includes('exit')) return undefined;
  const closesAt = (drain.child('function')?.child('field') ?? drain).at;
  return {
    shutdown: {
      handler: { ...handler, isHandled: true, closesAt },
      delays: names.includes('sleep'),
    },
    pools: [],
  };
}

/** Of a method, only the name is given, with a dot in front. */
function calleeOf(call: SyntaxNode): string {
  const callee = call.child('function');
  return callee?.type === 'field_expression'
    ? `.${callee.child('field')?.text}`
    : (callee?.text ?? '');
}

function nameOf(item: SyntaxNode): string {
  return item.child('name')?.text ?? '';
}
