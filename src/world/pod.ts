import { getOrCreate } from '../base/collections.ts';
import type { Field } from '../base/field.ts';
import type { Phase } from '../kube/pods/pod-status.ts';
import { DEFAULT_GRACE_SECONDS, terminationTimes } from '../kube/pods/termination.ts';
import type { PodRequirements } from '../kube/scheduling/pod-requirements.ts';
import type { ControllerRecord, Subject } from './scene/scene.ts';

/** A pod in a running simulation. Only the World changes it. */
export interface Pod {
  readonly name: string;
  readonly subject: Subject;
  readonly requirements: PodRequirements;
  readonly owner: Controller | undefined;
  /** The only node that the pod may run on. DaemonSet pods have one. */
  readonly pinnedTo: string | undefined;
  readonly isStatic: boolean;
  /** The pod as the input has it. One that is made in the simulation has none. */
  readonly field?: Field | undefined;
  readonly isStuck: boolean;
  node: string | undefined;
  phase: Phase;
  isReady: boolean;
  /** Whether the pod has been ready for its workload's minReadySeconds. */
  isAvailable: boolean;
  isTerminating: boolean;
  isGone: boolean;
  /** Whether its node has gone silent. */
  isLost?: boolean;
}

export interface Controller {
  readonly record: ControllerRecord;
  /** The controller's pods that still exist. */
  readonly pods: Set<Pod>;
  /** Why the controller's last attempt to create a pod was refused. */
  refusal?: string | undefined;
  /** Called whenever a pod of the controller's workload has changed. */
  reconcile(): void;
  /** Called when one of the controller's pods no longer exists. */
  noteGone?(pod: Pod): void;
}

export function isActive({ phase, isTerminating }: Pod): boolean {
  return !isTerminating && (phase === 'Pending' || phase === 'Running');
}

export type PodState =
  'pending' | 'starting' | 'ready' | 'lost' | 'terminating' | 'finished' | 'gone';

export function stateOf(pod: Pod): PodState {
  if (pod.isGone) return 'gone';
  if (pod.isTerminating) return 'terminating';
  if (!isActive(pod)) return 'finished';
  if (pod.isLost) return 'lost';
  if (pod.isReady) return 'ready';
  return pod.node === undefined ? 'pending' : 'starting';
}

/** Manifests do not say how long an image takes to start or to stop, so these stand in. */
export const ASSUMED_SECONDS = { start: 5, stop: 2, newNode: 90, reboot: 60 } as const;

export function secondsToReady({ pod }: PodRequirements): number {
  return getOrCreate(startSeconds, pod, () => longestDelayIn(pod));
}

const startSeconds = new WeakMap<object, number>();

function longestDelayIn(pod: PodRequirements['pod']): number {
  const delays = pod.containers.flatMap(({ readiness, startup }) =>
    [readiness, startup].map((probe) => probe?.timing?.initialDelaySeconds ?? 0),
  );
  return Math.max(ASSUMED_SECONDS.start, ...delays);
}

export function secondsToStop({ pod }: PodRequirements, usesWholeGrace: boolean): number {
  let sleep = 0;
  for (const { preStop } of pod.containers) sleep = Math.max(sleep, preStop?.sleepSeconds ?? 0);
  const { signalAt, killAt } = terminationTimes(pod.graceSeconds ?? DEFAULT_GRACE_SECONDS, sleep);
  return usesWholeGrace ? killAt : Math.min(signalAt + ASSUMED_SECONDS.stop, killAt);
}
