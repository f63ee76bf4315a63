import { unique } from '../../base/collections.ts';
import { InputError } from '../../base/problem.ts';
import { list } from '../../base/words.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import { findNamespaceWay, Namespace } from './namespace.ts';
import type { NetworkChoice, PodNetwork } from './network.ts';
import { declaredPortsOf, mapPorts, releasePorts } from './ports.ts';
import { connectTo, isOpen } from './sockets.ts';

export const RUNTIME_PROBE_PORT = 9810;

/** Thrown when this machine cannot give a command the chosen network. */
export class NetworkUnavailable extends InputError {}

/**
 * Returns what opens the network of each replica.
 * @throws NetworkUnavailable
 */
export async function podNetworks(
  { type, fixedPorts, readsPort }: NetworkChoice,
  workload: DrilledWorkload,
  cwd: string,
): Promise<() => Promise<PodNetwork>> {
  const declared = declaredPortsOf(workload);
  const onMachine = { prefix: [], connect: connectTo };
  if (type === 'told')
    return async () => {
      const ports = await mapPorts([...declared, RUNTIME_PROBE_PORT]);
      return { ...onMachine, ports, release: () => releasePorts(ports) };
    };

  const ports = new Map(
    [...declared, ...fixedPorts, RUNTIME_PROBE_PORT].map((port) => [port, port]),
  );
  const [taken] = readsPort ? [] : fixedPorts;
  if (workload.isPortAssumed && taken !== undefined && !fixedPorts.includes(workload.port))
    ports.set(workload.port, taken);
  if (type === 'own') {
    const way = await findNamespaceWay(cwd);
    if (!way) throw new NetworkUnavailable('No network namespace can be made here.');
    return () => Namespace.open(way, ports);
  }

  // The drill's traffic and probes must never reach a server that it did not start.
  const used: number[] = [];
  for (const port of unique([...declared, ...fixedPorts].map((each) => ports.get(each) ?? each)))
    if (await isOpen(port)) used.push(port);
  if (used.length > 0)
    throw new NetworkUnavailable(
      `The service does not take its port from $PORT, and another program listens on ${list(used.map(String))}. Stop that program first.`,
    );
  return async () => ({ ...onMachine, ports, release: () => undefined });
}
