import type { Reply } from '../log.ts';
import type { Attempt, Network, Protocol, RequestSpec } from '../protocols/protocol.ts';
import { unlessAborted } from '../waiting.ts';

export interface Destination<Target> extends Network<Target> {
  /** Whether an open connection to this target brings it the client's next request too. */
  keepsSendingTo(target: Target): boolean;
  /** Whether a request that finds no endpoint stands for one that another replica would answer. */
  readonly hasOtherReplicas?: boolean;
  classify(attempt: Attempt<Target>): Reply;
}

/** One request that is sent with nothing else going on. */
export interface Trial<Target = unknown> {
  readonly protocol: Protocol;
  readonly attempt: Attempt<Target>;
}

/** A gRPC server gives this status to any other request. */
const UNSUPPORTED_MEDIA_TYPE = 415;

/** Sends one request in each protocol in turn, until the server understands one. */
export async function tryProtocols<Target>(
  [protocol, ...others]: readonly [Protocol, ...Protocol[]],
  request: RequestSpec,
  network: Network<Target>,
  signal: AbortSignal,
): Promise<Trial<Target>> {
  const client = protocol.open(request, network, false);
  const attempt = await unlessAborted(client.send(AbortSignal.abort()), signal).finally(() =>
    client.close(),
  );
  const [next, ...rest] = others;
  if (!next || !isMisunderstood(attempt)) return { protocol, attempt };
  const later = await tryProtocols([next, ...rest], request, network, signal);
  return isMisunderstood(later.attempt) ? { protocol, attempt } : later;
}

function isMisunderstood(attempt: Attempt<unknown>): boolean {
  return 'status' in attempt
    ? attempt.status === UNSUPPORTED_MEDIA_TYPE
    : attempt.route?.connection.wasAccepted === true && !attempt.timedOut && !attempt.wasAnswering;
}
