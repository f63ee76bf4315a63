import type { Field } from '../../base/field.ts';
import type { Hook } from '../objects/hook.ts';
import type { KubeObject } from '../objects/object.ts';
import type { Selector } from '../objects/selector.ts';
import type { Pod } from '../pods/pod.ts';
import type { Operator, PodGroup } from './operator.ts';
import type { Strategy } from './strategy.ts';

/**
 * The built-in controller that a workload behaves like, which is what simulations play: a ReplicaSet,
 * a StatefulSet, a DaemonSet, a Job, or none for a bare pod.
 */
export type ControllerType = 'replicas' | 'stateful' | 'daemon' | 'job' | 'none';

/** An object that makes pods, and the facts about it that hold whatever its kind. */
export interface Workload {
  readonly object: KubeObject;
  /** The kind it was read as. Grouped pods keep "Pod" though `object` takes their owner's name. */
  readonly kind: string;
  readonly controller: ControllerType;
  readonly spec: Field;
  readonly pod: Pod;
  /** The selector in force. Old API versions copy it from the pods' labels. */
  readonly selector: Selector | undefined;
  readonly selectorField: Field;
  /** The count as written. It is undefined for a placeholder and for a DaemonSet. */
  readonly replicas: number | undefined;
  /** Whether it has a replica count that autoscalers can set and budgets can read. */
  readonly isScalable: boolean;
  /** Whether its pods run until they are stopped, and not to completion. */
  readonly isLongRunning: boolean;
  /** Whether its kind replaces the pods when the template changes. */
  readonly rollsOut: boolean;
  /** How pods are replaced. It is undefined if the kind never does so or it is unreadable. */
  readonly strategy: Strategy | undefined;
  readonly hook: Hook | undefined;
  /** The workload whose pod template this one borrows. That workload is not checked on its own. */
  readonly lender?: { readonly object: KubeObject; readonly keepsItsPods: boolean };
  /** The operator that runs it. Its `spec` and `pod` are then not the user's to edit. */
  readonly operator?: Operator;
  /** It is set where an operator labels the pods, so that they differ from each other or from `pod`. */
  readonly podGroups?: readonly PodGroup[];
  /** The field that sets the number of pods, if that is not `spec.replicas`. */
  readonly replicasField?: Field;
}

/** Whether its operator is one that we know, and so is trusted with what runs in the containers. */
export function hasKnownOperator({ operator }: Workload): boolean {
  return operator?.name !== undefined;
}

/** Whether all of these have an operator that may move their pods itself when a budget holds them. */
export function mayBeMovedByOperator(workloads: readonly Workload[]): boolean {
  return workloads.length > 0 && workloads.every(({ operator }) => operator?.mayStepIn);
}

export function isJob({ controller }: Workload): boolean {
  return controller === 'job';
}

/** Returns the spec of a Job, or of the Jobs that a CronJob makes. */
export function jobSpecOf({ kind, spec }: Workload): Field {
  return kind === 'CronJob' ? spec.get('jobTemplate', 'spec') : spec;
}

/** Whether a Job's pods go away once they finish. Until they do, budgets still count them. */
export function removesFinishedPods(workload: Workload): boolean {
  const { spec, hook } = workload;
  return (
    hook?.isDeletedOnSuccess === true ||
    jobSpecOf(workload).get('ttlSecondsAfterFinished').isSet ||
    spec.get('successfulJobsHistoryLimit').value === 0
  );
}

/** Whether it makes pods only on request, like a suspended Job, a test or a removal hook. */
export function isDormant({ spec, hook }: Workload): boolean {
  const isHeld = spec.get('suspend').value === true || spec.get('parallelism').value === 0;
  return isHeld || hook?.runs === 'on-request';
}

export function podLabelsField({ pod }: Workload): Field {
  return pod.field.get('metadata', 'labels');
}
