import type { Log } from '../log.ts';
import type { Client, Protocol, RequestSpec } from '../protocols/protocol.ts';
import { pause } from '../waiting.ts';
import type { Destination } from './trial.ts';

export const LONGEST_PAUSE_SECONDS = 1;
/** A client that was refused does not come straight back. */
const AFTER_REFUSAL_SECONDS = 0.25;
const LEAST_SPREAD_SECONDS = 0.1;

export interface Pace {
  /** The most requests a second, for all clients together. */
  readonly rate: number;
  /** Whether pauses vary like people's, up to a second. Otherwise only the rate limits clients. */
  readonly isUneven: boolean;
}

/**
 * A group of clients. Every second one keeps its connection alive, and holds a stream open for as
 * long as the server does. The others connect for each request, and leave a stream once it is open.
 */
export class Traffic<Target> {
  readonly #running: { stop: AbortController; done: Promise<void> }[] = [];
  /** Every open client, including those that are finishing their last request. */
  readonly #clients = new Set<Client<Target>>();

  constructor(
    private readonly protocol: Protocol,
    private readonly spec: RequestSpec,
    private readonly destination: Destination<Target>,
    private readonly pace: Pace,
    private readonly log: Log,
  ) {}

  /**
   * Starts clients until there are this many.
   * @param spreadSeconds They start evenly over this time, so that slow requests do not all end together.
   */
  growTo(count: number, spreadSeconds = 0): void {
    const longestPause = (2 * count) / this.pace.rate;
    if (this.pace.isUneven && longestPause > LONGEST_PAUSE_SECONDS)
      this.log.notes.add(
        `To keep to the rate, clients paused for up to ${longestPause.toFixed(1)} s between requests.`,
      );
    const first = this.#running.length;
    const gapSeconds = Math.max(LEAST_SPREAD_SECONDS, spreadSeconds) / (count - first);
    for (let index = first; index < count; index++) {
      const stop = new AbortController();
      const done = pause((index - first) * gapSeconds, stop.signal).then(() =>
        this.#run(index % 2 === 0, stop.signal),
      );
      this.#running.push({ stop, done });
    }
  }

  /** Stops the clients, each of which first finishes its request or closes its stream. */
  async stop(): Promise<void> {
    const leaving = this.#running.splice(0);
    for (const { stop } of leaving) stop.abort();
    await Promise.all(leaving.map(({ done }) => done));
  }

  /** Drops the requests in flight, which are then not counted. */
  abandon(): void {
    for (const client of this.#clients) this.#close(client);
    for (const { stop } of this.#running.splice(0)) stop.abort();
  }

  async #run(keepsAlive: boolean, signal: AbortSignal): Promise<void> {
    const { destination, log } = this;
    const release = keepsAlive ? signal : AbortSignal.abort();
    let client = this.#open(keepsAlive);
    while (!signal.aborted) {
      const attempt = await client.send(release);
      if (!this.#clients.has(client)) return;
      const reply = destination.classify(attempt);
      if (attempt.route || !destination.hasOtherReplicas) log.add(reply);
      if (reply.type === 'ok' && 'caveat' in attempt && attempt.caveat)
        log.notes.add(attempt.caveat);
      const rest = this.#restSeconds(attempt.milliseconds / 1000);
      await pause(
        reply.type === 'ok' || this.pace.isUneven ? rest : Math.max(rest, AFTER_REFUSAL_SECONDS),
        signal,
      );
      if (attempt.route && !destination.keepsSendingTo(attempt.route.target)) {
        this.#close(client);
        client = this.#open(keepsAlive);
      }
    }
    this.#close(client);
  }

  #open(keepsAlive: boolean): Client<Target> {
    const client = this.protocol.open(this.spec, this.destination, keepsAlive);
    this.#clients.add(client);
    return client;
  }

  #close(client: Client<Target>): void {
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
