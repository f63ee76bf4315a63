import type { Locatable } from '../../base/source-file.ts';
import { unreadable, Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { Environment } from '../../container/environment.ts';
import type { Written } from '../../container/text.ts';
import type { Shutdown } from '../server.ts';
import type { SignalHandler } from '../signal-handler.ts';
import { type Action, actionsOf, callsMethod, delaysStop } from './handler.ts';
import { librariesIn, mayHandleSignals, preloadedLibrary } from './libraries.ts';
import { type Listener, listenersIn, passesSignalName } from './listeners.ts';
import type { Application } from './modules.ts';
import { runtimeIn } from './runtime.ts';
import { listeningIn, packagesOf, retiresConnection, usesHttp } from './serving.ts';

const GRACEFUL_STEPS =
  'answer with `Connection: close`, keep listening for a few seconds, then close the server, and exit at a deadline; `node --import seatrial-runtime/auto` does all of that';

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
}

/** Returns an `Unseen` if no handler was found but one may be in code that we could not follow. */
export function shutdownOf(
  application: Application,
  context: ShutdownContext,
): (Shutdown & { readonly handler: SignalHandler }) | Unseen {
  const { modules, missing } = application;
  const { signal, preloads, start } = context;
  const packages = [...preloads, ...packagesOf(modules)];
  // dotenv packages set variables from files, so a variable that we have not seen may be set.
  const environment = packages.some((name) => name.includes('dotenv'))
    ? context.environment.opened()
    : context.environment;

  const runtime = runtimeIn(modules, context.runtimeAt, environment);
  // Handlers that the runtime holds back do not matter, since no request is left when they run.
  const modulesGettingSignal = runtime?.holdsHandlers ? [] : modules;
  const listeners = modulesGettingSignal.flatMap((module, index) =>
    listenersIn(module, signal, index === 0),
  );
  const handlers = listeners.filter(({ isForSignal }) => isForSignal);
  const actions = handlers.flatMap((each) =>
    actionsOf(each.handler, environment, !each.isConditional),
  );
  const libraries = [
    ...(runtime ? [runtime] : []),
    ...preloads.flatMap((name) => preloadedLibrary(name) ?? []),
    ...librariesIn(modulesGettingSignal, environment),
  ];
  const isHandled = actions.length > 0 || libraries.length > 0;
  const unseen = !isHandled && whyHandlerIsUnseen(application, listeners, packages, signal);
  if (unseen) return unseen;

  const listening = listeningIn(modules);
  const idle = isHandled ? undefined : handlers[0]?.handler;
  const exit = actions.find(({ type, isDirect, timer }) => type === 'exit' && isDirect && !timer);
  const closing = actions.find(({ type }) => type === 'close');
  // A timer that only waits before closing, or that starts once it has closed, limits nothing.
  const limits = actions.filter(
    ({ type, timer, followsClose }) =>
      !followsClose && (type === 'destroy' || (timer !== undefined && timer !== closing?.timer)),
  );
  const onlyNotifies = actions.length > 0 && actions.every(({ type }) => type === 'notify');
  const handler = {
    at: listening ?? start,
    listens: listening !== undefined,
    speaksHttp: listening !== undefined && usesHttp(modules),
    isHandled,
    ignoresAt: idle?.module.at(idle.node),
    exitsAt: exit?.at,
    closesAt: libraries.length === 0 && missing.length === 0 ? closing?.at : undefined,
    retiresConnections: modules.some(({ nodes }) => nodes.some(retiresConnection)),
    hasDeadline: limits.length > 0,
    help: GRACEFUL_STEPS,
  };
  return {
    handler,
    delays:
      !exit &&
      (libraries.some(({ delays }) => delays) ||
        delaysStop(actions) ||
        (onlyNotifies && libraries.length === 0)),
    deadlineSeconds: exit
      ? undefined
      : (deadlineAmong(limits) ?? libraries.find((each) => each.deadlineSeconds)?.deadlineSeconds),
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
