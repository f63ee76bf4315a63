import { type Launch, programOf, serverOf } from '../container/launch.ts';
import type { Chain } from '../container/launchers/chain.ts';
import { type Delivery, deliveryOf, standingLinks } from '../container/launchers/delivery.ts';
import { spell } from '../container/text.ts';
import type { InspectedContainer } from '../inventory/containers.ts';
import { sharesProcesses } from '../kube/pods/pod.ts';
import type { Program } from '../servers/program.ts';
import { mark, type Mark, type ProcessStep } from './rule.ts';
import { nameOf } from './wording.ts';

/** "Deployment web", "container proxy of Deployment web", or "the image of api/Dockerfile". */
export function subjectOf({ object, workload, container }: InspectedContainer): string {
  if (!workload || !container) return `the image of ${object.name}`;
  const isAlone = workload.pod.containers.length === 1;
  return isAlone ? nameOf(workload) : `container ${container.name} of ${nameOf(workload)}`;
}

/** Ties a finding in a Dockerfile to the manifest, and so shows which image it was taken for. */
export function imageMarks({ container, hasDockerfile }: InspectedContainer): Mark[] {
  return container && hasDockerfile
    ? [{ ...mark(container.field.get('image'), 'runs that image'), isIncidental: true }]
    : [];
}

export function deliveryIn({ workload }: InspectedContainer, chain: Chain): Delivery {
  return deliveryOf(chain, !(workload && sharesProcesses(workload.pod)));
}

/** What its preStop hook runs. */
export function hookCommandsOf(inside: InspectedContainer): readonly Launch[] {
  const { preStop } = inside.container ?? {};
  return preStop?.type === 'exec'
    ? inside.commandsIn(preStop.command.map((value) => ({ value, at: preStop.field })))
    : [];
}

/** Whether the preStop hook may stop the server by itself, so that the signal finds nothing left to do. */
export function mayBeStoppedByHook(inside: InspectedContainer): boolean {
  const { preStop } = inside.container ?? {};
  if (!preStop || preStop.type === 'sleep') return false;
  return (
    preStop.mayTakeLonger ||
    hookCommandsOf(inside).some(
      (launch) => programOf(launch).includes('kill') || serverOf(launch)?.daemon?.signalSentBy,
    )
  );
}

/** From PID 1 down. */
export function processesOf(chain: Chain, stopsAt?: Chain['links'][number]): ProcessStep[] {
  const launchers = standingLinks(chain).map((link) => ({
    command: link.title,
    stopsSignal: link === stopsAt,
  }));
  const isListed = chain.links.at(-1)?.launch === chain.end;
  return [...launchers, { command: isListed ? '…' : spell(chain.end.argv), stopsSignal: false }];
}

/** A Dockerfile on its own may as well be a tool or a batch job, which no rollout ever stops. */
export function isService(
  { workload, image }: InspectedContainer,
  { reader, facts, chain }: Program,
): boolean {
  if (workload || image.exposedPorts.length > 0) return true;
  const handler = facts?.shutdown.handler;
  if (handler) return handler.listens;
  return reader !== undefined || (chain?.links.some((link) => link.runsStartScript) ?? false);
}
