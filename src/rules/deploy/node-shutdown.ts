import { standingLinks } from '../../image/chain/delivery.ts';
import { deliveryIn, type NodeServer } from '../insides.ts';

export const GRACEFUL_STEPS =
  'answer with `Connection: close`, keep listening for a few seconds, then close the server, and exit at a deadline; `node --import seatrial-runtime/auto` does all of that';

/** Whoever puts an init straight in front of Node, with no handler, has chosen that the signal ends it. */
export function isLeftToInit({ chain, shutdown }: NodeServer): boolean {
  const hasListener = shutdown.isHandled || shutdown.ignoresAt !== undefined;
  return !hasListener && standingLinks(chain).at(-1)?.kind === 'init';
}

/** Where the signal never arrives, that is the one cause to report. */
export function isReached({ inside, chain }: NodeServer): boolean {
  return deliveryIn(inside, chain).outcome !== 'fails';
}
