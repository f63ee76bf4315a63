import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';

/**
 * One connection through the proxy. It delays both directions by a few milliseconds, so that a
 * request and the server's close can cross as they do on a network.
 */
export class ProxiedConnection extends Duplex {
  /** When the server's side ended or failed, on the clock of `performance.now`. */
  endedAt: number | undefined;
  /** When the latest bytes from the client reached the server's side. */
  deliveredAt = 0;
  wasAccepted = false;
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
      this.#later(deliver);
    };
    const fail = (error: Error): undefined => {
      end(() => this.destroy(error));
    };
    this.#socket = connecting.then((socket) => {
      this.wasAccepted = true;
      socket.setNoDelay(true);
      socket.on('data', (bytes) => this.#later(() => this.push(bytes)));
      socket.on('end', () => end(() => this.push(null)));
      return socket.on('error', fail).resume();
    }, fail);
    // A client that has left no longer listens for errors.
    this.on('error', () => undefined);
  }

  override _read(): void {}

  override _write(bytes: Uint8Array, _encoding: string, done: () => void): void {
    // HTTP/2 reuses its buffer as soon as the write is done.
    const copy = Buffer.from(bytes);
    this.#send((socket) => {
      this.deliveredAt = performance.now();
      if (socket.writable) socket.write(copy);
    });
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
