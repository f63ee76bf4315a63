import { Agent, type IncomingMessage, request } from 'node:http';
import { systemCodeOf } from '../../base/problem.ts';
import type { ProxiedConnection } from './proxied-connection.ts';

/** What each request is. */
export interface RequestPlan {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | undefined;
  readonly timeoutSeconds: number;
}

/** A connection, and what it leads to. */
export interface Route<Target> {
  readonly line: ProxiedConnection;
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
  /** Nothing if there is nowhere to connect to. */
  dial(keepsAlive: boolean): Route<Target> | undefined;
  /** A kept-alive connection was closed between two requests, and its last reply had not said so. */
  onSilentClose(route: Route<Target>): void;
}

/** A user with one request at a time, who never tries again. */
export class Client<Target> {
  readonly #agent: Agent;
  #route: Route<Target> | undefined;
  #isIdle = false;

  constructor(
    private readonly plan: RequestPlan,
    private readonly network: Network<Target>,
    private readonly keepsAlive: boolean,
  ) {
    this.#agent = Object.assign(new Agent({ keepAlive: keepsAlive, maxSockets: 1 }), {
      createConnection: (_options: unknown, done: (error: Error) => void) => {
        const route = (this.#route = network.dial(keepsAlive));
        if (!route) done(new Error('no endpoint'));
        route?.line.on('close', () => this.#onClose(route));
        return route?.line;
      },
    });
  }

  send(): Promise<Attempt<Target>> {
    const { method, path, headers, body, timeoutSeconds } = this.plan;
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
    if (this.#isIdle && route === this.#route && route.line.endedAt !== undefined)
      this.network.onSilentClose(route);
  }
}
