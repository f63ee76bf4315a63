import type { Locatable } from '../../base/source-file.ts';
import { unreadable, Unseen } from '../../base/unseen.ts';
import { list } from '../../base/words.ts';
import type { Shutdown } from '../server.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { unknownReactionTo } from '../unseen-source.ts';
import { calledNameOf } from './calls.ts';
import { handlerOf } from './facts.ts';
import { type Listener, listenersIn } from './listeners.ts';
import type { Started } from './servers.ts';
import { nodesIn, type PythonSource } from './source.ts';
import type { Step } from './steps.ts';
import { stepsAfter, stepsAfterReturnOf, stepsOfUnwinding } from './way-out.ts';

/** The names by which frameworks take over the main thread, and often its signals. */
const TAKES_OVER = /^((run|serve|launch|work|start)(_\w+)?|(\w+_)?main|cli|execute\w*_line)$/;
/** Python's own modules, and tools that only observe, install no handler. */
const LEAVES_SIGNALS =
  /^(asyncio|threading|multiprocessing|concurrent|grpc|tornado|uvloop|anyio|trio|typer|click|schedule|opentelemetry|prometheus_client|googlecloudprofiler)\./;
const STARTS_PROGRAM = /^(subprocess\.|os\.(system|exec|spawn))/;
const SUGGESTS_HANDLER = /graceful|shutdown|sigterm|signal_?handl|_signals?\b/i;

/** Reads how a program stops whose libraries leave the signal to it. */
export function shutdownOf(
  source: PythonSource,
  started: readonly Started[],
  signal: string,
  start: Locatable,
): Shutdown | Unseen {
  const server =
    started.find(({ isOnMainThread }) => isOnMainThread) ??
    started.find(({ library }) => library.serves !== 'jobs') ??
    started[0];
  const [at, serves] = [server?.at ?? start, server?.library.serves];
  const listeners = listenersIn(source, signal);
  const sure = listeners.filter(({ isSure }) => isSure);
  const handled = sure.map((listener) => ({ listener, steps: stepsOf(listener, source) }));
  // A later handler replaces an earlier one, so one that does nothing may be only for the start.
  const { listener, steps: own = [] } = handled.findLast((each) => each.steps.length > 0) ?? {};
  const isInterrupted = signal === 'INT' && listeners.length === 0;
  if (!listener) {
    const unseen = whyHandlerIsUnseen(source, server, listeners, signal);
    if (unseen) return unseen;
    if (!isInterrupted) return { handler: handlerOf(at, serves, { ignoresAt: sure[0]?.call.at }) };
  }
  // Python itself turns SIGINT into a KeyboardInterrupt, even as PID 1.
  const node = server?.call ?? source.modules[0]?.root.children[0];
  const raised: Step[] = node ? [{ type: 'exit', node }] : [];
  const steps = withUnwinding(listener ? own : raised, isInterrupted, source);
  const deadlock = server && deadlockAmong(steps, server);
  if (deadlock) return { handler: handlerOf(at, serves, { ignoresAt: deadlock.node.at }) };

  const cut = server && cutAmong(steps, server, source);
  const drain = steps.find(({ type }) => type === 'drain');
  return {
    handler: handlerOf(at, serves, { isHandled: true, exitsAt: cut?.node.at }),
    ...(cut ? {} : delayAmong(steps)),
    deadlineSeconds: drain?.seconds ? { value: drain.seconds, at: drain.node.at } : undefined,
  };
}

function stepsOf({ call, handler }: Listener, source: PythonSource): Step[] {
  return handler ? stepsAfter(handler, source) : [{ type: 'other', node: call }];
}

/** The clean-up runs before an exit takes effect, so its steps go ahead of that. */
function withUnwinding(steps: Step[], isInterrupted: boolean, source: PythonSource): Step[] {
  const index = steps.findIndex(({ type, isDeferred }) => type === 'exit' && !isDeferred);
  const isInterrupt = isInterrupted || steps[index]?.node.text.includes('Interrupt') === true;
  if (index === -1) return steps;
  const cleanUp = stepsOfUnwinding(isInterrupt, source).filter(({ type }) => type !== 'exit');
  return steps.toSpliced(index, 0, ...cleanUp.map((step) => ({ ...step, isDeferred: true })));
}

/** A handler runs on the main thread, so `shutdown()` there waits for the loop that it has interrupted. */
function deadlockAmong(steps: readonly Step[], server: Started): Step | undefined {
  const blocks =
    server.isOnMainThread && server.call && calledNameOf(server.call) === 'serve_forever';
  return steps.find(({ type, isDeferred }) => blocks && type === 'shutdown' && !isDeferred);
}

/** Returns the step that ends the work, if nothing before it can have waited for that. */
function cutAmong(steps: readonly Step[], server: Started, source: PythonSource): Step | undefined {
  const { library, isOnMainThread, call } = server;
  const first = steps.find(({ type }) => type !== 'notify' && type !== 'release');
  if (!first || first.isConditional) return undefined;
  const keepsThreads = nodesIn(source, 'identifier').some(({ text }) => text === 'daemon_threads');
  if (first.type === 'shutdown') {
    const rest = [...steps, ...(call ? stepsAfterReturnOf(call, source) : [])];
    const mayWait = rest.some(({ type }) => type === 'other' || type === 'sleep');
    return library.usesDaemonThreads && !keepsThreads && !mayWait ? first : undefined;
  }
  // What follows a worker's loop comes between two jobs.
  if (library.serves === 'jobs' && first.isDeferred && steps[0]?.type === 'notify')
    return undefined;
  if (first.type === 'cut') return first;
  // Python waits for the threads of an executor before it exits.
  const isHandedOn =
    library.serves === 'jobs' && source.calls.some((each) => calledNameOf(each) === 'submit');
  const isOutlived = library.outlivesExit === true || keepsThreads || isHandedOn || !isOnMainThread;
  return first.type === 'exit' && !isOutlived ? first : undefined;
}

/** Says whether a server goes on accepting requests, which it may if we cannot see what stops it. */
export function delayAmong(steps: readonly Step[]): Pick<Shutdown, 'delays' | 'delaySeconds'> {
  const stop = steps.findIndex(({ type }) => /^(exit|cut|drain|shutdown)$/.test(type));
  const sleep = (stop === -1 ? steps : steps.slice(0, stop)).find(
    ({ type, seconds }) => type === 'sleep' && seconds !== 0,
  );
  return {
    delays:
      sleep !== undefined || (steps.length > 0 && steps.every(({ type }) => type === 'notify')),
    delaySeconds: sleep?.seconds ? { value: sleep.seconds, at: sleep.node.at } : undefined,
  };
}

function whyHandlerIsUnseen(
  source: PythonSource,
  server: Started | undefined,
  listeners: readonly Listener[],
  signal: string,
): Unseen | undefined {
  const { missing, onMainThread, names } = source;
  if (missing.length > 0) return unreadable(list(missing, 2));
  const passesSignal = (call: SyntaxNode) =>
    !/^(kill|killpg|send_signal|getsignal|signal|add_signal_handler)$/.test(calledNameOf(call)) &&
    names.of(call.child('function'))?.type !== 'function' &&
    call
      .child('arguments')
      ?.children.some((each) => names.externalOf(each) === `signal.SIG${signal}`);
  if (listeners.some(({ isSure }) => !isSure) || onMainThread.some(passesSignal))
    return unknownReactionTo(signal);

  const holdsMainThread = server?.isOnMainThread === true;
  const loops = onMainThread.some(
    (call) => call.ancestor('while_statement')?.child('condition')?.type === 'true',
  );
  const suspect = onMainThread.find((call) => {
    const [callee, method] = [names.of(call.child('function')), calledNameOf(call)];
    if (callee && callee.type !== 'external') return false;
    const name = callee?.name ?? '';
    if (SUGGESTS_HANDLER.test(name.replace(/\.(.*\.)?shutdown$/, '')) || name.startsWith('os.exec'))
      return true;
    if (holdsMainThread || LEAVES_SIGNALS.test(name)) return false;
    // What a loop calls comes back, and so does what is started before one.
    if (loops && (method.startsWith('start') || call.ancestor('while_statement'))) return false;
    // The application object of a command-line library is called by any name.
    const callsObject = name.endsWith('()') && call.child('function')?.type === 'identifier';
    return STARTS_PROGRAM.test(name) ? !loops : TAKES_OVER.test(method) || callsObject;
  });
  if (!suspect) return undefined;
  const name = names.calleeOf(suspect).split('.')[0] || `${calledNameOf(suspect)}()`;
  return new Unseen('not-understood', `whether ${name} handles SIG${signal} is not known`);
}
