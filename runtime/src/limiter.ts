import { AsyncResource } from 'node:async_hooks';
import type { Exchange } from './exchange.ts';
import type { Settings } from './options.ts';
import { readVital, VITAL, type Vitals } from './vitals.ts';

const OVERLOADED = { status: 503, headers: { 'Retry-After': '1' }, body: 'overloaded\n' };

/** Handles a limited number of requests at once, queues a limited number, and refuses the rest. */
export class Limiter {
  readonly #active = new Set<Exchange>();
  readonly #waiting = new Map<
    Exchange,
    { readonly handle: () => void; readonly timer: NodeJS.Timeout }
  >();

  constructor(private readonly vitals: Vitals) {}

  admit(exchange: Exchange, handle: () => void, settings: Settings): void {
    const { concurrency, queue, queueWaitMs } = settings;
    exchange.onClose(() => this.#release(exchange));
    if (this.#active.size >= concurrency) this.releaseStreams();
    if (this.#active.size < concurrency && this.#waiting.size === 0)
      return this.#start(exchange, handle);
    if (this.#waiting.size >= queue) return this.#shed(exchange);
    const timer = setTimeout(() => this.#leaveQueue(exchange) && this.#shed(exchange), queueWaitMs);
    // Unbound, it would run with the AsyncLocalStorage of the request whose slot it gets.
    this.#waiting.set(exchange, { handle: AsyncResource.bind(handle), timer });
    this.vitals[VITAL.queued] = this.#waiting.size;
  }

  /** Frees the slots of event streams, which are mostly idle and would hold them indefinitely. */
  releaseStreams(): void {
    for (const exchange of this.#active) if (exchange.isEndless) this.#release(exchange);
  }

  /** Frees the slot of an exchange whose response is over, or whose client has gone. */
  #release(exchange: Exchange): void {
    this.#leaveQueue(exchange);
    if (!this.#active.delete(exchange)) return;
    this.vitals[VITAL.inFlight] = this.#active.size;
    for (const [next, { handle }] of this.#waiting) {
      this.#leaveQueue(next);
      // The next one may share the lost connection, and not have had its `close` event yet.
      if (!next.isOver) return this.#start(next, handle);
    }
  }

  #start(exchange: Exchange, handle: () => void): void {
    this.vitals[VITAL.inFlight] = this.#active.add(exchange).size;
    handle();
  }

  #leaveQueue(exchange: Exchange): boolean {
    clearTimeout(this.#waiting.get(exchange)?.timer);
    const wasWaiting = this.#waiting.delete(exchange);
    this.vitals[VITAL.queued] = this.#waiting.size;
    return wasWaiting;
  }

  #shed(exchange: Exchange): void {
    this.vitals[VITAL.shed] = readVital(this.vitals, 'shed') + 1;
    exchange.answer(OVERLOADED);
  }
}
