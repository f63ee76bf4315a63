import type { Chain } from '../../container/launchers/chain.ts';
import { standingLinks } from '../../container/launchers/delivery.ts';
import type { InspectedContainer, InspectedContainers } from '../../inventory/containers.ts';
import type { SignalHandler } from '../../servers/signal-handler.ts';
import { deliveryIn, isService } from '../containers.ts';

/** A program of the user's own whose source we read, and which is what its container is there for. */
export interface Application {
  readonly inside: InspectedContainer;
  readonly chain: Chain;
  /** The name of its runtime, such as "Node". */
  readonly runtime: string;
  readonly handler: SignalHandler;
}

export function* applicationsIn(images: InspectedContainers): Iterable<Application> {
  for (const { inside, program } of images.programs()) {
    const { chain, reader, facts } = program;
    const handler = facts?.shutdown.handler;
    if (reader && handler && chain && !chain.isIncidental && isService(inside, program))
      yield { inside, chain, runtime: reader.name, handler };
  }
}

/** Whoever puts an init straight in front of a program with no handler has chosen that the signal ends it. */
export function isLeftToInit({ chain, handler }: Application): boolean {
  const hasListener = handler.isHandled || handler.ignoresAt !== undefined;
  return !hasListener && standingLinks(chain).at(-1)?.kind === 'init';
}

/** Whether the stop signal may arrive. If it never does, that is the one cause to report. */
export function isReached({ inside, chain }: Application): boolean {
  return deliveryIn(inside, chain).outcome !== 'fails';
}
