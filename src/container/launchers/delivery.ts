import type { Behaviour, Chain, Link } from './chain.ts';

/** How the stop signal fails to stop a program in good order. */
export interface Failure {
  readonly type:
    /** PID 1 or a process below it ignores the signal, and everything runs on until SIGKILL. */
    | 'ignored'
    /** PID 1 exits before the program gets the signal, which kills the program. */
    | 'untold'
    /** The program gets the signal, but PID 1 exits without waiting, which kills the program. */
    | 'unawaited';
  readonly link: Link;
  readonly behaviour: Behaviour;
}

export type Delivery =
  | { readonly outcome: 'delivered' | 'unknown' }
  /** The outcome is "may-fail" if it depends on a shell or a version that we do not know. */
  | { readonly outcome: 'fails' | 'may-fail'; readonly failure: Failure };

type Result = Failure | 'delivered' | 'unknown';

interface Signalling {
  /** Whether the process is PID 1 of its namespace, because none above it has stayed alive. */
  readonly isFirst: boolean;
  /** Whether the signal goes to every process below, instead of from parent to child. */
  readonly isBroadcast: boolean;
  /** The failure of a process above that has passed the signal on and is not waiting. */
  readonly unawaited?: Failure;
}

/** @param ownsFirstPid False if the pod shares a PID namespace, so PID 1 is not the container's. */
export function deliveryOf({ links, unseen, signal }: Chain, ownsFirstPid: boolean): Delivery {
  // Shells ignore some other signals instead of dying, and then wait after all.
  const killsShells = (signal?.value ?? 'TERM') === 'TERM';

  function resultsFrom(index: number, signalling: Signalling): Result[] {
    const link = links[index];
    const { isFirst, isBroadcast, unawaited } = signalling;
    if (!link) return [unawaited ?? (unseen === undefined ? 'delivered' : 'unknown')];
    const onward = (change: Partial<Signalling>) =>
      resultsFrom(index + 1, { ...signalling, isFirst: false, ...change });
    const distinct = link.behaviours.filter(
      (each, at, all) => all.findIndex(({ relay }) => relay === each.relay) === at,
    );
    return distinct.flatMap((behaviour): Result[] => {
      const failure = (type: Failure['type']) => ({ type, link, behaviour });
      switch (behaviour.relay) {
        case 'replaced':
          return onward({ isFirst });
        case 'forwards':
          return onward({});
        case 'group':
          return onward({ isBroadcast: true });
        case 'direct':
          return resultsFrom(links.length, signalling);
        case 'holds':
          if (isBroadcast) return onward({});
          return [failure(unawaited ? 'untold' : 'ignored')];
        case 'leaves':
          return onward({ unawaited: unawaited ?? failure('unawaited') });
        case 'none':
          if (isBroadcast) return [killsShells ? failure('unawaited') : 'unknown'];
          return [failure(isFirst ? 'ignored' : 'untold')];
        case 'strands':
          return [failure(isBroadcast ? 'unawaited' : 'untold')];
        case 'unknown':
          return [unawaited ?? 'unknown'];
      }
    });
  }

  const results = resultsFrom(0, { isFirst: ownsFirstPid, isBroadcast: false });
  const failures = results.filter((result) => typeof result === 'object');
  // Prefer a failure that does not depend on anything unknown, since it says the most.
  const failure = failures.find(({ behaviour }) => !behaviour.condition) ?? failures[0];
  if (!failure) return { outcome: results.includes('unknown') ? 'unknown' : 'delivered' };
  return { outcome: failures.length === results.length ? 'fails' : 'may-fail', failure };
}

/** Returns the links that are, or may be, processes of their own when the container runs. */
export function liveProcessLinks({ links }: Chain): Link[] {
  return links.filter(({ behaviours }) => behaviours.some(({ relay }) => relay !== 'replaced'));
}
