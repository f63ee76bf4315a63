import { append } from '../base/collections.ts';

/** Simulated time, in whole seconds. It moves only from one event to the next. */
export class Clock {
  now = 0;
  readonly #events = new Map<number, (() => void)[]>();

  /** Nothing if nothing more will happen. Events are never far ahead, so there are few times to compare. */
  get next(): number | undefined {
    return this.#events.size > 0 ? Math.min(...this.#events.keys()) : undefined;
  }

  after(seconds: number, happen: () => void): void {
    append(this.#events, this.now + Math.max(0, Math.ceil(seconds)), happen);
  }

  /** Moves to the next time at which something happens, and lets it. */
  tick(): void {
    this.now = this.next ?? this.now;
    const due = this.#events.get(this.now) ?? [];
    this.#events.delete(this.now);
    for (const happen of due) happen();
  }
}
