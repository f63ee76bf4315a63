import type { Socket } from 'node:net';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export type ToBridge =
  | { readonly type: 'offer'; readonly addresses: readonly Address[] }
  | {
      readonly type: 'dial';
      readonly id: number;
      readonly port: number;
      readonly hosts: readonly string[];
    };

export type FromBridge =
  | { readonly type: 'offered' }
  /** It comes with the socket, or else with the code of the error. */
  | { readonly type: 'dialled'; readonly id: number; readonly code?: string | undefined }
  /** It comes with a socket that the pod has opened to an address of the machine. */
  | { readonly type: 'called'; readonly address: Address };

/**
 * The program that holds a pod's network namespace. It only opens sockets there and hands them over,
 * so refusals and resets stay the kernel's own. Its source is run with `node -e`, and so it can use
 * nothing else of this file.
 */
export function bridge(): void {
  const net = process.getBuiltinModule('node:net');
  const send = (message: FromBridge, socket?: Socket) => process.send?.(message, socket);

  function dial(id: number, port: number, [host, ...others]: readonly string[], code?: string) {
    if (host === undefined) return send({ type: 'dialled', id, code });
    // A paused socket leaves the server's first bytes for the process that gets it.
    const socket = net.connect({ host, port }).pause();
    socket.on('connect', () => send({ type: 'dialled', id }, socket));
    return socket.on('error', (error: NodeJS.ErrnoException) =>
      dial(id, port, others, code ?? error.code),
    );
  }

  function offer(address: Address) {
    return new Promise<unknown>((resolve) =>
      net
        .createServer({ pauseOnConnect: true }, (socket) =>
          send({ type: 'called', address }, socket),
        )
        .on('error', resolve)
        .listen(address, () => resolve(undefined)),
    );
  }

  process.on('disconnect', () => process.exit());
  process.on('message', (message: ToBridge) => {
    if (message.type === 'dial') dial(message.id, message.port, message.hosts);
    else void Promise.all(message.addresses.map(offer)).then(() => send({ type: 'offered' }));
  });
}
