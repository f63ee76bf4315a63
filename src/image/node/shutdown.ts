import type { Locatable } from '../../source/source-file.ts';
import type { Environment } from '../environment.ts';
import type { Written } from '../text.ts';
import { type Action, actionsOf } from './handler.ts';
import { librariesIn, type LibraryUse } from './libraries.ts';
import type { Application, Module } from './modules.ts';
import { descendantsOf, dottedName, stringOf } from './syntax.ts';
import type { Code } from './values.ts';

/** What a Node application does when it is told to stop. */
export interface NodeShutdown {
  /** The entry point's call of `listen`, or else its first line. */
  readonly at: Locatable;
  readonly listens: boolean;
  readonly speaksHttp: boolean;
  readonly isHandled: boolean;
  /** The `process.exit()` that a handler runs before anything can finish. */
  readonly exitsAt: Locatable | undefined;
  /** A handler's `server.close()`. */
  readonly closesAt: Locatable | undefined;
  /** It tells kept-alive clients to go elsewhere, with `Connection: close` or GOAWAY. */
  readonly retiresConnections: boolean;
  /** It may go on accepting for a while. */
  readonly delays: boolean;
  /** Something ends the shutdown if requests do not, though we may not know when. */
  readonly hasDeadline: boolean;
  readonly deadlineSeconds: Written<number> | undefined;
}

const ADDS_LISTENER =
  /^(globalThis\.|global\.)?process\.(on|once|addListener|prepend(Once)?Listener)$/;
const HTTP_PACKAGE =
  /^(node:)?(https?|http2)$|^(express|fastify|koa|restify|polka|@hapi\/hapi|@hono\/node-server|@nestjs\/platform-\w+)$/;

/** @param signal Without SIG. */
export function shutdownOf(
  { modules }: Application,
  preloaded: readonly LibraryUse[],
  signal: string,
  environment: Environment,
  start: Locatable,
): NodeShutdown {
  const handlers = modules.flatMap((module) => handlersIn(module, `SIG${signal}`));
  const actions = handlers.flatMap((handler) => actionsOf(handler, environment));
  const libraries = [
    ...preloaded,
    ...modules.flatMap((module) => librariesIn(module, environment)),
  ];
  const isMentioned = modules.some((module) => mentions(module, `SIG${signal}`));
  const [listening] = modules.flatMap((module) =>
    module.calls
      .filter(({ callee }) => /\.(listen|bindAsync)$/.test(dottedName(callee)))
      .map((call) => module.at(call)),
  );

  const stops = actions.filter(({ type }) => type !== 'other');
  const closing = actions.find(({ type }) => type === 'close');
  const deadline = actions.findLast((action) => isDeadline(action, closing));
  const seconds = deadline?.afterSeconds;
  return {
    at: listening ?? start,
    listens: listening !== undefined,
    speaksHttp:
      listening !== undefined &&
      modules.some(({ specifiers }) =>
        [...specifiers.keys()].some((name) => HTTP_PACKAGE.test(name)),
      ),
    isHandled: handlers.length > 0 || libraries.length > 0 || isMentioned,
    exitsAt: actions.find(({ type, isImmediate }) => type === 'exit' && isImmediate)?.at,
    closesAt: libraries.length > 0 ? undefined : closing?.at,
    retiresConnections: modules.some(retiresConnections),
    delays:
      libraries.some(({ delays }) => delays) || (handlers.length > 0 && holdsBack(stops, actions)),
    hasDeadline:
      deadline !== undefined ||
      stops.some(({ type }) => type === 'destroy') ||
      actions.some(({ timer }) => timer && timer !== closing?.timer),
    deadlineSeconds:
      deadline?.timer && seconds
        ? { value: seconds, at: deadline.timer }
        : libraries.find((each) => each.deadlineSeconds)?.deadlineSeconds,
  };
}

function handlersIn(module: Module, signal: string): Code[] {
  return module.calls.flatMap(({ callee, arguments: [event, handler] }) => {
    if (!event || !handler || !ADDS_LISTENER.test(dottedName(callee))) return [];
    // A name that is not written here comes from a list of signals, which is then in the same file.
    const name = stringOf(event);
    return (name === undefined ? mentions(module, signal) : name === signal)
      ? { node: handler, module }
      : [];
  });
}

/** Whether the signal is named for any other purpose than to send it. */
function mentions({ nodes, calls }: Module, signal: string): boolean {
  const sent = new Set(
    calls
      .filter(({ callee }) => /(^|\.)(kill|log|info)$/.test(dottedName(callee)))
      .flatMap((call) => call.arguments.flatMap(descendantsOf)),
  );
  return nodes.some(
    (node) =>
      (node.type === 'Identifier' ? node.name : stringOf(node)) === signal && !sent.has(node),
  );
}

/** A timer that ends the process, and not one that only waits before closing. */
function isDeadline({ type, timer }: Action, closing: Action | undefined): boolean {
  return (type === 'exit' || type === 'destroy') && timer !== undefined && timer !== closing?.timer;
}

/** Whether whatever stops the server comes only after a timer. */
function holdsBack(stops: readonly Action[], actions: readonly Action[]): boolean {
  const closes = stops.filter(({ type }) => type === 'close');
  const others = actions.filter(({ type }) => type === 'other');
  const decisive = closes.length > 0 ? closes : others.length > 0 ? others.slice(-1) : stops;
  return (
    decisive.length > 0 &&
    decisive.every(({ afterSeconds }) => afterSeconds === undefined || afterSeconds >= 1)
  );
}

function retiresConnections({ nodes }: Module): boolean {
  return nodes.some((node) => {
    if (node.type === 'AssignmentExpression')
      return /\.(shouldKeepAlive|maxRequestsPerSocket|connection)$/i.test(dottedName(node.left));
    if (node.type === 'Property')
      return (
        /^connection$/i.test(stringOf(node.key) ?? dottedName(node.key)) &&
        stringOf(node.value) === 'close'
      );
    if (node.type !== 'CallExpression') return false;
    const [name, value] = node.arguments.map(stringOf);
    return (
      dottedName(node.callee).endsWith('.goaway') ||
      (name?.toLowerCase() === 'connection' &&
        value !== 'keep-alive' &&
        node.arguments.length === 2)
    );
  });
}
