// Work whose protocol the runtime does not know: child processes, and the connections of other
// servers. Silence does not show that such work is over, so only its end does.
import { ChildProcess } from 'node:child_process';
import { Server as HttpServer } from 'node:http';
import { Server as HttpsServer } from 'node:https';
import { Server, Socket } from 'node:net';
import { countUndelivered, listeningPorts } from './kernel.ts';

/** Node keeps messages whose `cmd` starts like this away from the application's listeners. */
const RELEASE = 'NODE_SEATRIAL_RELEASE';

export class Leftovers {
  /** Every port that has been seen, since the kernel still sends after a server has closed. */
  readonly #ports = new Set<number>();

  constructor(private readonly probePort: () => number | undefined) {}

  /** Returns undefined if there are none. A child that the application has signalled is its own affair. */
  count(): { readonly children: number; readonly connections: number } | undefined {
    const children = runningChildren().filter(({ killed }) => !killed).length;
    // Only the kernel knows of a server in a thread that does not have the runtime.
    const inAnyThread = listeningPorts(this.probePort());
    for (const port of inAnyThread.ports) this.#ports.add(port);
    const connections =
      Math.max(acceptedSockets().length, inAnyThread.connections) || countUndelivered(this.#ports);
    return children + connections > 0 ? { children, connections } : undefined;
  }
}

/** Keeps new work from arriving, and cuts none. */
export function windDownLeftovers(): void {
  for (const child of runningChildren())
    if (child.connected) child.send({ cmd: RELEASE }, () => undefined);
  for (const handle of activeHandles())
    if (handle instanceof Server && handle.listening) Server.prototype.close.call(handle);
  const sockets = acceptedSockets();
  // Node takes a connection for idle even while its last response is still being written.
  if (sockets.some(({ writableLength }) => writableLength > 0)) return;
  for (const server of new Set(sockets.map(serverOf)))
    if (server instanceof HttpServer || server instanceof HttpsServer)
      server.closeIdleConnections();
}

/** Lets a forked process end once it has nothing to do but wait for messages from a parent that is stopping. */
export function endWhenReleased(): void {
  if (!process.channel) return;
  process.on('internalMessage', (message: { cmd?: string }) => {
    if (message.cmd === RELEASE) process.channel?.unref();
  });
}

export function runningChildren(): ChildProcess[] {
  return activeHandles().filter((handle) => handle instanceof ChildProcess);
}

function acceptedSockets(): Socket[] {
  return activeHandles()
    .filter((handle) => handle instanceof Socket)
    .filter((socket) => serverOf(socket) && !socket.destroyed);
}

const serverOf = (socket: Socket): unknown => Reflect.get(socket, 'server');

/** Lists what keeps this thread alive, even what was made before the runtime, and nothing after `unref()`. */
function activeHandles(): unknown[] {
  const list: unknown = Reflect.get(process, '_getActiveHandles');
  return typeof list === 'function' ? list.call(process) : [];
}
