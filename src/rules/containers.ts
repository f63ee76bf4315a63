import { type Launch, programOf, serverOf } from '../container/launch.ts';
import type { Chain } from '../container/launchers/chain.ts';
import { type Delivery, deliveryOf, liveProcessLinks } from '../container/launchers/delivery.ts';
import { mustReplaceImage } from '../container/starter-image.ts';
import { formatCommand } from '../container/text.ts';
import type { InspectedContainer, InspectedUnit } from '../inventory/containers.ts';
import { sharesProcesses } from '../kube/pods/pod.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import type { Program } from '../servers/program.ts';
import { isPublicImage } from '../sources/images/public-images.ts';
import { mark, type Mark, type ProcessStep } from './rule.ts';
import { nameOf } from './wording.ts';

/** Names a container, as in "Deployment web" or "container proxy of Deployment web". */
export function subjectOf({
  object,
  workload,
  container,
}: Pick<InspectedContainer, 'object' | 'workload' | 'container'>): string {
  if (!workload || !container) return `the image of ${object.name}`;
  const isAlone = workload.pod.containers.length === 1;
  return isAlone ? nameOf(workload) : `container ${container.name} of ${nameOf(workload)}`;
}

/** Marks the manifest's `image`, to show which image a finding in a Dockerfile is about. */
export function imageMarks({ container, isBuiltHere }: InspectedContainer): Mark[] {
  return container && isBuiltHere
    ? [{ ...mark(container.field.get('image'), 'runs that image'), isIncidental: true }]
    : [];
}

export function deliveryIn({ workload }: InspectedContainer, chain: Chain): Delivery {
  return deliveryOf(chain, !(workload && sharesProcesses(workload.pod)));
}

/** Returns the commands that the container's preStop hook runs. */
export function hookCommandsOf(inspected: InspectedContainer): readonly Launch[] {
  const { preStop } = inspected.container ?? {};
  return preStop?.type === 'exec'
    ? inspected.commandsIn(preStop.command.map((value) => ({ value, at: preStop.field })))
    : [];
}

/** Whether the preStop hook may stop the server before the stop signal is sent. */
export function mayBeStoppedByHook(inspected: InspectedContainer): boolean {
  const { preStop } = inspected.container ?? {};
  if (!preStop || preStop.type === 'sleep') return false;
  return (
    preStop.mayTakeLonger ||
    hookCommandsOf(inspected).some(
      (launch) => programOf(launch).includes('kill') || serverOf(launch)?.daemon?.signalSentBy,
    )
  );
}

/** Lists the processes from PID 1 down, and flags the launcher at which the signal stops. */
export function processesOf(chain: Chain, stopsAt?: Chain['links'][number]): ProcessStep[] {
  const launchers = liveProcessLinks(chain).map((link) => ({
    command: link.title,
    stopsSignal: link === stopsAt,
  }));
  const isListed = chain.links.at(-1)?.launch === chain.end;
  return [
    ...launchers,
    { command: isListed ? '…' : formatCommand(chain.end.argv), stopsSignal: false },
  ];
}

/** Whether a program is a service. A Dockerfile with no workload may be a tool or a batch job. */
export function isService(
  { workload, image }: InspectedContainer,
  { reader, facts, chain }: Program,
): boolean {
  if (workload || image.exposedPorts.length > 0) return true;
  const handler = facts?.shutdown.handler;
  if (handler) return handler.listens || handler.takesJobs === true;
  return (
    (reader !== undefined && !reader.runsTools) ||
    (chain?.links.some((link) => link.runsStartScript) ?? false)
  );
}

/** Whether a workload has a container that may be the user's own build, and not a vendor's. */
export function runsOwnImage(workload: Workload, { images }: InspectedUnit): boolean {
  return workload.pod.containers.some(
    (each) =>
      images.of(each)?.isBuiltHere ||
      !isPublicImage(each.image) ||
      mustReplaceImage(each, workload),
  );
}
