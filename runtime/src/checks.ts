import { type Log, messageOf } from './log.ts';
import type { Check, Settings } from './options.ts';

/** Runs the readiness checks in the background, so that a probe never waits for one. */
export class Checks {
  readonly #passing = new Map<string, boolean>();
  readonly #started = new Set<string>();

  constructor(private readonly onChange: (failing: number) => void) {}

  /** Starts those that are new. */
  start(settings: Settings, log: Log, stopping: AbortSignal): void {
    for (const [name, check] of Object.entries(settings.checks).filter(
      ([each]) => !this.#started.has(each),
    )) {
      this.#started.add(name);
      const runAgain = async () => {
        const fault = await faultOf(check, settings.checkTimeoutMs);
        if (stopping.aborted) return;
        if (this.#passing.get(name) !== !fault)
          log(
            fault
              ? { level: 'warn', message: 'a readiness check fails', check: name, error: fault }
              : { level: 'info', message: 'a readiness check passes', check: name },
          );
        this.#passing.set(name, !fault);
        this.#report();
        setTimeout(() => stopping.aborted || void runAgain(), settings.checkEveryMs).unref();
      };
      void runAgain();
    }
    this.#report();
  }

  #report(): void {
    this.onChange([...this.#started].filter((name) => !this.#passing.get(name)).length);
  }
}

async function faultOf(check: Check, timeoutMs: number): Promise<string | undefined> {
  const signal = AbortSignal.timeout(timeoutMs);
  const timedOut = new Promise((_, reject) =>
    signal.addEventListener('abort', () => reject(new Error(`no answer in ${timeoutMs} ms`))),
  );
  try {
    return (await Promise.race([timedOut, Promise.resolve(signal).then(check)])) === false
      ? 'it gave false'
      : undefined;
  } catch (error) {
    return messageOf(error) || 'it failed';
  }
}
