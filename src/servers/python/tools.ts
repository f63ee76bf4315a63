// The servers that are started by their own command, and have no reader of their own.
import { unreadable, Unseen } from '../../base/unseen.ts';
import type { Launch } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import { wholeNumber, type Word } from '../../container/text.ts';
import type { ServerFacts } from '../server.ts';
import { unknownReactionTo } from '../unseen-source.ts';
import { hasFlag } from './command.ts';
import { readDjangoCommand } from './django.ts';
import { developmentServer, factsOf, handlerOf } from './facts.ts';
import type { Modules } from './modules.ts';
import { isFlaskDebugging } from './program.ts';
import { type Library, WAITRESS, WERKZEUG } from './servers.ts';
import { shutdownOf } from './shutdown.ts';
import { sourceOf } from './source.ts';

type Tool = (
  args: readonly Word[],
  modules: Modules,
  launch: Launch,
  signal: string,
) => ServerFacts | Unseen;

const flask: Tool = (args, modules, launch, signal) => {
  if (!hasFlag(args, 'run'))
    return new Unseen('not-understood', 'what its flask command does could not be told');
  const isDebugging = hasFlag(args, '--debug') || isFlaskDebugging(launch);
  if (hasFlag(args, '--reload') || (isDebugging && !hasFlag(args, '--no-reload', '--no-debug')))
    return developmentServer(launch.at, 'Flask');
  const given = optionValues(args, '--app', '-A').at(-1) ?? launch.environment.get('FLASK_APP');
  return serving(WERKZEUG, given ? [given.value] : ['wsgi', 'app'], modules, launch, signal);
};

const waitress: Tool = (args, modules, launch, signal) =>
  serving(WAITRESS, [args.at(-1)?.value ?? ''], modules, launch, signal);

const hypercorn: Tool = (args, _modules, { at }, signal) =>
  signal === 'TERM' || signal === 'INT'
    ? factsOf({
        handler: handlerOf(at, 'http', { isHandled: true }),
        deadlineSeconds: wholeNumber(optionValues(args, '--graceful-timeout').at(-1)),
      })
    : unknownReactionTo(signal);

/** Locust stops its simulated users and exits. It serves nobody, so it has no work to lose. */
const locust: Tool = (_args, _modules, { at }, signal) =>
  signal === 'TERM' || signal === 'INT'
    ? factsOf({ handler: handlerOf(at, undefined, { isHandled: true }) })
    : unknownReactionTo(signal);

const fileServer: Tool = (_args, _modules, { at }, signal) =>
  signal === 'INT' ? developmentServer(at, 'Python') : factsOf({ handler: handlerOf(at, 'http') });

/** Keyed by the name of the command, and of the module for `python -m`. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map([
  ['flask', flask],
  ['django', readDjangoCommand],
  ['django-admin', readDjangoCommand],
  ['waitress', waitress],
  ['waitress-serve', waitress],
  ['hypercorn', hypercorn],
  ['locust', locust],
  ['http.server', fileServer],
]);

/** Reads a server with no handler of its own, whose application may install one when it is imported. */
function serving(
  library: Library,
  applications: readonly string[],
  modules: Modules,
  launch: Launch,
  signal: string,
): ServerFacts | Unseen {
  if (!applications.some((name) => modules.ofApplication(name)))
    return unreadable('the source of its application');
  const server = { library, at: launch.at, isOnMainThread: true, handlesSignals: false };
  const shutdown = shutdownOf(sourceOf(modules, launch), [server], signal, launch.at);
  return shutdown instanceof Unseen ? shutdown : factsOf(shutdown);
}
