import { Agent, type IncomingHttpHeaders, request } from 'node:http';
import { Call, NO_ENDPOINT } from './call.ts';
import type { Answer, Attempt, Client, Network, Protocol, RequestSpec, Route } from './protocol.ts';

export const http: Protocol = {
  name: 'http',
  describe: ({ method, path = '/' }) => `${method} ${path}`,
  open: (spec, network, keepsAlive) => new HttpClient(spec, network, keepsAlive),
};

export function answerOf(status: number, headers: IncomingHttpHeaders): Answer {
  return { status, asksToRetry: headers['retry-after'] !== undefined };
}

export function isEventStream(headers: IncomingHttpHeaders): boolean {
  return /^text\/event-stream\b/i.test(headers['content-type'] ?? '');
}

class HttpClient<Target> implements Client<Target> {
  readonly #agent: Agent;
  #route: Route<Target> | undefined;
  #call: Call<Target> | undefined;
  #isIdle = false;

  constructor(
    private readonly spec: RequestSpec,
    private readonly network: Network<Target>,
    private readonly keepsAlive: boolean,
  ) {
    this.#agent = Object.assign(new Agent({ keepAlive: keepsAlive, maxSockets: 1 }), {
      createConnection: (_options: unknown, done: (error: Error) => void) => {
        const route = (this.#route = network.dial(keepsAlive, 'http'));
        this.#call?.takeRoute(route);
        if (!route) done(new Error(NO_ENDPOINT));
        route?.connection.on('close', () => this.#onClose(route));
        return route?.connection;
      },
    });
  }

  send(release: AbortSignal): Promise<Attempt<Target>> {
    const { method, path, headers, body } = this.spec;
    const call = (this.#call = new Call<Target>(this.spec, release));
    call.takeRoute(this.#route);
    this.#isIdle = false;
    const fail = (error: Error) => {
      call.isReused = sent.reusedSocket;
      call.fail(error);
    };
    const sent = request({ agent: this.#agent, method, path, headers }, (reply) => {
      const answer = answerOf(reply.statusCode ?? 0, reply.headers);
      call.isAnswering = true;
      reply.on('error', fail).resume();
      reply.on('end', () => {
        this.#isIdle = this.keepsAlive && sent.shouldKeepAlive;
        call.answer(answer);
      });
      if (isEventStream(reply.headers)) call.hold(answer);
    });
    call.cancel = () => sent.destroy();
    // With no listener, Node drops an upgraded connection and reports nothing.
    sent.on('upgrade', ({ statusCode = 0 }, socket) => {
      socket.destroy();
      call.answer({ status: statusCode });
    });
    sent.on('error', fail).end(body);
    return call.ended;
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
