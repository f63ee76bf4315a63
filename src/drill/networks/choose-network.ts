import { unique } from '../../base/collections.ts';
import type { Conclusion } from '../conclusion.ts';
import { NeverStarted } from '../rig/never-started.ts';
import { FixedPorts } from './fixed-ports.ts';
import type { NetworkChoice } from './network.ts';
import { NetworkUnavailable } from './pod-networks.ts';

/** Ends the search for a command that names another port each time that it fails. */
const MOST_FIXED_PORTS = 5;

/**
 * Drills a command in the first kind of network in which it works. Being told its ports comes first,
 * since only on this machine's own network can it reach other hosts.
 */
export async function inWorkingNetwork<Drilled extends Pick<Conclusion, 'provesNothing'>>(
  run: (choice: NetworkChoice) => Promise<Drilled>,
  needsOnePod: boolean,
): Promise<Drilled> {
  let fixedPorts: readonly number[];
  try {
    return await run({ type: 'told', fixedPorts: [] });
  } catch (error) {
    const found = fixedPortsShownBy(error);
    if (!found) throw error;
    fixedPorts = found;
  }

  const [first, second] = needsOnePod ? (['fixed', 'own'] as const) : (['own', 'fixed'] as const);
  const earlier = await withoutClash(run, { type: first, fixedPorts }).catch((error: unknown) => {
    const mayNeedOtherHosts = first === 'own' && error instanceof NeverStarted;
    if (error instanceof NetworkUnavailable || mayNeedOtherHosts) return error;
    throw error;
  });
  if (!(earlier instanceof Error || (first === 'own' && earlier.provesNothing))) return earlier;
  return withoutClash(run, { type: second, fixedPorts }).catch((error: unknown) => {
    const saysMore = first === 'fixed' || !(earlier instanceof NetworkUnavailable);
    if (!(error instanceof NetworkUnavailable && saysMore)) throw error;
    if (earlier instanceof Error) throw earlier;
    return earlier;
  });
}

/**
 * A command can still find a port in use. That is one more fixed port, which a program of this machine
 * has too. Or else it clashed with itself: $PORT named a port that it has for metrics or the like.
 */
async function withoutClash<Drilled>(
  run: (choice: NetworkChoice) => Promise<Drilled>,
  choice: NetworkChoice,
): Promise<Drilled> {
  try {
    return await run(choice);
  } catch (error) {
    const inUse = error instanceof NeverStarted ? error.portsInUse : undefined;
    if (!inUse || choice.readsPort || choice.fixedPorts.length > MOST_FIXED_PORTS) throw error;
    const fixedPorts = unique([...choice.fixedPorts, ...inUse]);
    const readsPort = fixedPorts.length === choice.fixedPorts.length;
    return withoutClash(run, { ...choice, fixedPorts, readsPort });
  }
}

function fixedPortsShownBy(error: unknown): readonly number[] | undefined {
  if (error instanceof FixedPorts) return error.ports;
  if (!(error instanceof NeverStarted)) return undefined;
  return error.otherPorts.length > 0 ? error.otherPorts : error.portsInUse;
}
