import type { CallExpression, Node } from 'oxc-parser';
import type { Locatable } from '../../source/source-file.ts';
import type { Environment } from '../environment.ts';
import { childrenOf, descendantsOf, dottedName, isCall, isFunction } from './syntax.ts';
import { type Code, definitionOf, numberOf } from './values.ts';

/** Something that a signal handler does. */
export interface Action {
  readonly type:
    | 'exit'
    /** It stops an HTTP server listening, and the server waits for its connections. */
    | 'close'
    /** It cuts the connections that are left. */
    | 'destroy'
    /** It calls code that we do not have, or waits for something. */
    | 'other';
  readonly at: Locatable;
  /** How long timers hold it back after the signal. Undefined if we cannot tell. */
  readonly afterSeconds: number | undefined;
  /** The timer that runs it. */
  readonly timer: Locatable | undefined;
  /** Nothing stands between the signal and this: no condition, callback or wait. */
  readonly isImmediate: boolean;
}

type Moment = Omit<Action, 'type' | 'at'>;

const SLEEP = /(^|\.)(sleep|delay|wait|pause|setTimeout\w*|timeout)$/i;
const HARMLESS =
  /^(console|log|logger|this\.logger|JSON|Date|Math|process\.(stdout|stderr|off|removeListener))\b|^(clear\w+|debug|resolve|reject|done|String|Number)$|\.(unref|then|catch|finally|info|warn|error|log|debug)$/;
const MOST_CALLS = 200;

/** What a handler does, in order, with the functions of the application that it calls written out. */
export function actionsOf(handler: Code, environment: Environment): Action[] {
  const actions: Action[] = [];
  const entered = new Set<Node>();

  /** @returns The moment after it, which is later if it waits. */
  function enter(code: Code, moment: Moment): Moment | undefined {
    const { node, module } = definitionOf(code);
    if (dottedName(node) === 'process.exit')
      actions.push({ ...moment, type: 'exit', at: code.module.at(code.node) });
    if (!isFunction(node) || entered.has(node) || actions.length > MOST_CALLS) return undefined;
    entered.add(node);
    const after = childrenOf(node).reduce(
      (now, child) => visit({ node: child, module }, now),
      moment,
    );
    entered.delete(node);
    return after;
  }

  function visit(code: Code, moment: Moment): Moment {
    const { node, module } = code;
    const inOrder = (nodes: readonly Node[], from: Moment) =>
      nodes.reduce((now, child) => visit({ node: child, module }, now), from);
    if (isFunction(node)) return moment;
    if (isCall(node) || node.type === 'NewExpression') return visitCall(node, code, moment);
    if (node.type === 'AwaitExpression') {
      const slept = sleepOf({ node: node.argument, module });
      return slept
        ? later(moment, slept)
        : { ...inOrder([node.argument], moment), isImmediate: false };
    }
    if (!/^(If|Switch)Statement$|^(Conditional|Logical)Expression$|^CatchClause$/.test(node.type))
      return inOrder(childrenOf(node), moment);
    const before = actions.length;
    const after = inOrder(childrenOf(node), { ...moment, isImmediate: false });
    // A guard such as `if (stopping) return` leaves what follows it immediate; one that works does not.
    const isGuard = actions.slice(before).every(({ type }) => type === 'exit');
    return {
      ...after,
      isImmediate: moment.isImmediate && isGuard && after.afterSeconds === moment.afterSeconds,
    };
  }

  function visitCall(
    call: Pick<CallExpression, 'callee' | 'arguments'>,
    { node, module }: Code,
    before: Moment,
  ): Moment {
    const name = dottedName(call.callee);
    const at = module.at(node);
    const moment = [call.callee, ...call.arguments].reduce(
      (now, child) => visit({ node: child, module }, now),
      before,
    );
    const [callback, duration] = call.arguments.map((each) => ({ node: each, module }));
    if (name === 'setTimeout' && callback) {
      if (!enter(callback, later(moment, duration, at)))
        actions.push({ ...later(moment, duration, at), type: 'other', at });
      return moment;
    }
    const own = enter({ node: call.callee, module }, moment);
    const type =
      own || name === 'process.exit' ? undefined : typeOfCall(name, { node: call.callee, module });
    if (type) actions.push({ ...moment, type, at });
    for (const argument of call.arguments)
      enter({ node: argument, module }, { ...moment, isImmediate: false });
    return own ? { ...own, isImmediate: own.isImmediate || moment.isImmediate } : moment;
  }

  function later(moment: Moment, duration: Code | undefined, timer?: Locatable): Moment {
    const milliseconds = duration ? numberOf(duration, environment) : 0;
    const isKnown = milliseconds !== undefined && moment.afterSeconds !== undefined;
    return {
      afterSeconds: isKnown ? (moment.afterSeconds ?? 0) + milliseconds / 1000 : undefined,
      timer: timer ?? moment.timer,
      isImmediate: false,
    };
  }

  const start = { afterSeconds: 0, timer: undefined, isImmediate: true };
  if (!enter(handler, start) && actions.length === 0)
    actions.push({ ...start, type: 'other', at: handler.module.at(handler.node) });
  return actions;
}

/** The duration of `sleep(n)` or `new Promise((resolve) => setTimeout(resolve, n))`. */
function sleepOf({ node, module }: Code): Code | undefined {
  if (isCall(node) && SLEEP.test(dottedName(node.callee)) && node.arguments[0])
    return { node: node.arguments[0], module };
  const calls = node.type === 'NewExpression' ? descendantsOf(node).filter(isCall) : [];
  const [timer] = calls;
  const isTimer = timer && calls.length <= 2 && dottedName(timer.callee) === 'setTimeout';
  return isTimer && timer.arguments[1] ? { node: timer.arguments[1], module } : undefined;
}

function typeOfCall(name: string, { node, module }: Code): Action['type'] | undefined {
  if (/\.(closeAllConnections|destroy|forceShutdown)$/.test(name)) return 'destroy';
  if (HARMLESS.test(name) || name === 'Promise') return undefined;
  if (node.type !== 'MemberExpression' || !name.endsWith('.close')) return 'other';
  const made = definitionOf({ node: node.object, module }).node;
  const maker = isCall(made) || made.type === 'NewExpression' ? dottedName(made.callee) : undefined;
  const isServer =
    maker === undefined
      ? /(^|\.)(http)?server\.close$/i.test(name)
      : /(^|\.)(listen|create(Secure)?Server)$|^(https?)?\.Server$/.test(maker);
  return isServer ? 'close' : 'other';
}
