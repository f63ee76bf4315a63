import { unique } from '../../base/collections.ts';
import type { Conclusion } from '../conclusion.ts';
import { NeverStarted } from '../rig/never-started.ts';
import { FixedPorts } from './fixed-ports.ts';
import type { NetworkChoice } from './network.ts';
import { NetworkUnavailable } from './pod-networks.ts';

/** Ends the search for a command that names another port each time that it fails. */
const MOST_FIXED_PORTS = 5;

/**
 * Drills a command in the first kind of network in which it works. It is first told its ports through
 * variables and left on this machine's network, since only from there can it reach other hosts.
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

  return needsOnePod ? inFixedThenOwn(run, fixedPorts) : inOwnThenFixed(run, fixedPorts);
}

/** One pod needs no namespace, unless another program of this machine has its ports. */
async function inFixedThenOwn<Drilled>(
  run: (choice: NetworkChoice) => Promise<Drilled>,
  fixedPorts: readonly number[],
): Promise<Drilled> {
  try {
    return await withoutClash(run, { type: 'fixed', fixedPorts });
  } catch (portsTaken) {
    if (!(portsTaken instanceof NetworkUnavailable)) throw portsTaken;
    return withoutClash(run, { type: 'own', fixedPorts }).catch((error: unknown) => {
      // The user can free a port, and cannot do much about a lack of namespaces.
      throw error instanceof NetworkUnavailable ? portsTaken : error;
    });
  }
}

/** A service that fails in a namespace may need other hosts, so it gets a second try as one pod. */
async function inOwnThenFixed<Drilled extends Pick<Conclusion, 'provesNothing'>>(
  run: (choice: NetworkChoice) => Promise<Drilled>,
  fixedPorts: readonly number[],
): Promise<Drilled> {
  const inOwn = await withoutClash(run, { type: 'own', fixedPorts }).catch((error: unknown) => {
    if (error instanceof NetworkUnavailable || error instanceof NeverStarted) return error;
    throw error;
  });
  if (!(inOwn instanceof Error) && !inOwn.provesNothing) return inOwn;

  return withoutClash(run, { type: 'fixed', fixedPorts }).catch((error: unknown) => {
    // If only the first try got as far as running the service, its outcome tells the user more.
    if (!(error instanceof NetworkUnavailable) || inOwn instanceof NetworkUnavailable) throw error;
    if (inOwn instanceof Error) throw inOwn;
    return inOwn;
  });
}

/**
 * Runs the drill again if the command says that a port is in use. A port that is new to us is one more
 * fixed port, which a program of this machine has too. With a known one, the command clashed with
 * itself: $PORT named a port that it already opens for metrics or the like.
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
