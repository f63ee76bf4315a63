import { Unseen } from '../../base/unseen.ts';
import { recipeFor } from '../recipe.ts';
import type { SignalHandler } from '../signal-handler.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import type { Application } from './application.ts';
import { type Callback, exitCallbacksIn, signalCallbacksIn } from './callbacks.ts';
import { nodesIn } from './code.ts';
import {
  argumentsIn,
  CALL,
  CREATION,
  isEndless,
  LOOPS,
  nameOf,
  qualifiedNameOf,
} from './syntax.ts';

/** From this version on, the runtime leaves SIGTERM to the kernel, and raises no ProcessExit for it. */
const LEAVES_SIGTERM_ALONE = 10;
/** Packages that run a program's work, and may register for its signals. */
const MAY_HANDLE_SIGNALS =
  /Hosting|^(System\.CommandLine|ConsoleAppFramework|Cocona|Topshelf|Akka|Mono\.(Posix|Unix))/i;
const SIGNAL_WORDS = ['PosixSignalRegistration', 'ProcessExit', 'Unloading', 'CancelKeyPress'];
const LISTENERS = /^(HttpListener|TcpListener|ServerPort)$/;
const CONSUMES = /^(BasicConsume|Consume|StartProcessing|ReceiveMessages?)(Async)?$/;
const HELP = `cancel it with PosixSignalRegistration and let the work in hand finish, or run the work in the generic host (${recipeFor('net')})`;
const NOT_UNDERSTOOD = new Unseen(
  'not-understood',
  'what its .NET program does on the stop signal could not be told',
);

type Reaction = Pick<SignalHandler, 'isHandled' | 'runtimeExits'> &
  Partial<Pick<SignalHandler, 'ignoresAt' | 'exitsAt'>>;

/** Reads a program that has no host, so that only its own code and the runtime see the signal. */
export function handlerOfConsoleProgram(application: Application): SignalHandler | Unseen {
  const { code, reached } = application;
  const calls = nodesIn(reached, CALL, CREATION);
  const listener = calls.find((call) => LISTENERS.test(nameOf(call)));
  const loops = nodesIn(reached, ...LOOPS);
  const work =
    calls.find((call) => CONSUMES.test(nameOf(call))) ??
    loops.find(isEndless) ??
    loops.find(pauses);
  const main = listener ?? work ?? calls.find(waitsForEver);
  // A program that does not wait in its own code hands over to a library, which we do not read.
  const start = main ?? loops[0];
  if (!start) return NOT_UNDERSTOOD;

  const reaction = reactionOf(application);
  if (reaction instanceof Unseen) return reaction;
  if (!reaction.isHandled) {
    const isHidden =
      code.files.packages.some((name) => MAY_HANDLE_SIGNALS.test(name)) ||
      SIGNAL_WORDS.some((word) => code.hasErrorsNear(word));
    if (code.files.unseen) return code.files.unseen;
    if (!main || isHidden) return NOT_UNDERSTOOD;
  }
  return {
    at: (start.child('condition') ?? start).at,
    listens: listener !== undefined,
    speaksHttp: nameOf(listener) === 'HttpListener',
    takesJobs: work !== undefined || (reaction.isHandled && !listener),
    ignoresAt: undefined,
    exitsAt: undefined,
    ...reaction,
    closesAt: undefined,
    retiresConnections: false,
    hasDeadline: false,
    help: HELP,
  };
}

function reactionOf({ code, signal, version, project }: Application): Reaction | Unseen {
  const callbacks = signalCallbacksIn(code, signal);
  if (callbacks instanceof Unseen) return callbacks;
  const exit = callbacks.find((each) => each.exit)?.exit;
  if (exit) return { isHandled: true, exitsAt: exit.at };
  const cancelling = callbacks.find(({ cancelsSignal }) => cancelsSignal);
  if (cancelling) {
    return callbacks.every(({ effect }) => effect === 'logs')
      ? { isHandled: false, ignoresAt: cancelling.registration.at }
      : { isHandled: true };
  }
  if (callbacks.some(({ effect }) => effect === 'waits')) return { isHandled: true };
  if (version === undefined || signal !== 'TERM') return NOT_UNDERSTOOD;
  if (version >= LEAVES_SIGTERM_ALONE) {
    // A signal that is not cancelled is raised again, which ends any process but PID 1.
    return callbacks.every(({ effect }) => effect === 'logs')
      ? { isHandled: false }
      : NOT_UNDERSTOOD;
  }
  // A program that is compiled ahead of time has another runtime.
  if (/true/i.test(project.properties.get('publishaot') ?? '')) return NOT_UNDERSTOOD;
  const atExit = exitCallbacksIn(code);
  return atExit instanceof Unseen ? atExit : reactionAtExit([...callbacks, ...atExit]);
}

/** The process ends as soon as these callbacks return, whatever its other threads are doing. */
function reactionAtExit(callbacks: readonly Callback[]): Reaction | Unseen {
  const having = (wanted: Callback['effect']) => callbacks.find(({ effect }) => effect === wanted);
  if (having('waits')) return { isHandled: true };
  if (having('unknown')) return NOT_UNDERSTOOD;
  const asking = having('asks');
  return asking
    ? { isHandled: true, exitsAt: asking.registration.at }
    : { isHandled: false, runtimeExits: true };
}

function pauses(loop: SyntaxNode): boolean {
  return loop.type !== 'for_statement' && loop.find([CALL]).some(isPause);
}

function isPause(call: SyntaxNode): boolean {
  return /^(Thread\.Sleep|Task\.Delay)$/.test(qualifiedNameOf(call));
}

function waitsForEver(call: SyntaxNode): boolean {
  const [time] = argumentsIn(call);
  return isPause(call)
    ? /^-1$|Infinite/.test(time?.text ?? '')
    : nameOf(call) === 'WaitOne' && !time;
}
