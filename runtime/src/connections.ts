import type { IncomingMessage } from 'node:http';
import type { ServerHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { mute } from './exchange.ts';
import { now } from './vitals.ts';

/** A WebSocket close frame with status 1001, "going away". */
const GOING_AWAY = Uint8Array.of(0x88, 2, 0x03, 0xe9);

interface Upgrade {
  readonly isWebSocket: boolean;
  readonly bytesBefore: number;
}

/** Tracks every socket of the servers, including unused and upgraded ones. */
export class Connections {
  readonly #sockets = new Set<Socket>();
  readonly #sessions = new Set<ServerHttp2Session>();
  readonly #upgrades = new Map<Socket, Upgrade>();
  #lastActivity = { at: 0, bytes: 0 };

  get size(): number {
    return this.#sockets.size;
  }

  add(socket: Socket): void {
    if (this.#sockets.has(socket)) return;
    this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    this.noteActivity();
  }

  addSession(session: ServerHttp2Session): void {
    this.#sessions.add(session.on('close', () => this.#sessions.delete(session)));
  }

  addUpgrade({ headers }: IncomingMessage, socket: Socket): void {
    const isWebSocket = headers.upgrade?.toLowerCase() === 'websocket';
    this.#upgrades.set(
      socket.on('close', () => this.#upgrades.delete(socket)),
      { isWebSocket, bytesBefore: socket.bytesWritten },
    );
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

  /** Ends each upgraded socket whose handshake has been answered, WebSockets with a close frame. */
  endUpgraded(): void {
    for (const [socket, { isWebSocket, bytesBefore }] of this.#upgrades) {
      if (socket.bytesWritten === bytesBefore || !this.#upgrades.delete(socket) || !socket.writable)
        continue;
      mute(socket.end(isWebSocket ? GOING_AWAY : ''));
    }
  }

  closeSessions(): void {
    for (const session of this.#sessions) session.close();
  }

  destroyAll(): void {
    for (const each of [...this.#sessions, ...this.#sockets]) each.destroy();
  }
}
