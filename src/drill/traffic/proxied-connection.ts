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

  constructor(
    private readonly socket: Socket,
    private readonly latencyMs: number,
  ) {
    super({ allowHalfOpen: false });
    const end = (deliver: () => void) => {
      this.endedAt ??= performance.now();
      this.#later(deliver);
    };
    socket.setNoDelay(true);
    socket.on('connect', () => (this.wasAccepted = true));
    socket.on('data', (bytes) => this.#later(() => this.push(bytes)));
    socket.on('end', () => end(() => this.push(null)));
    socket.on('error', (error) => end(() => this.destroy(error)));
  }

  override _read(): void {}

  override _write(bytes: Uint8Array, _encoding: string, done: () => void): void {
    this.#later(() => {
      this.deliveredAt = performance.now();
      if (this.socket.writable) this.socket.write(bytes);
    });
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#later(() => this.socket.destroy());
    done(error);
  }

  // An HTTP agent expects a socket to have these methods.
  setKeepAlive = () => this;
  setTimeout = () => this;
  ref = () => this;
  unref = () => this;

  /** Delays a delivery. The order is kept, since timers of equal length fire in order. */
  #later(deliver: () => void): void {
    if (this.latencyMs === 0) deliver();
    else setTimeout(deliver, this.latencyMs);
  }
}
