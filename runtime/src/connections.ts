import type { IncomingMessage } from 'node:http';
import type { ServerHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { mute } from './exchange.ts';
import { now } from './vitals.ts';

/** A WebSocket close frame with status 1001, "going away". */
const GOING_AWAY = Uint8Array.of(0x88, 2, 0x03, 0xe9);

/** Tracks every socket of the servers, including unused and upgraded ones. */
export class Connections {
  readonly #sockets = new Set<Socket>();
  readonly #sessions = new Set<ServerHttp2Session>();
  /** Each WebSocket, with how much had been written to it before its handshake. */
  readonly #webSockets = new Map<Socket, number>();
  #lastActivity = { at: 0, bytes: 0 };

  get size(): number {
    return this.#sockets.size;
  }

  /** How many clients still wait for the answer to a WebSocket's handshake. */
  get handshakes(): number {
    return [...this.#webSockets].filter(
      ([socket, before]) =>
        socket.bytesWritten === before && socket.writable && !socket.readableEnded,
    ).length;
  }

  add(socket: Socket): void {
    if (this.#sockets.has(socket)) return;
    this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    this.noteActivity();
  }

  addSession(session: ServerHttp2Session): void {
    this.#sessions.add(session.on('close', () => this.#sessions.delete(session)));
  }

  /** Any protocol but WebSocket has no known way to say goodbye, so its socket becomes a leftover. */
  addUpgrade({ headers }: IncomingMessage, socket: Socket): void {
    if (headers.upgrade?.toLowerCase() === 'websocket') {
      socket.on('close', () => this.#webSockets.delete(socket));
      this.#webSockets.set(socket, socket.bytesWritten);
      return;
    }
    // Over TLS it is known twice, and to destroy the socket beneath would end it too.
    for (const each of [socket, Reflect.get(socket, '_parent')]) this.#sockets.delete(each);
  }

  noteActivity(): void {
    this.#lastActivity.at = now();
  }

  /** Whether nothing has arrived for that long, and nothing has been waiting to be sent. */
  isQuietFor(milliseconds: number): boolean {
    const sockets = [...this.#sockets];
    const bytes = sockets.reduce((total, { bytesRead }) => total + bytesRead, 0);
    const isBusy =
      bytes > this.#lastActivity.bytes || sockets.some(({ writableLength }) => writableLength > 0);
    this.#lastActivity = { at: isBusy ? now() : this.#lastActivity.at, bytes };
    return !isBusy && now() - this.#lastActivity.at >= milliseconds;
  }

  /** Sends a close frame on each WebSocket whose handshake has been answered, and returns how many. */
  closeWebSockets(): number {
    const open = [...this.#webSockets].filter(
      ([socket, before]) => socket.bytesWritten > before && socket.writable,
    );
    for (const [socket] of open) mute(socket.end(GOING_AWAY));
    return open.length;
  }

  closeSessions(): void {
    for (const session of this.#sessions) session.close();
  }

  destroyAll(): void {
    for (const each of [...this.#sessions, ...this.#sockets]) each.destroy();
  }
}
