import { count } from '../base/words.ts';
import { maxOfResources } from '../kube/pods/resources.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import type { Workload } from '../kube/workloads/workload.ts';
import { DaemonSet } from './controllers/daemon-set.ts';
import { Deployment } from './controllers/deployment.ts';
import { ReplicaSet } from './controllers/replica-set.ts';
import { StatefulSet } from './controllers/stateful-set.ts';
import type { UpdateProgress } from './controllers/update.ts';
import { isActive, type Pod } from './pod.ts';
import { requirementsOfTemplate } from './scene/pod-requirements.ts';
import type { Scene, Subject } from './scene/scene.ts';
import { explainObstacles, remedyFor } from './scheduling-report.ts';
import { type Blocker, referenceTo, titleOfWorkload } from './troubles.ts';
import type { World } from './world.ts';

export function podsOf(world: World, subject: Subject): Pod[] {
  return world.controllersOf(subject).flatMap(({ pods }) => [...pods]);
}

/**
 * Returns what the next version's pods require. That includes what admission added to the current
 * pods, such as an injected sidecar.
 */
export function nextTemplateOf(
  workload: Workload,
  { inventory }: Scene,
  current: PodRequirements | undefined,
): PodRequirements {
  const next = requirementsOfTemplate(workload, 'next', inventory);
  if (!current || !workload.object.isLive) return next;
  const amounts = new Map([
    ...next.requests,
    ...current.requests.filter(
      ([name, amount]) => amount > (next.requests.find(([own]) => own === name)?.[1] ?? 0),
    ),
  ]);
  const resources = {
    requests: maxOfResources(next.resources.requests, current.resources.requests),
    limits: maxOfResources(next.resources.limits, current.resources.limits),
  };
  return {
    ...next,
    resources,
    requests: [...amounts],
    priority: current.priority,
    tolerations: [...next.tolerations, ...current.tolerations],
  };
}

/** Brings a workload to another size, and lets that settle. */
export function resize(world: World, subject: Subject, replicas: number): void {
  const sets = world
    .controllersOf(subject)
    .filter((each) => each instanceof ReplicaSet || each instanceof StatefulSet);
  for (const [at, set] of sets.toSorted((a, b) => b.replicas - a.replicas).entries()) {
    set.replicas = at === 0 ? replicas : 0;
    world.wake(set);
  }
  world.finish();
  world.restartClock();
}

/** Plays a rollout as far as it gets. Returns `undefined` if the workload does not roll. */
export function rollOut(
  world: World,
  subject: Subject,
  workload: Workload,
  { replicas, isBroken }: { replicas: number; isBroken: boolean },
): UpdateProgress | undefined {
  const controllers = world.controllersOf(subject);
  const [first] = controllers;
  const { strategy } = workload;
  if (
    !first ||
    !strategy ||
    strategy.type === 'OnDelete' ||
    workload.spec.get('paused').value === true
  )
    return undefined;
  const update = {
    strategy,
    isBroken,
    template: nextTemplateOf(workload, world.scene, first.record.template),
  };
  for (const pod of podsOf(world, subject).filter(isActive)) world.journal.show(pod);

  const rollsItself = first instanceof StatefulSet || first instanceof DaemonSet;
  const sets = controllers.filter((each) => each instanceof ReplicaSet);
  const rollout = rollsItself
    ? first
    : new Deployment(world, { ...first.record, replicas }, sets, update);
  if (rollsItself) first.rollOut(update);
  else world.addController(rollout);
  world.finish();
  return rollout;
}

/** Explains why a rollout has stopped before its end. */
export function stallOf(
  world: World,
  subject: Subject,
  workload: Workload,
  rollout: UpdateProgress | undefined,
): Blocker {
  const reference = referenceTo(subject);
  const stall = (reason: string, help: string) => ({
    ...reference,
    reason,
    help: { target: titleOfWorkload(reference), remedy: help },
    nodes: [],
  });
  if (workload.spec.get('paused').value === true) return stall('it is paused', 'resume it');
  if (!rollout)
    return stall(
      'its strategy is OnDelete, which replaces no pod',
      'delete its pods, or use RollingUpdate',
    );

  const pods = podsOf(world, subject).filter(isActive);
  const pending = pods.findLast(({ node }) => node === undefined);
  const refusal = world.controllersOf(subject).flatMap((each) => each.refusal ?? [])[0];
  const makeWay =
    workload.controller === 'daemon'
      ? 'set maxSurge: 0 and maxUnavailable: 1'
      : 'raise maxUnavailable so that an old pod makes way';
  if (pending) {
    const obstacles = world.scheduler.obstaclesTo(pending);
    const help =
      workload.controller === 'stateful'
        ? remedyFor(obstacles)
        : `${makeWay}, or ${remedyFor(obstacles)}`;
    return stall(`${pending.name} stays Pending: ${explainObstacles(obstacles)}`, help);
  }
  if (refusal) return stall(refusal, `raise the quota, or ${makeWay}`);
  const detached = pods.find((pod) => world.awaitingVolume.has(pod));
  if (detached)
    return stall(
      `${detached.name} waits on ${detached.node} for a ReadWriteOnce volume that an old pod holds on another node`,
      'use the Recreate strategy',
    );
  const unready = pods.filter(({ isReady }) => !isReady).length;
  if (unready > 0)
    return stall(
      `${count(unready, 'pod')} of it ${unready === 1 ? 'is' : 'are'} not ready, and the rollout waits for ${unready === 1 ? 'it' : 'them'}`,
      'mend or delete the failing pods',
    );
  return stall('its partition holds the other pods back', 'lower rollingUpdate.partition');
}
