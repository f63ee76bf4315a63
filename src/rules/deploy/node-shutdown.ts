import type { Chain } from '../../image/chain/chain.ts';
import { standingLinks } from '../../image/chain/delivery.ts';

export const GRACEFUL_STEPS =
  'answer with `Connection: close`, keep listening for a few seconds, then close the server, and exit at a deadline';

/** Whoever puts an init straight in front of Node has chosen that the signal simply ends it. */
export function isLeftToInit(chain: Chain): boolean {
  return standingLinks(chain).at(-1)?.kind === 'init';
}
