import { type Change, push, set } from '../../base/change.ts';
import { unique } from '../../base/collections.ts';
import type { Unit } from '../../inventory/unit.ts';
import type { Service } from '../../kube/objects/service.ts';
import { showsPort } from '../../kube/pods/container.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import { isDormant, isJob, type Workload } from '../../kube/workloads/workload.ts';
import { defineRule, type Fix, mark } from '../rule.ts';
import { nameOf, podLabelMarks, titlesOf } from '../wording.ts';
import { mayDeclarePort } from './traffic.ts';

const LONGEST_PORT_NAME = 15;

export const serviceSelectsStrangers = defineRule({
  id: 'service-selects-strangers',
  operation: 'deploy',
  stake: 'requests',
  scope: 'serving',
  needs: ['services', 'ports'],
  severities: ['warning'],
  what: 'A Service also selects the pods of a Job or another workload that lack its numeric target port. Named ports reach only the pods that declare them, and clients of a headless Service choose for themselves, so neither is reported.',
  why: 'A running pod with no readiness probe is a ready endpoint. It gets its share of the connections and refuses them: for a migration Job, exactly during each release.',
  example: `
  kind: Deployment
  ---
  kind: Service
  spec:
    selector: {app: web}
    ports: [{port: 80, targetPort: 8080}]
  ---
  kind: Job
  spec:
    template:
      metadata:
-       labels: {app: web}
+       labels: {app: web-migrate}`,
  fix: {
    safety: 'unsafe',
    note: 'Relabelling the other pods may take them out of network policies. Narrowing the Service cuts off the running pods unless they have the new label first. Naming the target port has neither effect.',
  },

  *check({ inventory }) {
    for (const service of inventory.services) {
      const selected = inventory
        .workloadsOf(service.object)
        .filter(
          (each) =>
            inventory.hasPods(each) && runsBesideService(each, inventory.unitOf(each.object)),
        );
      if (service.isHeadless || selected.length < 2) continue;
      for (const { target } of service.ports) {
        if (typeof target !== 'number') continue;
        const servers = serversAmong(selected, target);
        const nonListeners = selected.filter(
          (each) => servers.length > 0 && !mayListen(each, target, servers),
        );
        if (nonListeners.length === 0) continue;
        yield {
          severity: 'warning',
          object: service.object,
          workloads: servers,
          message: `${nameOf(service.object)} sends some of its connections to ${titlesOf(nonListeners)}, where nothing declares port ${target}.`,
          marks: [
            mark(service.selectorField, `selects ${titlesOf(servers)}, and more`),
            ...podLabelMarks(nonListeners, 'match too'),
          ],
          help: 'use a named targetPort, or select a label that only the serving pods have',
          fix: namingFix(service, selected),
        };
        break;
      }
    }
  },
});

/** Names each target port that some of the selected pods lack. */
function namingFix({ ports }: Service, selected: readonly Workload[]): Fix | undefined {
  const inPods: Change[] = [];
  const inService: Change[] = [];
  for (const { field, name: own, target } of ports) {
    if (typeof target !== 'number') continue;
    const servers = serversAmong(selected, target);
    const listeners = selected.filter((each) => mayListen(each, target, servers));
    if (listeners.length === selected.length) continue;
    const inUse = unique(listeners.flatMap(({ pod }) => portOf(pod, target)?.name ?? []));
    if (inUse.length > 1) return undefined;
    const name = inUse[0] ?? (canNamePort(own, selected) ? own : `port-${target}`);
    for (const { pod } of listeners) {
      const naming = portNaming(pod, target, name);
      if (!naming) return undefined;
      inPods.push(...naming);
    }
    inService.push(set(field.get('targetPort'), name));
  }
  return {
    summary: 'name the target port, so that only pods which declare it are reached',
    changes: [...inPods, ...inService],
    effect:
      inPods.length > 0
        ? 'The running pods lack the name, and the Service would have no endpoints: roll out the workload first, and apply the Service after it.'
        : 'Any pod that is not in these files, and lacks a port of that name, gets no more traffic.',
  };
}

function portOf({ containers }: Pod, target: number) {
  return containers.flatMap(({ ports }) => ports).find(({ number }) => number === target);
}

/** A Service's port may have a name that is too long for a container's. */
function canNamePort(name: string | undefined, selected: readonly Workload[]): name is string {
  if (name === undefined || name.length > LONGEST_PORT_NAME || !/^[a-z]/.test(name)) return false;
  return !selected.some(({ pod }) => pod.containers.some((each) => mayDeclarePort(each, name)));
}

/** Names a port in the pod. Returns undefined if it is not known which container listens. */
function portNaming(pod: Pod, target: number, name: string): Change[] | undefined {
  const port = portOf(pod, target);
  if (port) return port.name === undefined ? [set(port.field.get('name'), name)] : [];
  const { containers } = pod;
  const container = containers.find((each) => containers.length === 1 || showsPort(each, target));
  return container && [push(container.field.get('ports'), { name, containerPort: target })];
}

function runsBesideService(workload: Workload, { sync }: Unit): boolean {
  return (
    !isDormant(workload) &&
    (workload.hook?.runs !== 'before-install' || sync?.runsInstallHooksAlways === true)
  );
}

/**
 * Returns the workloads that show the port. Ports need not be declared, so if none does, all long-
 * running ones count.
 */
function serversAmong(selected: readonly Workload[], port: number): Workload[] {
  const showing = selected.filter(({ pod }) =>
    pod.containers.some((each) => showsPort(each, port)),
  );
  return showing.length > 0 ? showing : selected.filter(({ isLongRunning }) => isLongRunning);
}

function mayListen(workload: Workload, port: number, servers: readonly Workload[]): boolean {
  if (servers.includes(workload)) return true;
  const { containers } = workload.pod;
  if (containers.some((each) => mayDeclarePort(each, port))) return true;
  // A canary that runs the same program and declares no ports listens on the same ones.
  const declaresNone = containers.every(({ ports }) => ports.length === 0);
  return (
    !isJob(workload) &&
    declaresNone &&
    servers.some((server) => programKeyOf(server) === programKeyOf(workload))
  );
}

function programKeyOf({ pod }: Workload): string {
  return JSON.stringify(
    pod.containers.map(({ image, field }) => [
      image.replace(/[:@][^/]*$/, ''),
      field.get('command').value,
      field.get('args').value,
    ]),
  );
}
