import type { CallExpression, NewExpression, Node } from 'oxc-parser';
import type { Locatable } from '../../base/source-file.ts';
import type { Environment } from '../../container/environment.ts';
import { numberOf } from './numbers.ts';
import {
  bare,
  childrenOf,
  descendantsOf,
  dottedName,
  isBranch,
  isCall,
  isFunction,
  isLoop,
  stepsOf,
} from './syntax.ts';
import { argumentsOf, calledWith, type Code, definitionOf, nameOf, valueOf } from './values.ts';

/** A point in the course of a handler. */
interface Moment {
  /** How long timers hold it back after the signal. Undefined if we cannot tell. */
  readonly afterSeconds: number | undefined;
  /** The timer that leads to it. */
  readonly timer: Locatable | undefined;
  /** No condition, callback or wait stands between it and its timer, or the signal if it has none. */
  readonly isDirect: boolean;
  /** It only comes once the server has closed. */
  readonly followsClose: boolean;
}

/** Something that a signal handler does. */
export interface Action extends Moment {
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
  readonly at: Locatable;
}

type Call = Code<CallExpression | NewExpression>;

const SLEEPS = /(^|\.)(sleep|delay|wait|setTimeout)(Ms|Async|Promise)?$/i;
const LOGS = /^(console|debug|process\.std(out|err))\b|(^|\.)(log|trace|debug|info|warn|error)$/;
const HARMLESS =
  /^(JSON|Date|Math|String|Number|Promise|Error)\b|^clearTimeout$|\.(unref|then|catch|finally)$/;
const MOST_FUNCTIONS = 500;

/** What a handler does, in order, with the application's own functions written out. Logging is left out. */
export function actionsOf(handler: Code, environment: Environment, isCertain = true): Action[] {
  const course = new Course(environment);
  const signal = { afterSeconds: 0, timer: undefined, isDirect: isCertain, followsClose: false };
  course.run(handler, signal);
  return course.actions;
}

/** Whether whatever stops the server comes only after a second or more, or may. */
export function holdsBack(actions: readonly Action[]): boolean {
  const ofType = (...types: Action['type'][]) => actions.filter(({ type }) => types.includes(type));
  // With no server in sight, the last call out is the likeliest to stop it.
  const decisive = [ofType('close', 'stop'), ofType('other').slice(-1), ofType('exit', 'destroy')];
  const stops = decisive.find(({ length }) => length > 0);
  return stops?.every(({ afterSeconds = Infinity }) => afterSeconds >= 1) ?? false;
}

export function isSleep(node: Node): boolean {
  return isCall(node) && SLEEPS.test(dottedName(node.callee));
}

/** Each method takes the moment before some code, and gives the moment after it. */
class Course {
  readonly actions: Action[] = [];
  readonly #running = new Set<Node>();
  #functionsEntered = 0;

  constructor(private readonly environment: Environment) {}

  /** Runs what an expression names. Without `args`, it is called by code that we do not have. */
  run(callee: Code, moment: Moment, args?: readonly Code[], call = callee): Moment {
    const own = definitionOf(callee);
    const after = own && this.#enter(args ? calledWith(own, args) : own, moment);
    if (after) return after;
    const type = typeOfCall(callee);
    if (type) this.actions.push({ ...moment, type, at: call.module.at(call.node) });
    return moment;
  }

  #enter(code: Code, moment: Moment): Moment | undefined {
    const { node } = code;
    if (!isFunction(node) || !node.body || this.#running.has(node)) return undefined;
    if (++this.#functionsEntered > MOST_FUNCTIONS) return undefined;
    this.#running.add(node);
    const after = this.#visit({ ...code, node: node.body }, moment);
    this.#running.delete(node);
    return after;
  }

  #visit(code: Code, moment: Moment): Moment {
    const { node } = code;
    if (isFunction(node)) return moment;
    if (isBranch(node) || isLoop(node)) return this.#visitUncertain(code, moment);
    switch (node.type) {
      case 'CallExpression':
      case 'NewExpression':
        // Whatever a function waits for, its caller goes on unless it waits too.
        this.#visitCall({ ...code, node }, moment);
        return moment;
      case 'AwaitExpression':
        return { ...this.#visitAwaited({ ...code, node: node.argument }, moment), isDirect: false };
      case 'AssignmentExpression':
      case 'UpdateExpression':
      case 'ThrowStatement':
        this.actions.push({ ...moment, type: 'notify', at: code.module.at(node) });
        return this.#visitChildren(code, moment);
      default:
        return this.#visitChildren(code, moment);
    }
  }

  #visitChildren(code: Code, moment: Moment): Moment {
    return childrenOf(code.node).reduce((now, node) => this.#visit({ ...code, node }, now), moment);
  }

  #visitUncertain(code: Code, moment: Moment): Moment {
    const after = this.#visitChildren(code, { ...moment, isDirect: false });
    return {
      ...moment,
      afterSeconds: after.afterSeconds === moment.afterSeconds ? moment.afterSeconds : undefined,
      isDirect: moment.isDirect && !mayHoldUp(code),
    };
  }

  #visitAwaited(code: Code, moment: Moment): Moment {
    const duration = sleepOf(code);
    if (duration) return this.#later(moment, duration);
    const node = bare(code.node);
    return isCall(node) ? this.#visitCall({ ...code, node }, moment) : this.#visit(code, moment);
  }

  #visitCall(call: Call, moment: Moment): Moment {
    const callee = { ...call, node: call.node.callee };
    const args = argumentsOf(call);
    for (const part of [callee, ...args]) this.#visit(part, moment);

    const [callback, duration] = args;
    const at = call.module.at(call.node);
    if (callback && /^(timers\.)?set(Timeout|Interval)$/.test(nameOf(callee))) {
      this.run(callback, { ...this.#later(moment, duration), timer: at, isDirect: true });
      return moment;
    }
    const after = this.run(callee, moment, args, call);
    // The application's own functions have shown what they do with their callbacks.
    if (isOwnFunction(callee)) return after;
    const followsClose = moment.followsClose || typeOfCall(callee) === 'close';
    for (const each of args.filter(isCallback))
      this.run(each, { ...this.#whenCalledBack(callee, moment), followsClose });
    return after;
  }

  /** `sleep(n).then(…)` is a timer too. */
  #whenCalledBack(callee: Code, moment: Moment): Moment {
    const { node } = callee;
    const duration = node.type === 'MemberExpression' && sleepOf({ ...callee, node: node.object });
    return { ...(duration ? this.#later(moment, duration) : moment), isDirect: false };
  }

  #later(moment: Moment, duration: Code | undefined): Moment {
    const { afterSeconds } = moment;
    const milliseconds = duration ? numberOf(valueOf(duration), this.environment) : 0;
    const isKnown = milliseconds !== undefined && afterSeconds !== undefined;
    return { ...moment, afterSeconds: isKnown ? afterSeconds + milliseconds / 1000 : undefined };
  }
}

/** Whether it calls a method, which a subclass or a later assignment may have replaced. */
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

/** `if (stopping) return; stopping = true;` lets the first signal through. */
function stopsSecondSignal({ node, module }: Code): boolean {
  const block = module.names.parentOf(node);
  if (node.type !== 'IfStatement' || node.alternate || !block) return false;
  const flag = dottedName(node.test);
  const setsFlag = (step: Node) =>
    step.type === 'AssignmentExpression' && step.start > node.end && dottedName(step.left) === flag;
  return flag !== '' && stepsOf(block).some(setsFlag);
}

/** The duration of `sleep(n)` or `new Promise((resolve) => setTimeout(resolve, n))`. */
function sleepOf(code: Code): Code | undefined {
  const node = bare(code.node);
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
  if (/\.(closeAllConnections|forceShutdown)$|(socket|conn\w*|\b[sc])\.destroy$/i.test(name))
    return 'destroy';
  if (name.endsWith('.close') && isMethodOfServer(callee)) return 'close';
  return /(app|fastify|server)\.(close|stop|tryShutdown)$/i.test(name) ? 'stop' : 'other';
}

/** By what made the server, or by its name where that is out of sight. */
function isMethodOfServer(method: Code): boolean {
  const node = bare(method.node);
  if (node.type !== 'MemberExpression') return false;
  const made = definitionOf({ ...method, node: node.object });
  if (!made || !(isCall(made.node) || made.node.type === 'NewExpression'))
    return /(^|\.)(https?)?server$/i.test(dottedName(node.object));
  const maker = nameOf({ ...made, node: made.node.callee });
  return /\.(listen|create(Secure)?Server)$|^(https?\.Server|@hono\/node-server\.serve)$/.test(
    maker,
  );
}
