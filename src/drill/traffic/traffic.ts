import type { Log, Reply } from '../log.ts';
import { pause } from '../waiting.ts';
import { type Attempt, Client, type Network, type RequestSpec } from './client.ts';

export const LONGEST_PAUSE_SECONDS = 1;
/** A client that was refused does not come straight back. */
const AFTER_REFUSAL_SECONDS = 0.25;

export interface Destination<Target> extends Network<Target> {
  classify(attempt: Attempt<Target>): Reply;
}

export interface Pace {
  /** The most requests a second, for all clients together. */
  readonly rate: number;
  /** Whether pauses vary like people's, up to a second. Otherwise only the rate limits clients. */
  readonly isUneven: boolean;
}

/** A group of clients, of which every second one keeps its connection alive. */
export class Traffic<Target> {
  readonly #running: { stop: AbortController; done: Promise<void> }[] = [];
  /** Every open client, including those that are finishing their last request. */
  readonly #clients = new Set<Client<Target>>();

  constructor(
    private readonly spec: RequestSpec,
    private readonly destination: Destination<Target>,
    private readonly pace: Pace,
    private readonly log: Log,
  ) {}

  /** Sends one request without logging it. */
  async tryOnce(): Promise<Reply> {
    const client = new Client(this.spec, this.destination, false);
    this.#clients.add(client);
    const attempt = await client.send();
    client.close();
    this.#clients.delete(client);
    return this.destination.classify(attempt);
  }

  /** Starts clients until there are this many. */
  growTo(count: number): void {
    const longestPause = (2 * count) / this.pace.rate;
    if (this.pace.isUneven && longestPause > LONGEST_PAUSE_SECONDS)
      this.log.notes.add(
        `To keep to the rate, clients paused for up to ${longestPause.toFixed(1)} s between requests.`,
      );
    while (this.#running.length < count) {
      const stop = new AbortController();
      const client = new Client(this.spec, this.destination, this.#running.length % 2 === 0);
      this.#clients.add(client);
      this.#running.push({ stop, done: this.#run(client, stop.signal) });
    }
  }

  /** Stops the clients, each of which first finishes its request. */
  async stop(): Promise<void> {
    const leaving = this.#running.splice(0);
    for (const { stop } of leaving) stop.abort();
    await Promise.all(leaving.map(({ done }) => done));
  }

  /** Drops the requests in flight, which are then not counted. */
  abandon(): void {
    for (const client of this.#clients) client.close();
    this.#clients.clear();
    for (const { stop } of this.#running.splice(0)) stop.abort();
  }

  async #run(client: Client<Target>, signal: AbortSignal): Promise<void> {
    await pause(Math.random() * 0.1, signal);
    while (!signal.aborted) {
      const attempt = await client.send();
      if (!this.#clients.has(client)) return;
      const reply = this.destination.classify(attempt);
      this.log.add(reply);
      const rest = this.#restSeconds(attempt.milliseconds / 1000);
      await pause(
        reply.type === 'ok' || this.pace.isUneven ? rest : Math.max(rest, AFTER_REFUSAL_SECONDS),
        signal,
      );
    }
    client.close();
    this.#clients.delete(client);
  }

  #restSeconds(busySeconds: number): number {
    const { rate, isUneven } = this.pace;
    const mean = this.#running.length / rate;
    return isUneven ? unevenPause(mean) : Math.max(0, mean - busySeconds);
  }
}

/** Returns a random pause. A rare long one idles a connection, so that closing it is a race. */
export function unevenPause(meanSeconds: number, random = Math.random): number {
  const longShare = Math.min(0.15, meanSeconds);
  const shortMean = (meanSeconds - (longShare * LONGEST_PAUSE_SECONDS) / 2) / (1 - longShare);
  if (2 * meanSeconds > LONGEST_PAUSE_SECONDS) return random() * 2 * meanSeconds;
  return random() * (random() < longShare ? LONGEST_PAUSE_SECONDS : 2 * shortMean);
}
