import { AsyncResource } from 'node:async_hooks';
import type { Exchange } from './exchange.ts';
import type { Settings } from './options.ts';
import { read, VITAL, type Vitals } from './vitals.ts';

const OVERLOADED = { status: 503, headers: { 'Retry-After': '1' }, body: 'overloaded\n' };

/** Lets a number of requests in at once, a number more wait, and refuses the rest. */
export class Limiter {
  readonly #holders = new Set<Exchange>();
  readonly #waiting = new Map<
    Exchange,
    { readonly handle: () => void; readonly timer: NodeJS.Timeout }
  >();

  constructor(private readonly vitals: Vitals) {}

  admit(exchange: Exchange, handle: () => void, settings: Settings): void {
    const { concurrency, queue, queueWaitMs } = settings;
    exchange.onClose(() => this.#release(exchange));
    if (this.#holders.size >= concurrency) this.releaseStreams();
    if (this.#holders.size < concurrency && this.#waiting.size === 0)
      return this.#start(exchange, handle);
    if (this.#waiting.size >= queue) return this.#shed(exchange);
    const timer = setTimeout(() => this.#leaveQueue(exchange) && this.#shed(exchange), queueWaitMs);
    // Or it would run with the AsyncLocalStorage of the request whose slot it gets.
    this.#waiting.set(exchange, { handle: AsyncResource.bind(handle), timer });
    this.vitals[VITAL.queued] = this.#waiting.size;
  }

  /** An event stream is idle for most of its life, and would hold its slot for all of it. */
  releaseStreams(): void {
    for (const holder of this.#holders) if (holder.isEndless) this.#release(holder);
  }

  /** Its response is over, or its client has gone. */
  #release(exchange: Exchange): void {
    this.#leaveQueue(exchange);
    if (!this.#holders.delete(exchange)) return;
    this.vitals[VITAL.inFlight] = this.#holders.size;
    for (const [next, { handle }] of this.#waiting) {
      this.#leaveQueue(next);
      // It may have been on the same connection, and not yet have heard that this is gone.
      if (!next.isOver) return this.#start(next, handle);
    }
  }

  #start(exchange: Exchange, handle: () => void): void {
    this.vitals[VITAL.inFlight] = this.#holders.add(exchange).size;
    handle();
  }

  #leaveQueue(exchange: Exchange): boolean {
    clearTimeout(this.#waiting.get(exchange)?.timer);
    const wasWaiting = this.#waiting.delete(exchange);
    this.vitals[VITAL.queued] = this.#waiting.size;
    return wasWaiting;
  }

  #shed(exchange: Exchange): void {
    this.vitals[VITAL.shed] = read(this.vitals, 'shed') + 1;
    exchange.answer(OVERLOADED);
  }
}
