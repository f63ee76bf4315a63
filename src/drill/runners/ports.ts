import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { type Container, probesOf } from '../../kube/container.ts';
import { unique } from '../../source/collections.ts';

/** Below the ports that the system hands to outgoing connections, one of which could take it before the server does. */
const RANGE = [20_000, 32_000] as const;
const taken = new Set<number>();

/** Every port that some containers declare, or are probed or hooked on. */
export function portsOf(containers: readonly Container[]): number[] {
  const numbers = containers.flatMap((container) => [
    ...container.ports.map(({ number }) => number),
    ...probesOf(container).map(({ handler }) =>
      handler?.type === 'exec' ? undefined : handler?.port,
    ),
    container.preStop?.field.get('httpGet', 'port').count(),
  ]);
  return unique(numbers.filter((number) => number !== undefined));
}

/** A free port on loopback for each. */
export async function mapPorts(ports: readonly number[]): Promise<Map<number, number>> {
  const mapped = new Map<number, number>();
  for (const port of unique(ports)) {
    let candidate = randomInt(...RANGE);
    while (taken.has(candidate) || !(await isFree(candidate))) candidate = randomInt(...RANGE);
    taken.add(candidate);
    mapped.set(port, candidate);
  }
  return mapped;
}

export function releasePorts(mapped: ReadonlyMap<number, number>): void {
  for (const port of mapped.values()) taken.delete(port);
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer().on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
