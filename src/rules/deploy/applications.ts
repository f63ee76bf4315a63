import type { Chain } from '../../container/launchers/chain.ts';
import { liveProcessLinks } from '../../container/launchers/delivery.ts';
import type { InspectedContainer, InspectedContainers } from '../../inventory/containers.ts';
import { sharesProcesses } from '../../kube/pods/pod.ts';
import type { SignalHandler } from '../../servers/signal-handler.ts';
import { deliveryIn, isService } from '../containers.ts';

/** A container's main program, which the user wrote and whose source we have read. */
export interface Application {
  readonly inspected: InspectedContainer;
  readonly chain: Chain;
  /** The name of its runtime, such as "Node". */
  readonly runtime: string;
  readonly handler: SignalHandler;
}

export function* applicationsIn(images: InspectedContainers): Iterable<Application> {
  for (const { inspected, program } of images.programs()) {
    const { chain, reader, facts } = program;
    const handler = facts?.shutdown.handler;
    if (reader && handler && chain && !chain.isIncidental && isService(inspected, program))
      yield { inspected, chain, runtime: reader.name, handler };
  }
}

/** Whether a program with no handler runs right under an init, so the signal is meant to end it. */
export function isLeftToInit({ chain, handler }: Application): boolean {
  const hasListener = handler.isHandled || handler.ignoresAt !== undefined;
  return !hasListener && liveProcessLinks(chain).at(-1)?.kind === 'init';
}

/** Whether the stop signal may arrive. If it never does, only `signal-not-delivered` reports. */
export function mayGetSignal({ inspected, chain }: Application): boolean {
  return deliveryIn(inspected, chain).outcome !== 'fails';
}

/** Whether a program is PID 1, to which the kernel gives no signal that it has no handler for. */
export function isFirstProcess({ inspected, chain }: Application): boolean {
  return !sharesFirstPid(inspected) && liveProcessLinks(chain).length === 0;
}

export function isDeafAsFirstProcess(application: Application): boolean {
  return isFirstProcess(application) && needsParent(application.inspected, application.handler);
}

/** Whether the stop signal ends a program only while another process is PID 1. */
export function needsParent(
  inspected: InspectedContainer,
  handler: SignalHandler | undefined,
): boolean {
  if (!handler || sharesFirstPid(inspected)) return false;
  return !handler.isHandled && !handler.runtimeExits;
}

function sharesFirstPid({ workload }: InspectedContainer): boolean {
  return workload !== undefined && sharesProcesses(workload.pod);
}
