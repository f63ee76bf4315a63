import { NeverStarted } from '../never-started.ts';
import type { Conclusion } from '../outcome.ts';
import { FixedPorts, portsInUseIn } from './fixed-ports.ts';
import type { NetworkChoice } from './network.ts';
import { NetworkUnavailable } from './pod-networks.ts';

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
  const earlier = await run({ type: first, fixedPorts }).catch((error: unknown) => {
    const mayNeedOtherHosts = first === 'own' && error instanceof NeverStarted;
    if (error instanceof NetworkUnavailable || mayNeedOtherHosts) return error;
    throw error;
  });
  if (!(earlier instanceof Error || (first === 'own' && earlier.provesNothing))) return earlier;
  return run({ type: second, fixedPorts }).catch((error: unknown) => {
    const saysMore = first === 'fixed' || !(earlier instanceof NetworkUnavailable);
    if (!(error instanceof NetworkUnavailable && saysMore)) throw error;
    if (earlier instanceof Error) throw earlier;
    return earlier;
  });
}

function fixedPortsShownBy(error: unknown): readonly number[] | undefined {
  if (error instanceof FixedPorts) return error.ports;
  if (!(error instanceof NeverStarted)) return undefined;
  return error.otherPorts.length > 0 ? error.otherPorts : portsInUseIn(error.output);
}
