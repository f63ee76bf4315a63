const SIGNALS = ['SIGTERM', 'SIGINT'] as const;
export type StopSignal = (typeof SIGNALS)[number];

/** Without a listener the signal would end the process, or as PID 1 be ignored. */
const keepListening = () => undefined;

/**
 * Takes the stop signals before any listener gets them, since the application's own usually close the
 * server or exit at once.
 * @returns A function that lets those listeners have a signal, and says whether there were any.
 */
export function interceptSignals(
  onSignal: (signal: StopSignal) => void,
): (signal: StopSignal) => boolean {
  const emitter: NodeJS.EventEmitter = process;
  const emit: (event: string | symbol, ...args: unknown[]) => boolean = emitter.emit.bind(process);
  const intercepting = (event: string | symbol, ...args: unknown[]) => {
    const signal = SIGNALS.find((each) => each === event);
    if (signal) onSignal(signal);
    return signal !== undefined || emit(event, ...args);
  };
  Object.assign(process, { emit: intercepting });

  // Node binds `process.emit` when a signal gets its first listener, so each must get its first again.
  for (const signal of SIGNALS) {
    const listeners = process.rawListeners(signal);
    process.removeAllListeners(signal).on(signal, keepListening);
    for (const listener of listeners)
      Reflect.apply(process.on.bind(process), process, [signal, listener]);
  }
  return (signal) =>
    process.listeners(signal).some((each) => each !== keepListening) && emit(signal, signal);
}
