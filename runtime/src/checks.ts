import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { type Log, messageOf } from './log.ts';
import type { Check, Settings } from './options.ts';

/** Runs the readiness checks in the background, so that a probe never waits for one. */
export class Checks {
  readonly #passing = new Map<string, boolean | undefined>();

  constructor(private readonly onResult: () => void) {}

  /** The number of checks that fail or have not yet answered. */
  get failing(): number {
    return [...this.#passing.values()].filter((passes) => !passes).length;
  }

  /** Starts the checks that are not yet running. */
  start(settings: Settings, log: Log, stopping: AbortSignal): void {
    for (const [name, check] of Object.entries(settings.checks)) {
      if (this.#passing.has(name)) continue;
      this.#passing.set(name, undefined);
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
        this.onResult();
        setTimeout(() => stopping.aborted || void runAgain(), settings.checkEveryMs).unref();
      };
      void runAgain();
    }
  }
}

async function faultOf(check: Check, timeoutMs: number): Promise<string | undefined> {
  const outOfTime = new AbortController();
  const timeOut = async () => {
    await sleep(timeoutMs, undefined, { ref: false });
    // After a busy spell, timers run before an answer that came in time has been read.
    await setImmediate();
    throw new Error(`no answer in ${timeoutMs} ms`);
  };
  try {
    const result = await Promise.race([timeOut(), Promise.resolve(outOfTime.signal).then(check)]);
    return result === false ? 'it gave false' : undefined;
  } catch (error) {
    outOfTime.abort();
    return messageOf(error) || 'it failed';
  }
}
