import { Agent, type IncomingMessage, request } from 'node:http';
import { systemCodeOf } from '../../base/problem.ts';
import type { ProxiedConnection } from './proxied-connection.ts';

/** The request that every client sends. */
export interface RequestSpec {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | undefined;
  readonly timeoutSeconds: number;
}

/** A connection, and what it leads to. */
export interface Route<Target> {
  readonly connection: ProxiedConnection;
  readonly target: Target;
}

export type Attempt<Target> = {
  readonly route: Route<Target> | undefined;
  readonly milliseconds: number;
} & (
  | { readonly status: number; readonly asksToRetry: boolean }
  | {
      readonly error: string;
      readonly isReused: boolean;
      readonly wasAnswering: boolean;
      readonly timedOut: boolean;
    }
);

export interface Network<Target> {
  /** Opens a connection, or returns `undefined` if there is no endpoint. */
  dial(keepsAlive: boolean): Route<Target> | undefined;
  /** Called when the server closes an idle kept-alive connection without having announced it. */
  onSilentClose(route: Route<Target>): void;
}

/** Simulates a user who sends one request at a time and never retries. */
export class Client<Target> {
  readonly #agent: Agent;
  #route: Route<Target> | undefined;
  #isIdle = false;

  constructor(
    private readonly spec: RequestSpec,
    private readonly network: Network<Target>,
    private readonly keepsAlive: boolean,
  ) {
    this.#agent = Object.assign(new Agent({ keepAlive: keepsAlive, maxSockets: 1 }), {
      createConnection: (_options: unknown, done: (error: Error) => void) => {
        const route = (this.#route = network.dial(keepsAlive));
        if (!route) done(new Error('no endpoint'));
        route?.connection.on('close', () => this.#onClose(route));
        return route?.connection;
      },
    });
  }

  send(): Promise<Attempt<Target>> {
    const { method, path, headers, body, timeoutSeconds } = this.spec;
    const startedAt = performance.now();
    const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    const common = () => ({ route: this.#route, milliseconds: performance.now() - startedAt });
    this.#isIdle = false;
    return new Promise((resolve) => {
      let response: IncomingMessage | undefined;
      const fail = (error: Error) =>
        resolve({
          ...common(),
          error: response ? 'a reply that was cut short' : (systemCodeOf(error) ?? error.message),
          isReused: sent.reusedSocket,
          wasAnswering: response !== undefined,
          timedOut: signal.aborted,
        });
      const sent = request({ agent: this.#agent, method, path, headers, signal }, (reply) => {
        response = reply.on('error', fail).resume();
        reply.on('end', () => {
          this.#isIdle = this.keepsAlive && sent.shouldKeepAlive;
          resolve({
            ...common(),
            status: reply.statusCode ?? 0,
            asksToRetry: reply.headers['retry-after'] !== undefined,
          });
        });
      });
      // With no listener, Node drops an upgraded connection and reports nothing.
      sent.on('upgrade', ({ statusCode = 0 }, socket) => {
        socket.destroy();
        resolve({ ...common(), status: statusCode, asksToRetry: false });
      });
      sent.on('error', fail).end(body);
    });
  }

  close(): void {
    this.#isIdle = false;
    this.#agent.destroy();
  }

  #onClose(route: Route<Target>): void {
    if (this.#isIdle && route === this.#route && route.connection.endedAt !== undefined)
      this.network.onSilentClose(route);
  }
}
