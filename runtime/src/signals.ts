import { constants } from 'node:os';

const SIGNALS = ['SIGTERM', 'SIGINT'] as const;
export type StopSignal = (typeof SIGNALS)[number];

/** Lets the application's listeners have a signal. Resolves if, without us, that signal would now end the process. */
export type PassOn = (signal: StopSignal) => Promise<void>;

/** Without a listener the signal would end the process, or as PID 1 be ignored. */
const keepListening = () => undefined;

const asStopSignal = (name: unknown) => SIGNALS.find((each) => each === name);

/**
 * Takes the stop signals before any listener gets them, since the application's own usually close the
 * server or exit at once.
 */
export function interceptSignals(onSignal: (signal: StopSignal) => void): PassOn {
  const emitter: NodeJS.EventEmitter = process;
  const emit: (event: string | symbol, ...args: unknown[]) => boolean = emitter.emit.bind(process);
  emitter.emit = (event: string | symbol, ...args: unknown[]) => {
    const signal = asStopSignal(event);
    if (signal) onSignal(signal);
    return signal !== undefined || emit(event, ...args);
  };

  // Node binds `process.emit` when a signal gets its first listener, so each must get its first again.
  for (const signal of SIGNALS) {
    const listeners = process.rawListeners(signal);
    process.removeAllListeners(signal).on(signal, keepListening);
    for (const listener of listeners)
      Reflect.apply(process.on.bind(process), process, [signal, listener]);
  }

  return (signal) =>
    new Promise((resolve) => {
      const deliver = (name: StopSignal) =>
        process.listeners(name).length > 0 ? emit(name, name, constants.signals[name]) : resolve();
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
