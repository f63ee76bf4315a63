import type { TrafficProtocol } from '../limits.ts';
import type { ProxiedConnection } from '../traffic/proxied-connection.ts';

/** The request that every client sends. */
export interface RequestSpec {
  readonly method: string;
  /** It is `undefined` unless the user chose one, since each protocol has its own default. */
  readonly path: string | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | undefined;
  readonly timeoutSeconds: number;
}

/** A connection, and what it leads to. */
export interface Route<Target> {
  readonly connection: ProxiedConnection;
  readonly target: Target;
}

export interface Answer {
  /** The HTTP status, or the one that means the same. */
  readonly status: number;
  /** The status in the protocol's own terms, if those are not HTTP's. */
  readonly detail?: string;
  readonly asksToRetry?: boolean;
  /** Whether it was a stream that ended with its connection, after the server had given notice. */
  readonly wasBrokenOff?: boolean;
  /** What the report must say about having taken this for a good answer. */
  readonly caveat?: string | undefined;
}

export interface Failure {
  readonly error: string;
  readonly isReused: boolean;
  readonly wasAnswering: boolean;
  readonly timedOut: boolean;
}

export type Attempt<Target> = {
  readonly route: Route<Target> | undefined;
  /** For a stream, this is the time until it was open. */
  readonly milliseconds: number;
  /** Whether it was held open, as a WebSocket is. */
  readonly isStream: boolean;
} & (Answer | Failure);

export interface Network<Target> {
  /** Opens a connection, or returns `undefined` if there is no endpoint. */
  dial(keepsAlive: boolean, protocol: TrafficProtocol): Route<Target> | undefined;
  /** Called when the server closes an idle kept-alive connection without having announced it. */
  onSilentClose(route: Route<Target>): void;
}

/** Simulates a user who sends one request at a time, and repeats none that may have been read. */
export interface Client<Target> {
  /** @param release A stream is held open until the server ends it, or this is aborted. */
  send(release: AbortSignal): Promise<Attempt<Target>>;
  close(): void;
}

export interface Protocol {
  readonly name: TrafficProtocol;
  /** Returns the request as a message names it, such as "GET /orders". */
  describe(spec: RequestSpec): string;
  open<Target>(spec: RequestSpec, network: Network<Target>, keepsAlive: boolean): Client<Target>;
}
