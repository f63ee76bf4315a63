import type { CallExpression, NewExpression, Node } from 'oxc-parser';
import type { Locatable } from '../../base/source-file.ts';
import type { Environment } from '../../container/environment.ts';
import { numberOf } from './constants.ts';
import {
  childrenOf,
  descendantsOf,
  dottedName,
  isBranch,
  isCall,
  isFunction,
  isLoop,
  keyOf,
  stepsOf,
  unwrap,
} from './syntax.ts';
import { argumentsOf, calledWith, type Code, definitionOf, nameOf, valueOf } from './values.ts';

/** When, and how certainly, a point in a signal handler is reached. */
interface Timing {
  /** How long after the signal timers let it run, or undefined if we cannot tell. */
  readonly afterSeconds: number | undefined;
  /** The timer that leads to it. */
  readonly timer: Locatable | undefined;
  /** Whether it follows its timer, or else the signal, with no condition, callback or wait. */
  readonly isDirect: boolean;
  /** Whether it runs only after the server has closed. */
  readonly followsClose: boolean;
}

/** Something that a signal handler does. */
export interface Action extends Timing {
  readonly type:
    | 'exit'
    /** It stops one of Node's own servers listening, and the server waits for its connections. */
    | 'close'
    /** It asks a framework to stop serving, in whatever way that has. */
    | 'stop'
    /** It cuts the connections that are left. */
    | 'destroy'
    /** It calls code that we do not have. */
    | 'other'
    /** It changes a variable or settles a promise, which other code may be watching. */
    | 'notify';
  /** Whether it ends all work that is under way, as an exit does. */
  readonly cutsAll?: boolean;
  readonly at: Locatable;
}

type Call = Code<CallExpression | NewExpression>;

const SLEEPS = /(^|\.)(sleep|delay|wait|setTimeout)(Ms|Async|Promise)?$/i;
const LOGS = /^(console|debug|process\.std(out|err))\b|(^|\.)(log|trace|debug|info|warn|error)$/;
const HARMLESS =
  /^(JSON|Date|Math|String|Number|Promise|Error)\b|^clearTimeout$|\.(unref|then|catch|finally)$/;
const CUTS_ALL = /\.(closeAllConnections|forceShutdown)$/;
const MOST_FUNCTIONS = 500;
const LONGEST_CHAIN = 20;

/** Lists what a handler and the application's functions that it calls do, apart from logging. */
export function actionsOf(handler: Code, environment: Environment, isCertain = true): Action[] {
  const walker = new HandlerWalker(environment);
  const signal = { afterSeconds: 0, timer: undefined, isDirect: isCertain, followsClose: false };
  walker.run(handler, signal);
  return walker.actions;
}

/** Whether the server is, or may be, stopped only after a second or more. */
export function delaysStop(actions: readonly Action[]): boolean {
  return (secondsUntilStop(actions) ?? Infinity) >= 1;
}

/** Returns how long after the signal the server is stopped, or undefined if we cannot tell. */
export function secondsUntilStop(actions: readonly Action[]): number | undefined {
  const ofType = (...types: Action['type'][]) => actions.filter(({ type }) => types.includes(type));
  // If no server is recognised, the last call of outside code is the likeliest to stop it.
  const decisive = [ofType('close', 'stop'), ofType('other').slice(-1), ofType('exit', 'destroy')];
  const stops = decisive.find(({ length }) => length > 0);
  if (!stops) return 0;
  const first = Math.min(...stops.map(({ afterSeconds = Infinity }) => afterSeconds));
  return first < 1 || stops.every(({ afterSeconds }) => afterSeconds) ? first : undefined;
}

export function isSleep(node: Node): boolean {
  return isCall(node) && SLEEPS.test(dottedName(node.callee));
}

/** Collects a handler's actions. Methods take the timing before some code, and return it after. */
class HandlerWalker {
  readonly actions: Action[] = [];
  readonly #running = new Set<Node>();
  #functionsEntered = 0;

  constructor(private readonly environment: Environment) {}

  /** Runs what an expression names. Without `args`, it is called by code that we do not have. */
  run(callee: Code, timing: Timing, args?: readonly Code[], call = callee): Timing {
    const own = definitionOf(callee);
    const after = own && this.#enter(args ? calledWith(own, args) : own, timing);
    if (after) return after;
    const isForced = isForcedClose(callee, args);
    const type = isForced ? 'destroy' : typeOfCall(callee);
    const cutsAll = type === 'exit' || isForced || CUTS_ALL.test(nameOf(callee));
    if (type) this.actions.push({ ...timing, type, cutsAll, at: call.module.at(call.node) });
    return timing;
  }

  #enter(code: Code, timing: Timing): Timing | undefined {
    const { node } = code;
    if (!isFunction(node) || !node.body || this.#running.has(node)) return undefined;
    if (++this.#functionsEntered > MOST_FUNCTIONS) return undefined;
    this.#running.add(node);
    const after = this.#visit({ ...code, node: node.body }, timing);
    this.#running.delete(node);
    return after;
  }

  #visit(code: Code, timing: Timing): Timing {
    const { node } = code;
    if (isFunction(node)) return timing;
    if (isBranch(node) || isLoop(node)) return this.#visitUncertain(code, timing);
    switch (node.type) {
      case 'CallExpression':
      case 'NewExpression':
        // Without `await`, the caller goes on regardless of what the function waits for.
        this.#visitCall({ ...code, node }, timing);
        return timing;
      case 'AwaitExpression': {
        const awaited = { ...code, node: node.argument };
        const isDirect = timing.isDirect && onlyFlushes(awaited);
        return { ...this.#visitAwaited(awaited, timing), isDirect };
      }
      case 'AssignmentExpression':
      case 'UpdateExpression':
      case 'ThrowStatement':
        this.actions.push({ ...timing, type: 'notify', at: code.module.at(node) });
        return this.#visitChildren(code, timing);
      default:
        return this.#visitChildren(code, timing);
    }
  }

  #visitChildren(code: Code, timing: Timing): Timing {
    return childrenOf(code.node).reduce((now, node) => this.#visit({ ...code, node }, now), timing);
  }

  #visitUncertain(code: Code, timing: Timing): Timing {
    const after = this.#visitChildren(code, { ...timing, isDirect: false });
    return {
      ...timing,
      afterSeconds: after.afterSeconds === timing.afterSeconds ? timing.afterSeconds : undefined,
      isDirect: timing.isDirect && !mayHoldUp(code),
    };
  }

  #visitAwaited(code: Code, timing: Timing): Timing {
    const duration = sleepOf(code);
    if (duration) return this.#later(timing, duration);
    const node = unwrap(code.node);
    return isCall(node) ? this.#visitCall({ ...code, node }, timing) : this.#visit(code, timing);
  }

  #visitCall(call: Call, timing: Timing): Timing {
    const callee = { ...call, node: call.node.callee };
    const args = argumentsOf(call);
    for (const part of [callee, ...args]) this.#visit(part, timing);

    const [callback, duration] = args;
    const at = call.module.at(call.node);
    if (callback && /^(timers\.)?set(Timeout|Interval)$/.test(nameOf(callee))) {
      this.run(callback, { ...this.#later(timing, duration), timer: at, isDirect: true });
      return timing;
    }
    const after = this.run(callee, timing, args, call);
    // The application's own functions were walked above, along with the callbacks they call.
    if (isOwnFunction(callee)) return after;
    const followsClose = timing.followsClose || typeOfCall(callee) === 'close';
    const calledBack = { ...this.#whenCalledBack(callee, timing), followsClose };
    const followsFlush = timing.isDirect && continuesFlush(callee, /^(then|finally)$/);
    for (const each of args.filter(isCallback))
      this.run(each, { ...calledBack, isDirect: followsFlush && each === callback });
    return after;
  }

  /** `sleep(n).then(…)` is a timer too. */
  #whenCalledBack(callee: Code, timing: Timing): Timing {
    const { node } = callee;
    const duration = node.type === 'MemberExpression' && sleepOf({ ...callee, node: node.object });
    return { ...(duration ? this.#later(timing, duration) : timing), isDirect: false };
  }

  #later(timing: Timing, duration: Code | undefined): Timing {
    const { afterSeconds } = timing;
    const milliseconds = duration ? numberOf(valueOf(duration), this.environment) : 0;
    const isKnown = milliseconds !== undefined && afterSeconds !== undefined;
    return { ...timing, afterSeconds: isKnown ? afterSeconds + milliseconds / 1000 : undefined };
  }
}

/** Whether a handler calls a method, which a subclass or an assignment may have replaced. */
export function callsMethod(handler: Code): boolean {
  const { node } = definitionOf(handler) ?? handler;
  const callees = descendantsOf(node)
    .filter(isCall)
    .map(({ callee }) => dottedName(callee));
  return callees.some((name) => name.includes('.') && !LOGS.test(name) && !HARMLESS.test(name));
}

export function isOwnFunction(code: Code): boolean {
  const own = definitionOf(code);
  return own !== undefined && isFunction(own.node);
}

function isCallback(argument: Code): boolean {
  return isOwnFunction(argument) || nameOf(argument) === 'process.exit';
}

/** Whether what follows a branch or a loop may come later, or never. */
function mayHoldUp(code: Code): boolean {
  const waitsOrLeaves = stepsOf(code.node).some(
    (node) =>
      /^(AwaitExpression|ReturnStatement|ThrowStatement)$/.test(node.type) ||
      (node.type === 'ForOfStatement' && node.await),
  );
  return waitsOrLeaves && !stopsSecondSignal(code);
}

/** Recognises `if (stopping) return; stopping = true;`, which lets the first signal through. */
function stopsSecondSignal({ node, module }: Code): boolean {
  const block = module.names.parentOf(node);
  if (node.type !== 'IfStatement' || node.alternate || !block) return false;
  const flag = dottedName(node.test);
  const setsFlag = (step: Node) =>
    step.type === 'AssignmentExpression' && step.start > node.end && dottedName(step.left) === flag;
  return flag !== '' && stepsOf(block).some(setsFlag);
}

/** Returns the `n` of `sleep(n)` or `new Promise((resolve) => setTimeout(resolve, n))`. */
function sleepOf(code: Code): Code | undefined {
  const node = unwrap(code.node);
  const isByName =
    isCall(node) &&
    node.arguments.length === 1 &&
    SLEEPS.test(nameOf({ ...code, node: node.callee }));
  if (isByName) return argumentsOf({ ...code, node })[0];
  const promise = definitionOf(code);
  if (promise?.node.type !== 'NewExpression') return undefined;
  const isIncidental = (each: CallExpression) => /\.unref$|^resolve$/.test(dottedName(each.callee));
  const [timer, ...others] = descendantsOf(promise.node)
    .filter(isCall)
    .filter((each) => !isIncidental(each));
  const isOnlyATimer = timer && others.length === 0 && dottedName(timer.callee) === 'setTimeout';
  return isOnlyATimer ? argumentsOf({ ...promise, node: timer })[1] : undefined;
}

function typeOfCall(callee: Code): Action['type'] | undefined {
  const name = nameOf(callee);
  if (name === 'process.exit') return 'exit';
  if (LOGS.test(name) || HARMLESS.test(name)) return undefined;
  if (/^(resolve|reject|done|clearInterval)$/.test(name)) return 'notify';
  if (CUTS_ALL.test(name) || /(socket|conn\w*|\b[sc])\.destroy$/i.test(name)) return 'destroy';
  if (name.endsWith('.close') && isMethodOfServer(callee)) return 'close';
  return /(app|fastify|server)\.(close|stop)$|\.tryShutdown$/i.test(name) ? 'stop' : 'other';
}

/** Recognises a server by the call that made it, or by its name if that call is not found. */
function isMethodOfServer(method: Code): boolean {
  const maker = makerOfReceiver(method);
  return maker === undefined
    ? /(^|\.)(https?)?server\.[^.]*$/i.test(dottedName(method.node))
    : /\.(listen|create(Secure)?Server)$|^(https?\.Server|@hono\/node-server\.serve)$/.test(maker);
}

/** Returns the name of the function or class that made the object of a method. */
function makerOfReceiver(method: Code, length = 0): string | undefined {
  const node = unwrap(method.node);
  const made = node.type === 'MemberExpression' && definitionOf({ ...method, node: node.object });
  if (!made || !(isCall(made.node) || made.node.type === 'NewExpression')) return undefined;
  const maker = { ...made, node: made.node.callee };
  // `on` returns its emitter. A definition that leads back to itself is cut off by its length.
  const isChained = /^(on|once)$/.test(keyOf(maker.node) ?? '') && length < LONGEST_CHAIN;
  return isChained ? makerOfReceiver(maker, length + 1) : nameOf(maker);
}

/** Recognises BullMQ's `worker.close(true)`, which does not wait for the running jobs. */
function isForcedClose(callee: Code, [force]: readonly Code[] = []): boolean {
  const isTrue = force?.node.type === 'Literal' && force.node.value === true;
  return isTrue && keyOf(callee.node) === 'close' && makerOfReceiver(callee) === 'bullmq.Worker';
}

/** Whether a promise waits only for OpenTelemetry to send what it has, and so for no request. */
function onlyFlushes(promise: Code): boolean {
  const node = unwrap(promise.node);
  if (!isCall(node)) return false;
  const callee = { ...promise, node: node.callee };
  if (keyOf(node.callee) === 'shutdown')
    return makerOfReceiver(callee)?.startsWith('@opentelemetry/') === true;
  const onlyLogs = (callback: Node) =>
    isFunction(callback)
      ? descendantsOf(callback).every((each) => !isCall(each) || LOGS.test(dottedName(each.callee)))
      : LOGS.test(dottedName(callback));
  return continuesFlush(callee, /^(then|catch|finally)$/) && node.arguments.every(onlyLogs);
}

function continuesFlush(method: Code, names: RegExp): boolean {
  const { node } = method;
  return (
    node.type === 'MemberExpression' &&
    names.test(keyOf(node) ?? '') &&
    onlyFlushes({ ...method, node: node.object })
  );
}
