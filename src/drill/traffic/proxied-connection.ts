import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { systemCodeOf } from '../../base/problem.ts';

/** A close that comes this soon after a request has arrived was already on its way. */
const CROSSING_MS = 2;
/** A server reads this much at once. Of a longer request, it may leave the rest unread while it works. */
const ONE_READ_BYTES = 4096;

/**
 * One connection through the proxy. It delays both directions by a few milliseconds, so that a
 * request and the server's close can cross as they do on a network.
 */
export class ProxiedConnection extends Duplex {
  /** When the server's side ended or failed, on the clock of `performance.now`. */
  endedAt: number | undefined;
  wasAccepted = false;
  /** When the latest request began to reach the server's side, and what the client has written since. */
  #request = { deliveredAt: Infinity, writes: 0, bytes: 0 };
  #wasReset = false;
  #hasToldOfEnd = false;
  readonly #socket: Promise<Socket | undefined>;

  /** @param connecting It resolves once the server has accepted the connection. */
  constructor(
    connecting: Promise<Socket>,
    private readonly latencyMs: number,
    readonly isSecure = false,
  ) {
    super({ allowHalfOpen: false });
    const end = (deliver: () => void) => {
      this.endedAt ??= performance.now();
      this.#later(() => {
        this.#hasToldOfEnd = true;
        deliver();
      });
    };
    const fail = (error: Error): undefined => {
      this.#wasReset ||= /^(ECONNRESET|EPIPE)$/.test(systemCodeOf(error) ?? '');
      if (this.endedAt === undefined) end(() => this.destroy(error));
    };
    this.#socket = connecting.then((socket) => {
      this.wasAccepted = true;
      socket.setNoDelay(true).allowHalfOpen = true;
      socket.on('data', (bytes) => this.#later(() => this.push(bytes)));
      socket.on('end', () => {
        // A reset that follows the close shows only to a writer, and an empty write sends nothing.
        if (socket.writable) socket.write('');
        end(() => this.push(null));
      });
      return socket.on('error', fail).resume();
    }, fail);
    // A client that has left no longer listens for errors.
    this.on('error', () => undefined);
  }

  /**
   * Whether the connection ended before the server had read the latest request. A kernel resets a
   * connection that is closed with bytes unread, which holds however late a busy drill learns of it.
   */
  get leftRequestUnread(): boolean {
    const { deliveredAt, writes, bytes } = this.#request;
    return (
      !this.wasAccepted ||
      (this.endedAt ?? Infinity) < deliveredAt + CROSSING_MS ||
      (this.#wasReset && writes === 1 && bytes <= ONE_READ_BYTES)
    );
  }

  /** Says that the next bytes from the client begin a request. */
  expectRequest(): void {
    this.#request = { deliveredAt: Infinity, writes: 0, bytes: 0 };
  }

  override _read(): void {}

  override _writev(chunks: { chunk: Uint8Array }[], done: () => void): void {
    // This makes a copy, since HTTP/2 reuses its buffer as soon as the write is done.
    const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk));
    const request = this.#request;
    if (bytes.length > 0 && !this.#hasToldOfEnd) {
      request.writes++;
      request.bytes += bytes.length;
      this.#send((socket) => {
        request.deliveredAt = Math.min(request.deliveredAt, performance.now());
        if (socket.writable) socket.write(bytes);
      });
    }
    done();
  }

  override _final(done: () => void): void {
    this.#send((socket) => socket.end());
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#send((socket) => socket.destroy());
    done(error);
  }

  // An HTTP agent expects a socket to have these methods.
  setKeepAlive = () => this;
  setTimeout = () => this;
  ref = () => this;
  unref = () => this;

  #send(deliver: (socket: Socket) => void): void {
    this.#later(() => void this.#socket.then((socket) => socket && deliver(socket)));
  }

  /** Delays a delivery. The order is kept, since timers of equal length fire in order. */
  #later(deliver: () => void): void {
    if (this.latencyMs === 0) deliver();
    else setTimeout(deliver, this.latencyMs);
  }
}
