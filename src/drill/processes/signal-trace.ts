import { isInit } from '../../container/launchers/inits.ts';
import type { Pod } from '../rig/pod.ts';
import { signalProcess } from '../runners/child.ts';
import { pause, until, within } from '../waiting.ts';
import { childrenOf, processTreeOf, signalStateOf } from './procfs.ts';
import { programNameOf, serverProcessOf } from './running-server.ts';

/** supervisord, the slowest of the usual launchers, looks at its signals once a second. */
const FORWARDING_SECONDS = 3;
/** A launcher that does not wait for its server has exited this soon after passing the signal on. */
const LEAVING_SECONDS = 0.75;
const HANDLING_SECONDS = 0.3;

/** What becomes of the stop signal in a container. */
export interface SignalTrace {
  readonly fate:
    /** The server has a handler, and the signal reaches it. */
    | 'handled'
    /** The server has no handler once it has had the signal. Node's own default handler is such. */
    | 'handler-gone'
    /** The server has no handler, and the signal does nothing to it. */
    | 'ignored'
    /** The server has no handler, and dies of the signal. */
    | 'fatal'
    /** The first process keeps the signal to itself. */
    | 'not-passed-on'
    /** The first process exits without waiting for the server, which is killed with it. */
    | 'abandoned';
  readonly signal: string;
  /** The names of the server and of the container's first process. */
  readonly server: string;
  readonly first: string;
  /** The names of the processes between those two, from the outside in. */
  readonly between?: readonly string[];
  readonly isServerInit: boolean;
  /** Whether the signal gets as far as the server. A container can end too fast for that to be seen. */
  readonly arrives: boolean | undefined;
}

/**
 * Finds out what the stop signal does in a pod, which is of no further use afterwards. A server
 * behind a launcher is frozen first. Then a signal that reaches it stays pending where /proc shows
 * it, and if the container ends all the same, the server did not end it.
 * @returns `undefined` if the pod's processes cannot be seen.
 */
export async function traceSignal(pod: Pod, abort: AbortSignal): Promise<SignalTrace | undefined> {
  const [main] = pod.containers;
  const running = main?.running;
  const first = await running?.pid();
  if (!main || !running || first === undefined) return undefined;
  const server = await serverProcessOf(first, pod.port);
  const { stopSignal: signal } = running;
  const before = signalStateOf(server, signal);
  if (!before) return undefined;
  const names = { server: programNameOf(server), first: programNameOf(first) };
  const between = processTreeOf(first)
    .filter((pid) => pid !== first && pid !== server && processTreeOf(pid).includes(server))
    .map(programNameOf);
  const trace = { ...names, between, signal, isServerInit: before.isInit };
  const withoutHandler = before.isInit || before.isIgnored ? 'ignored' : 'fatal';
  main.retire();

  if (server === first) {
    if (!before.isHandled) return { ...trace, fate: withoutHandler, arrives: true };
    await running.stop();
    await pause(HANDLING_SECONDS, abort);
    const isGone = signalStateOf(server, signal)?.isHandled === false;
    return { ...trace, fate: isGone ? 'handler-gone' : 'handled', arrives: true };
  }

  // A process in between that dies of the signal cannot pass it on, though an init may signal past it.
  const parent = processTreeOf(first).find((pid) => childrenOf(pid).includes(server)) ?? first;
  const isBlocked = !isInit(names.first) && signalStateOf(parent, signal)?.isHandled === false;
  // An engine's containers may be another user's, whose processes we can see but not signal.
  if (!signalProcess(server, 'SIGSTOP')) return undefined;
  await running.stop();
  let arrives = false;
  const isSettled = () => {
    const state = signalStateOf(server, signal);
    arrives = state?.hasPending === true;
    return arrives || !state;
  };
  await until(isSettled, FORWARDING_SECONDS, abort);
  if (await within(LEAVING_SECONDS, running.exited))
    return { ...trace, fate: 'abandoned', arrives: arrives || (isBlocked ? false : undefined) };
  // The kernel drops a signal that is set to be ignored, so that one is never pending.
  if (before.isIgnored) return { ...trace, fate: 'ignored', arrives };
  if (!arrives) return { ...trace, fate: 'not-passed-on', arrives };
  return { ...trace, fate: before.isHandled ? 'handled' : withoutHandler, arrives };
}
