import type { IncomingMessage, ServerResponse } from 'node:http';
import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import type { Answer } from './probes.ts';

/** One request and its response, in either version of HTTP. */
export interface Exchange {
  readonly url: string;
  /** The HTTP/1 socket or HTTP/2 stream. Exchanges that share one are answered in order. */
  readonly transport: object;
  /** Whether the whole response has been handed to the kernel, or no longer can be. */
  readonly isOver: boolean;
  /** Whether it is an event stream that never ends by itself. One that answers a POST does end. */
  readonly isEndless: boolean;
  /** Calls back at least once when it is over. */
  onClose(listener: () => void): void;
  answer(answer: Answer): void;
  /** Tells the client to bring its next request on a new connection. */
  retire(): void;
  /** Retires an exchange that arrives during the shutdown, and handles it if it can be answered. */
  arriveLate(handle: () => void): void;
  end(): void;
}

const EVENT_STREAM = /text\/event-stream/i;
const ignore = () => undefined;
/** The connections on which a response says, or will say, `Connection: close`. */
const closing = new WeakSet<Socket>();

/** Discards writes to a stream that we have ended, since the application may not notice at once. */
export function mute(stream: Writable): void {
  stream.on('error', ignore).write = (...args: unknown[]) => {
    const callback = args.at(-1);
    if (typeof callback === 'function') setImmediate(() => callback());
    return false;
  };
}

export class Http1Exchange implements Exchange {
  /** Kept here, since a destroyed request drops its reference to the socket. */
  private readonly socket: Socket;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {
    this.socket = request.socket;
  }

  get url(): string {
    return this.request.url ?? '';
  }

  get transport(): object {
    return this.socket;
  }

  get isOver(): boolean {
    return this.response.writableFinished || this.socket.destroyed;
  }

  get isEndless(): boolean {
    // Headers that were given to writeHead can be read back from nowhere else.
    const head: unknown = Reflect.get(this.response, '_header');
    const written =
      typeof head === 'string'
        ? /^content-type:.*/im.exec(head)?.[0]
        : this.response.getHeader('content-type');
    return this.request.method === 'GET' && EVENT_STREAM.test(String(written));
  }

  onClose(listener: () => void): void {
    const { socket, response } = this;
    response.on('close', listener);
    if (response.socket) return;
    // A pipelined response that is still waiting for its turn hears nothing of a lost connection.
    socket.setMaxListeners(0).on('close', listener);
    response.on('close', () => socket.off('close', listener));
  }

  answer({ status, headers, body }: Answer): void {
    this.response.writeHead(status, { 'Content-Type': 'text/plain', ...headers }).end(body);
  }

  retire(): void {
    const { socket, response } = this;
    // Node would close outright, and unsent data would be lost along with the pod's network.
    socket.destroySoon = () => socket.end();
    if (response.headersSent) return;
    closing.add(socket);
    response.shouldKeepAlive = false;
    // The application's own Connection header would win, and a proxy copies its upstream's.
    const writeHead = response.writeHead.bind(response);
    response.writeHead = (...args: unknown[]) => {
      if (response.hasHeader('connection')) response.setHeader('Connection', 'close');
      return Reflect.apply(writeHead, response, args.map(withClose));
    };
  }

  arriveLate(handle: () => void): void {
    // It is pipelined behind the last response. The client may resend it, so it must not run.
    if (closing.has(this.socket)) return void this.request.resume();
    this.retire();
    handle();
  }

  end(): void {
    const { socket, response } = this;
    if (response.writableEnded) return;
    // Middleware that wraps `end`, such as compression, may not call back or return the response.
    response.once('finish', () => socket.end()).end();
    mute(response);
  }
}

/** `writeHead` takes headers as an object, as pairs, or as one flat list. */
function withClose(headers: unknown): unknown {
  if (typeof headers !== 'object' || headers === null) return headers;
  const close = (list: unknown[]): unknown[] =>
    list.map((each, at) => (at % 2 && /^connection$/i.test(String(list[at - 1])) ? 'close' : each));
  if (!Array.isArray(headers))
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name, close([name, value])[1]]),
    );
  return Array.isArray(headers[0]) ? headers.map(close) : close(headers);
}

export class Http2Exchange implements Exchange {
  constructor(
    private readonly stream: ServerHttp2Stream,
    private readonly headers: IncomingHttpHeaders,
  ) {}

  get url(): string {
    return this.headers[':path'] ?? '';
  }

  get transport(): object {
    return this.stream;
  }

  get isOver(): boolean {
    return this.stream.destroyed;
  }

  get isEndless(): boolean {
    const type = Object.entries(this.stream.sentHeaders ?? {}).find(
      ([name]) => name.toLowerCase() === 'content-type',
    )?.[1];
    return this.headers[':method'] === 'GET' && EVENT_STREAM.test(String(type));
  }

  onClose(listener: () => void): void {
    // The application has no listener on a stream that it has not been given yet.
    this.stream.on('close', listener).on('error', ignore);
  }

  answer({ status, headers, body }: Answer): void {
    if (this.stream.destroyed || this.stream.closed) return;
    this.stream
      .on('error', ignore)
      .respond({ ':status': status, 'content-type': 'text/plain', ...headers });
    this.stream.end(body).resume();
  }

  /** Sends GOAWAY, which lets the open streams finish. */
  retire(): void {
    this.stream.session?.close();
  }

  arriveLate(handle: () => void): void {
    this.stream.on('error', ignore);
    // A GOAWAY at once would refuse the streams that came in the same packet and are not yet read.
    setImmediate(() => {
      this.retire();
      if (!this.isOver) handle();
    });
  }

  end(): void {
    if (!this.stream.writableEnded) mute(this.stream.end());
  }
}
