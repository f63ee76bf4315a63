import type { Locatable } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { Launch } from '../../container/launch.ts';
import type { ServerFacts } from '../server.ts';
import { isTrue } from '../syntax/constants.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { unknownReactionTo } from '../unseen-source.ts';
import { uvicornInCode } from '../uvicorn/in-code.ts';
import { argumentOf, spreadsKeywords } from './calls.ts';
import { developmentServer, factsOf, handlerOf } from './facts.ts';
import { listenersIn } from './listeners.ts';
import { AIOHTTP, librariesStartedIn, type Started, UVICORN, WERKZEUG } from './servers.ts';
import { delayAmong, shutdownOf } from './shutdown.ts';
import type { PythonSource } from './source.ts';
import { stepsAfter } from './way-out.ts';

/** Reads a program that starts its server, or does its work, in its own code. */
export function readProgram(
  source: PythonSource,
  launch: Launch,
  signal: string,
  start: Locatable,
): ServerFacts | Unseen {
  const started = librariesStartedIn(source);
  const owner = started.find(({ handlesSignals }) => handlesSignals);
  if (owner?.library === UVICORN && owner.call) return uvicornInCode(owner.call, source, signal);
  if (owner) return leftToLibrary(owner, source, signal);
  const reloader = started.find(
    ({ library, call, isOnMainThread }) =>
      library === WERKZEUG && isOnMainThread && mayReload(call, source, launch),
  );
  if (reloader) return developmentServer(reloader.at, 'Flask');
  const shutdown = shutdownOf(source, started, signal, start);
  return shutdown instanceof Unseen ? shutdown : factsOf(shutdown);
}

function leftToLibrary(
  { library, call, at }: Started,
  source: PythonSource,
  signal: string,
): ServerFacts | Unseen {
  if (signal !== 'TERM' && signal !== 'INT') return unknownReactionTo(signal);
  const own = listenersIn(source, signal).flatMap(({ handler }) =>
    handler ? stepsAfter(handler, source) : [],
  );
  const timeout = library === AIOHTTP ? argumentOf(call, 'shutdown_timeout') : undefined;
  const seconds = source.values.numberOf(timeout);
  return factsOf({
    handler: handlerOf(at, library.serves, { isHandled: true }),
    ...delayAmong(own),
    deadlineSeconds: timeout && seconds ? { value: seconds, at: timeout.at } : undefined,
  });
}

function mayReload(
  call: SyntaxNode | undefined,
  { values }: PythonSource,
  launch: Launch,
): boolean {
  const given = argumentOf(call, 'use_reloader') ?? argumentOf(call, 'debug', 2);
  if (given) return isTrue(values.of(given)) !== false;
  return spreadsKeywords(call) || isFlaskDebugging(launch);
}

export function isFlaskDebugging({ environment }: Launch): boolean {
  return !/^(0|false|no|)$/i.test(environment.get('FLASK_DEBUG')?.value ?? '');
}
