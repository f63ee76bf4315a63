import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Vitals } from './vitals.ts';

export type Order = { readonly listenOn: number } | { readonly exitAfterMs: number };
export type Report = { readonly port: number } | { readonly error: string };

/** The thread that answers probes and enforces the deadline. It is started when first needed. */
export class Sentinel {
  #thread: Worker | undefined;

  constructor(
    private readonly vitals: Vitals,
    private readonly onReport: (report: Report) => void,
  ) {}

  send(order: Order): void {
    this.#thread ??= this.#start();
    this.#thread.postMessage(order, []);
  }

  #start(): Worker {
    // Without the application's preloads, which would start its tracing and loaders again.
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
