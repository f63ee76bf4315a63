import { unique } from '../../base/collections.ts';
import { InputError } from '../../base/problem.ts';
import { list } from '../../base/words.ts';
import { portsInUseIn } from '../networks/fixed-ports.ts';
import { listenersHeldBy, processTreeOf } from '../processes/procfs.ts';
import { lastLinesOf } from '../redaction/output.ts';
import type { Pod } from './pod.ts';

const MOST_NAMED_VARIABLES = 12;

/** Thrown when the service never starts, which is bad input rather than a failed drill. */
export class NeverStarted extends InputError {
  /**
   * @param otherPorts The ports that it listens on, if the one for its traffic is not among them.
   * @param portsInUse The ports that it says it could not bind, if it says any such thing.
   */
  constructor(
    message: string,
    readonly output: string,
    readonly otherPorts: readonly number[] = [],
    readonly portsInUse?: readonly number[],
  ) {
    super(message);
  }
}

export function describeUnsupplied(unsupplied: readonly string[]): string {
  return `These had no value: ${list(unsupplied, MOST_NAMED_VARIABLES)}. Give them with --env-file.`;
}

export async function whyNotStarted(
  pod: Pod,
  waitedSeconds: number,
  unsupplied: readonly string[],
): Promise<NeverStarted> {
  const { cause, otherPorts } = await causeOf(pod, `after ${waitedSeconds} s`);
  const variables = unsupplied.length > 0 ? ` ${describeUnsupplied(unsupplied)}` : '';
  const message = `The service did not start: ${cause}.${variables}`;
  return new NeverStarted(message, lastLinesOf(pod.output), otherPorts, portsInUseIn(pod.output));
}

async function causeOf(
  pod: Pod,
  waited: string,
): Promise<{ cause: string; otherPorts?: number[] }> {
  const ending = pod.containers.map((each) => each.ending).find(Boolean);
  if (ending) return { cause: `it ended with ${ending}` };
  if (await pod.isListening()) {
    const probe = pod.containers.map(({ failingProbe }) => failingProbe).find(Boolean);
    return { cause: `it listens, but ${waited} ${probe ?? 'its probes had not passed'}` };
  }

  const listeners = await listenersHeldBy(processTreeOf(await pod.containers[0]?.running?.pid()));
  const wanted = pod.sandbox.isBehindProxy
    ? `port ${pod.port} of every address`
    : `127.0.0.1, on the port in $PORT, which was ${pod.port}`;
  if (listeners.length === 0)
    return {
      cause: `nothing was listening ${waited}. It must listen on ${wanted}. For a worker that takes no requests, add --protocol none`,
    };
  const addresses = unique(listeners.map(({ host, port }) => `port ${port} of ${host}`));
  const ports = unique(listeners.map(({ port }) => port));
  return {
    cause: `${waited} it listened only on ${list(addresses)}. It must listen on ${wanted}`,
    otherPorts: ports.includes(pod.port) ? [] : ports,
  };
}
