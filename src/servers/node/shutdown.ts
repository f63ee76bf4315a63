import type { Locatable } from '../../base/source-file.ts';
import { unreadable, Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { Environment } from '../../container/environment.ts';
import type { Written } from '../../container/text.ts';
import type { Shutdown } from '../server.ts';
import type { SignalHandler } from '../signal-handler.ts';
import { type Action, actionsOf, callsMethod, holdsBack } from './handler.ts';
import { librariesIn, mayHandleSignals, preloadedLibrary } from './libraries.ts';
import { handsOn, type Listener, listenersIn } from './listeners.ts';
import type { Application } from './modules.ts';
import { runtimeIn } from './runtime.ts';
import { listeningIn, packagesOf, retiresConnection, usesHttp } from './serving.ts';

const GRACEFUL_STEPS =
  'answer with `Connection: close`, keep listening for a few seconds, then close the server, and exit at a deadline; `node --import seatrial-runtime/auto` does all of that';

export interface Surroundings {
  /** Such as SIGTERM. */
  readonly signal: string;
  readonly environment: Environment;
  /** Packages that are loaded with `--import` or `--require`. */
  readonly preloads: readonly string[];
  /** Where seatrial-runtime is among them. */
  readonly runtimeAt: Locatable | undefined;
  /** The entry point's first line. */
  readonly start: Locatable;
}

/** Returns an `Unseen` if no handler was found and one may lie out of sight. */
export function shutdownOf(
  application: Application,
  surroundings: Surroundings,
): (Shutdown & { readonly handler: SignalHandler }) | Unseen {
  const { modules, missing } = application;
  const { signal, preloads, start } = surroundings;
  const packages = [...preloads, ...packagesOf(modules)];
  // These set variables from files of their own, so one that we have not seen may be set after all.
  const environment = packages.some((name) => name.includes('dotenv'))
    ? surroundings.environment.opened()
    : surroundings.environment;

  const runtime = runtimeIn(modules, surroundings.runtimeAt, environment);
  // Whatever the application's own handlers do, there is no request left by then.
  const heard = runtime?.holdsHandlers ? [] : modules;
  const listeners = heard.flatMap((module, index) => listenersIn(module, signal, index === 0));
  const handlers = listeners.filter(({ isForSignal }) => isForSignal);
  const actions = handlers.flatMap(({ handler, isConditional }) =>
    actionsOf(handler, environment, !isConditional),
  );
  const libraries = [
    ...(runtime ? [runtime] : []),
    ...preloads.flatMap((name) => preloadedLibrary(name) ?? []),
    ...librariesIn(heard, environment),
  ];
  const isHandled = actions.length > 0 || libraries.length > 0;
  const doubt = !isHandled && doubtAbout(application, listeners, packages, signal);
  if (doubt) return doubt;

  const listening = listeningIn(modules);
  const idle = isHandled ? undefined : handlers[0]?.handler;
  const exit = actions.find(({ type, isDirect, timer }) => type === 'exit' && isDirect && !timer);
  const closing = actions.find(({ type }) => type === 'close');
  // A timer that only waits before closing, or that starts once it has closed, limits nothing.
  const limits = actions.filter(
    ({ type, timer, followsClose }) =>
      !followsClose && (type === 'destroy' || (timer !== undefined && timer !== closing?.timer)),
  );
  const onlyTakesNote = actions.length > 0 && actions.every(({ type }) => type === 'notify');
  const signalHandler = {
    at: listening ?? start,
    listens: listening !== undefined,
    speaksHttp: listening !== undefined && usesHttp(modules),
    isHandled,
    ignoresAt: idle?.module.at(idle.node),
    exitsAt: exit?.at,
    closesAt: libraries.length === 0 && missing.length === 0 ? closing?.at : undefined,
    retiresConnections: modules.some(({ nodes }) => nodes.some(retiresConnection)),
    hasDeadline: limits.length > 0,
    remedy: GRACEFUL_STEPS,
  };
  return {
    handler: signalHandler,
    delays:
      !exit &&
      (libraries.some(({ delays }) => delays) ||
        holdsBack(actions) ||
        (onlyTakesNote && libraries.length === 0)),
    deadlineSeconds: exit
      ? undefined
      : (deadlineAmong(limits) ?? libraries.find((each) => each.deadlineSeconds)?.deadlineSeconds),
  };
}

function doubtAbout(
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
      : modules.some((module) => handsOn(module, signal));
  return isUnclear
    ? new Unseen('not-understood', `what it does on ${signal} could not be told`)
    : undefined;
}

/** The first timer to end the process, or failing that, the first to cut its connections. */
function deadlineAmong(limits: readonly Action[]): Written<number> | undefined {
  const exits = limits.filter(({ type, isDirect }) => type === 'exit' && isDirect);
  const cuts = limits.filter(({ type, timer }) => type === 'destroy' && timer);
  // One whose time we cannot tell may be the first, and then the deadline is not known.
  const [first] = (exits.length > 0 ? exits : cuts).toSorted(
    (a, b) => (a.afterSeconds ?? 0) - (b.afterSeconds ?? 0),
  );
  return first?.timer && first.afterSeconds
    ? { value: first.afterSeconds, at: first.timer }
    : undefined;
}
