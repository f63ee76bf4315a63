import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from './log.ts';
import type { Vitals } from './vitals.ts';

export type SentinelOrder =
  | { readonly listenOn: number | false }
  | { readonly exitAfterMs: number; readonly isLogged: boolean };
export type SentinelReport = { readonly port: number } | { readonly error: string };

/** The thread that answers probes and enforces the deadline. It is started when first needed. */
export class Sentinel {
  #thread: Worker | undefined;

  constructor(
    private readonly vitals: Vitals,
    private readonly onReport: (report: SentinelReport) => void,
  ) {}

  send(order: SentinelOrder): void {
    try {
      this.#thread ??= this.#start();
      this.#thread.postMessage(order, []);
    } catch (error) {
      // Node's permission model may forbid threads. The shutdown works without one.
      this.onReport({ error: messageOf(error) });
    }
  }

  #start(): Worker {
    // The thread gets none of the application's preloads, which would start its tracing again.
    const thread = new Worker(join(__dirname, 'sentinel-thread.js'), {
      workerData: this.vitals,
      execArgv: [],
      env: {},
    });
    thread
      .on('message', this.onReport)
      .on('error', ({ message }) => this.onReport({ error: message }));
    thread.unref();
    return thread;
  }
}
