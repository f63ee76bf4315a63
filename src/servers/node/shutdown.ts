import type { Locatable } from '../../base/source-file.ts';
import { unreadable, Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { Environment } from '../../container/environment.ts';
import type { Written } from '../../container/text.ts';
import type { Shutdown } from '../server.ts';
import type { SignalHandler } from '../signal-handler.ts';
import { type Action, actionsOf, callsMethod, delaysStop, secondsUntilStop } from './handler.ts';
import { helpForWorker } from './jobs.ts';
import { librariesIn, mayHandleSignals, preloadedLibrary } from './libraries.ts';
import { type Listener, listenersIn, passesSignalName } from './listeners.ts';
import type { Application } from './modules.ts';
import { nestHooksIn, waitBeforeClosing } from './nest.ts';
import type { Host } from './next.ts';
import { runtimeIn } from './runtime.ts';
import { listeningIn, packagesOf, retiresConnection, usesHttp } from './serving.ts';

const GRACEFUL_STEPS =
  'answer with `Connection: close`, keep listening for a few seconds, then close the server, and exit at a deadline; `node --import seatrial-runtime/auto` does all of that';

const GRPC_STEPS =
  'call `server.tryShutdown()`, which waits for the calls in flight, and `forceShutdown()` only at a deadline';

export interface ShutdownContext {
  /** The stop signal, such as "SIGTERM". */
  readonly signal: string;
  readonly environment: Environment;
  /** Packages that are loaded with `--import` or `--require`. */
  readonly preloads: readonly string[];
  /** Where seatrial-runtime is preloaded, if it is. */
  readonly runtimeAt: Locatable | undefined;
  /** The entry point's first line. */
  readonly start: Locatable;
  readonly host: Host | undefined;
}

/** Returns an `Unseen` if no handler was found but one may be in code that we could not follow. */
export function shutdownOf(
  application: Application,
  context: ShutdownContext,
): (Shutdown & { readonly handler: SignalHandler }) | Unseen {
  const { modules, missing } = application;
  const { signal, preloads, start, host } = context;
  const packages = [...preloads, ...packagesOf(modules)];
  const { environment } = context;

  const runtime = runtimeIn(modules, context.runtimeAt, environment);
  // Handlers that the runtime holds back do not matter, since no request is left when they run.
  const modulesGettingSignal = runtime?.holdsHandlers ? [] : modules;
  const listeners = modulesGettingSignal.flatMap((module) => listenersIn(module, signal, modules));
  const handlers = listeners.filter(({ isForSignal }) => isForSignal);
  const actions = handlers.flatMap((each) =>
    actionsOf(each.handler, environment, !each.isConditional),
  );
  const libraries = [
    ...(runtime ? [runtime] : []),
    ...preloads.flatMap((name) => preloadedLibrary(name) ?? []),
    ...librariesIn(modulesGettingSignal, environment),
    nestHooksIn(modulesGettingSignal, signal, environment) ?? [],
    (runtime?.holdsHandlers ? undefined : host?.use) ?? [],
  ].flat();
  const isHandled = actions.length > 0 || libraries.length > 0;
  const unseen = !isHandled && whyHandlerIsUnseen(application, listeners, packages, signal);
  if (unseen) return unseen;

  const listening = host ? start : listeningIn(modules);
  const speaksHttp = host !== undefined || (listening !== undefined && usesHttp(modules));
  const workerHelp = helpForWorker(modules);
  const isGrpc = !speaksHttp && packages.includes('@grpc/grpc-js');
  const serverHelp = isGrpc ? GRPC_STEPS : GRACEFUL_STEPS;
  const idle = isHandled ? undefined : handlers[0]?.handler;
  const exit = actions.find(({ cutsAll, isDirect, timer }) => cutsAll && isDirect && !timer);
  const closing = actions.find(({ type }) => type === 'close');
  // A timer that only waits before closing, or that starts once it has closed, limits nothing.
  const limits = actions.filter(
    ({ type, timer, followsClose }) =>
      !followsClose && (type === 'destroy' || (timer !== undefined && timer !== closing?.timer)),
  );
  const onlyNotifies = actions.length > 0 && actions.every(({ type }) => type === 'notify');
  const [library, ...otherLibraries] = libraries;
  const closesAt = library ? listening && library.closesAt : closing?.at;
  const isAllRead = otherLibraries.length === 0 && missing.length === 0;
  const closesNest =
    packages.includes('@nestjs/core') && actions.some(({ type }) => type === 'stop');
  const retiresConnections = modules.some(({ nodes }) => nodes.some(retiresConnection));
  const fault = exit || otherLibraries.length > 0 ? undefined : library?.fault;
  const handler = {
    at: listening ?? start,
    listens: listening !== undefined,
    speaksHttp,
    takesJobs: workerHelp !== undefined,
    isHandled,
    ignoresAt: idle?.module.at(idle.node),
    exitsAt: exit?.at,
    closesAt: isAllRead ? closesAt : undefined,
    retiresConnections,
    hasDeadline: limits.length > 0,
    help: listening ? serverHelp : (workerHelp ?? serverHelp),
  };
  const waits = [
    ...libraries,
    ...(closesNest ? [waitBeforeClosing(modules, environment)] : []),
    { delays: delaysStop(actions), listeningSeconds: secondsUntilStop(actions) },
    { delays: onlyNotifies && libraries.length === 0, listeningSeconds: undefined },
  ].filter(({ delays }) => delays);
  const deadlineSeconds = exit
    ? undefined
    : (deadlineAmong(limits) ?? libraries.find((each) => each.deadlineSeconds)?.deadlineSeconds);
  return {
    handler,
    faults: fault && !(fault.type === 'resets-idle' && retiresConnections) ? [fault] : [],
    delays: !exit && waits.length > 0,
    listeningSeconds: waits.length === 1 ? waits[0]?.listeningSeconds : undefined,
    deadlineSeconds,
    runtimeDeadline:
      !exit && deadlineSeconds === runtime?.deadlineSeconds ? runtime?.deadline : undefined,
  };
}

function whyHandlerIsUnseen(
  { modules, missing }: Application,
  listeners: readonly Listener[],
  packages: readonly string[],
  signal: string,
): Unseen | undefined {
  if (missing.length > 0) return unreadable(list(missing, 2));
  const suspect = packages.find(mayHandleSignals);
  if (suspect)
    return new Unseen('not-understood', `whether ${suspect} handles ${signal} is not known`);
  const isUnclear =
    listeners.length > 0
      ? listeners.some(({ isForSignal, handler }) => !isForSignal || callsMethod(handler))
      : modules.some((module) => passesSignalName(module, signal));
  return isUnclear
    ? new Unseen('not-understood', `what it does on ${signal} could not be told`)
    : undefined;
}

/** Returns the first timer to end the process, or else the first to cut its connections. */
function deadlineAmong(limits: readonly Action[]): Written<number> | undefined {
  const exits = limits.filter(({ type, isDirect }) => type === 'exit' && isDirect);
  const cuts = limits.filter(({ type, timer }) => type === 'destroy' && timer);
  // A timer of unknown length may be the first, so it sorts first and makes the deadline unknown.
  const [first] = (exits.length > 0 ? exits : cuts).toSorted(
    (a, b) => (a.afterSeconds ?? 0) - (b.afterSeconds ?? 0),
  );
  return first?.timer && first.afterSeconds
    ? { value: first.afterSeconds, at: first.timer }
    : undefined;
}
