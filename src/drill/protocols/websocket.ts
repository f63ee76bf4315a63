import { WebSocket } from 'ws';
import { Call, NO_ENDPOINT } from './call.ts';
import { answerOf } from './http.ts';
import type { Answer, Attempt, Client, Network, Protocol, RequestSpec } from './protocol.ts';

const NORMAL_CLOSE = 1000;
/** The code of a connection that ended with no close frame. */
const ABNORMAL_CLOSE = 1006;
/** With these codes a server refuses what its client sent, or who it is. */
const REFUSALS = new Set([1002, 1003, 1007, 1008, 1009]);
/** From here on, a code means what a library or the application says. */
const FIRST_OWN_CODE = 3000;
const CLOSING_MS = 500;

export const websocket: Protocol = {
  name: 'websocket',
  describe: ({ path = '/' }) => `The WebSocket handshake at ${path}`,
  open: (spec, network, keepsAlive) => new WebSocketClient(spec, network, keepsAlive),
};

/** Many servers accept every handshake, and only then turn away a client that has no credentials. */
function answerOfClose(code: number): Answer {
  if (REFUSALS.has(code)) return { status: 400, detail: `close code ${code}` };
  const caveat = `WebSockets that the server closed with its own code ${code} were counted as good. If that code is a refusal, give what it asks for with --header, --path or --body.`;
  return code < FIRST_OWN_CODE ? { status: 200 } : { status: 200, caveat };
}

/** Opens one WebSocket at a time, and sends the request's body as its first message. */
class WebSocketClient<Target> implements Client<Target> {
  #socket: WebSocket | undefined;

  constructor(
    private readonly spec: RequestSpec,
    private readonly network: Network<Target>,
    private readonly keepsAlive: boolean,
  ) {}

  send(release: AbortSignal): Promise<Attempt<Target>> {
    const call = new Call<Target>(this.spec, release);
    const route = this.network.dial(this.keepsAlive, 'websocket');
    call.takeRoute(route);
    if (!route) {
      call.fail(new Error(NO_ENDPOINT));
      return call.ended;
    }
    const { path = '/', body } = this.spec;
    const { 'Content-Length': _ofMessage, ...headers } = this.spec.headers;
    const [, offered] =
      Object.entries(headers).find(([name]) => /^sec-websocket-protocol$/i.test(name)) ?? [];
    const socket = (this.#socket = new WebSocket(
      `ws://localhost${path.replace(/#.*/, '')}`,
      offered?.split(/ *, */),
      // Its types ask for a socket, but any duplex stream will do.
      Object.assign({ headers }, { createConnection: () => route.connection } as object),
    ));
    call.cancel = () => this.close();
    socket.on('error', (error) => call.fail(error));
    socket.on('unexpected-response', (_request, { statusCode = 0, headers: given }) => {
      // Only 101 opens a WebSocket, so a page at this path is as good as none.
      const status = statusCode < 400 ? 404 : statusCode;
      call.answer({ ...answerOf(status, given), detail: `status ${statusCode}` });
      socket.terminate();
    });
    socket.on('open', () => {
      if (body !== undefined) socket.send(body);
      call.hold({ status: 200 });
    });
    socket.on('close', (code) =>
      code === ABNORMAL_CLOSE
        ? call.fail(new Error('a closed connection'))
        : call.answer(answerOfClose(code)),
    );
    return call.ended;
  }

  close(): void {
    const socket = this.#socket;
    socket?.close(NORMAL_CLOSE);
    // A server that hangs would never answer the close frame.
    setTimeout(() => socket?.terminate(), CLOSING_MS).unref();
  }
}
