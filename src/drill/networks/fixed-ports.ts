import { unique } from '../../base/collections.ts';
import {
  canSeeProcesses,
  ephemeralPorts,
  portsHeldBy,
  processTreeOf,
} from '../processes/procfs.ts';
import type { RunningContainer } from '../runners/runner.ts';
import { pause } from '../waiting.ts';
import { isOpen } from './sockets.ts';

const POLL_SECONDS = 0.1;
/** A second port, as for metrics, is opened about this soon after the first. */
const POLLS_AFTER_LISTENING = 5;

/** Ends a drill whose replicas were told their ports, since the command takes others. */
export class FixedPorts extends Error {
  constructor(readonly ports: readonly number[]) {
    super(`The command listens on ${ports.join(', ')}.`);
  }
}

/**
 * Call this before a command starts. The function that it returns watches the start, and resolves to
 * the ports that the command takes without being told.
 * @param told For each port of the manifest, the one that the command is told to use.
 */
export async function fixedPortWatcher(told: ReadonlyMap<number, number>, trafficPort: number) {
  const [least, most] = ephemeralPorts();
  const given = new Set(told.values());
  const isFixed = (port: number) =>
    !given.has(port) && (told.has(port) || port < least || port > most);
  // Without /proc, all that shows is that one of the manifest's ports has opened.
  const closed: number[] = [];
  for (const port of canSeeProcesses() ? [] : told.keys())
    if (!(await isOpen(port))) closed.push(port);

  async function portsOf(running: RunningContainer): Promise<number[]> {
    if (canSeeProcesses()) return portsHeldBy(processTreeOf(await running.pid()));
    const candidates = [...closed, told.get(trafficPort) ?? trafficPort];
    const open = await Promise.all(candidates.map(isOpen));
    return candidates.filter((_port, index) => open[index]);
  }

  return async (running: RunningContainer): Promise<number[]> => {
    const ended = new AbortController();
    void running.exited.then(() => ended.abort());
    for (let left = POLLS_AFTER_LISTENING; left > 0 && !ended.signal.aborted;) {
      const ports = await portsOf(running);
      if (ports.some(isFixed)) return unique(ports.filter(isFixed)).toSorted((a, b) => a - b);
      if (ports.includes(told.get(trafficPort) ?? 0)) left--;
      await pause(POLL_SECONDS, ended.signal);
    }
    return [];
  };
}

/** Returns the ports that a service's output names beside a failure to bind, if it has such a failure. */
export function portsInUseIn(output: string): number[] | undefined {
  const lines = output.match(/.*(EADDRINUSE|already in use|connection in use).*/gi);
  if (!lines) return undefined;
  const numbers = unique((lines.join(' ').match(/(?<=: ?|port |, )\d{2,5}\b/gi) ?? []).map(Number));
  return numbers.filter((port) => port >= 80 && port <= 65_535);
}
