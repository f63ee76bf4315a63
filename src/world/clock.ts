import { append } from '../base/collections.ts';

/** Simulated time, in whole seconds. It moves only from one event to the next. */
export class Clock {
  now = 0;
  readonly #events = new Map<number, (() => void)[]>();

  /** The time of the next event, if any. Events are never far ahead, so a scan is cheap. */
  get next(): number | undefined {
    return this.#events.size > 0 ? Math.min(...this.#events.keys()) : undefined;
  }

  after(seconds: number, happen: () => void): void {
    append(this.#events, this.now + Math.max(0, Math.ceil(seconds)), happen);
  }

  /** Advances to the time of the next event, and runs every event that is due then. */
  tick(): void {
    this.now = this.next ?? this.now;
    const due = this.#events.get(this.now) ?? [];
    this.#events.delete(this.now);
    for (const happen of due) happen();
  }
}
