import { randomInt } from 'node:crypto';
import { createServer, isIPv6, type ListenOptions, type Server } from 'node:net';
import { unique } from '../../base/collections.ts';
import { probesOf } from '../../kube/pods/container.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import { LOOPBACK } from './sockets.ts';

/** Stays below the ephemeral ports, which an outgoing connection could take before the server. */
const RANGE = [20_000, 32_000] as const;
/** The ports that this process has handed out, each with the socket that claims it. */
const taken = new Map<number, Server | undefined>();

/** Returns the port that takes the traffic, and all that the pod declares or its probes and hooks use. */
export function declaredPortsOf({ pod, container: main, port }: DrilledWorkload): number[] {
  const numbers = (pod?.containers ?? [main]).flatMap((container) => [
    ...container.ports.map(({ number }) => number),
    ...probesOf(container).map(({ handler }) =>
      handler?.type === 'exec' ? undefined : handler?.port,
    ),
    container.preStop?.field.get('httpGet', 'port').count(),
  ]);
  return unique([port, ...numbers].filter((number) => number !== undefined));
}

/** Maps each port to a free one on loopback. */
export async function mapPorts(ports: readonly number[]): Promise<Map<number, number>> {
  const mapped = new Map<number, number>();
  for (const port of unique(ports)) {
    let candidate = randomInt(...RANGE);
    while (!(await take(candidate))) candidate = randomInt(...RANGE);
    mapped.set(port, candidate);
  }
  return mapped;
}

export function releasePorts(mapped: ReadonlyMap<number, number>): void {
  for (const port of mapped.values()) release(port);
}

/**
 * A port looks free before its server starts and after it stops, so a concurrent drill could choose
 * it too. On Linux we claim it with an abstract socket, which ends with this process.
 */
async function take(port: number): Promise<boolean> {
  if (taken.has(port)) return false;
  taken.set(port, undefined);
  const claim =
    process.platform === 'linux'
      ? await listen({ path: `\0seatrial-port-${port}` }).catch(() => undefined)
      : undefined;
  if (claim !== 'in use') {
    taken.set(port, claim?.unref());
    if (await isFree(port)) return true;
  }
  release(port);
  return false;
}

function release(port: number): void {
  taken.get(port)?.close();
  taken.delete(port);
}

async function isFree(port: number): Promise<boolean> {
  // Traffic goes to either address, and a machine without IPv6 cannot listen on the second.
  for (const host of LOOPBACK) {
    const server = await listen({ port, host }).catch((error: unknown) => {
      if (!isIPv6(host)) throw error;
    });
    if (server === 'in use') return false;
    if (server) await new Promise((resolve) => server.close(resolve));
  }
  return true;
}

function listen(address: ListenOptions): Promise<Server | 'in use'> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve('in use') : reject(error),
    );
    server.listen(address, () => resolve(server));
  });
}
