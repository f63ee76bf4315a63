import { once } from 'node:events';
import { connect, isIPv6, type Socket } from 'node:net';

export const LOOPBACK = ['127.0.0.1', '::1'];

/** Connects to a port at the first of the addresses that accepts. */
export async function connectTo(
  port: number,
  hosts: readonly string[] = LOOPBACK,
): Promise<Socket> {
  const socket = connect({
    port,
    host: 'localhost',
    autoSelectFamily: true,
    // A server whose queue is full must keep its client waiting, and not lose it to the next address.
    autoSelectFamilyAttemptTimeout: 600_000,
    lookup: (_name, _options, done) =>
      setImmediate(
        done,
        null,
        hosts.map((address) => ({ address, family: isIPv6(address) ? 6 : 4 })),
      ),
  });
  await once(socket, 'connect');
  return socket.on('error', () => undefined);
}

export async function isOpen(port: number): Promise<boolean> {
  const socket = await connectTo(port).catch(() => undefined);
  socket?.destroy();
  return socket !== undefined;
}

/** Returns where a server may listen that binds to loopback, or to the address in $HOSTNAME. */
export function loopbackWith(hostname: string | undefined): string[] {
  return hostname && /^127(\.\d+){3}$/.test(hostname) ? [hostname, ...LOOPBACK] : LOOPBACK;
}

export function portOfUrl({ port, protocol }: URL): number {
  if (port !== '') return Number(port);
  return protocol === 'https:' ? 443 : 80;
}
