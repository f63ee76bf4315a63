import { constants } from 'node:os';

const SIGNALS = ['SIGTERM', 'SIGINT'] as const;
export type StopSignal = (typeof SIGNALS)[number];

/**
 * Delivers a signal to the application's listeners. Resolves if, without this package, the signal
 * would now end the process.
 */
export type PassOn = (signal: StopSignal) => Promise<void>;

/** Whether the application has a listener of its own for a signal. */
export function isHandled(signal: StopSignal): boolean {
  return process.listeners(signal).some((each) => each !== keepListening);
}

/** A wrapper keeps the original in `listener`, as with `once`, so `off` and `listeners` find it. */
type Listener = ((...args: unknown[]) => void) & { readonly listener?: unknown };

/** Without a listener the signal would end the process, or as PID 1 be ignored. */
const keepListening = () => undefined;

const isListener = (each: unknown): each is Listener => typeof each === 'function';
const asStopSignal = (name: unknown) => SIGNALS.find((each) => each === name);

/**
 * Holds the stop signals back from every listener, since the application's own usually close the
 * server or exit at once.
 * @param onSignal Called once for each listener.
 */
export function interceptSignals(onSignal: (signal: StopSignal) => void): PassOn {
  const emitter: NodeJS.EventEmitter = process;
  let isPassingOn = false;

  function hold(signal: StopSignal, listener: Listener): Listener {
    const held = (...args: unknown[]) => {
      if (!isPassingOn) return onSignal(signal);
      if (listener.listener) emitter.off(signal, held);
      listener.apply(process, args);
    };
    return Object.assign(held, { listener: listener.listener ?? listener });
  }

  for (const method of ['on', 'addListener', 'prependListener'] as const) {
    const add = emitter[method].bind(emitter);
    emitter[method] = (event, listener: Listener) => {
      const signal = asStopSignal(event);
      return add(event, signal ? hold(signal, listener) : listener);
    };
  }
  for (const signal of SIGNALS) {
    const earlier = process.rawListeners(signal).filter(isListener);
    // Ours is added first: with no listener left, Node drops a signal that is still pending.
    emitter.on(signal, keepListening);
    for (const listener of earlier) emitter.off(signal, listener);
    for (const listener of earlier) emitter.on(signal, listener);
  }

  return (signal) =>
    new Promise((resolve) => {
      function deliver(name: StopSignal): void {
        if (process.listeners(name).length === 0) return resolve();
        isPassingOn = true;
        try {
          emitter.emit(name, name, constants.signals[name]);
        } finally {
          isPassingOn = false;
        }
      }
      hideOurListener(emitter);
      onRaise((raised) => setImmediate(deliver, raised));
      deliver(signal);
    });
}

/** signal-exit, which many packages bring along, acts only if it finds no listener but its own. */
function hideOurListener(emitter: NodeJS.EventEmitter): void {
  const listeners = emitter.listeners.bind(emitter);
  emitter.listeners = (event) => listeners(event).filter((each) => each !== keepListening);
}

/** Many handlers end by removing themselves and raising the signal again, which is not a second SIGTERM. */
function onRaise(listener: (signal: StopSignal) => void): void {
  const kill = process.kill.bind(process);
  process.kill = (pid, name = 'SIGTERM') => {
    const signal = pid === process.pid && asStopSignal(name);
    if (!signal) return kill(pid, name);
    listener(signal);
    return true;
  };
}
