import type { Field } from '../../base/field.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { NodeSet } from '../../inventory/node-set.ts';
import type { Budget } from '../../kube/disruption/budget.ts';
import type { Labels } from '../../kube/objects/labels.ts';
import type { PodStatus } from '../../kube/pods/pod-status.ts';
import type { PodRequirements } from '../../kube/scheduling/pod-requirements.ts';
import type { Workload } from '../../kube/workloads/workload.ts';

/** What pods are counted under: their top owner. */
export interface Subject {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** Nothing for an owner of a kind that we do not know, or that is not in the input. */
  readonly workload: Workload | undefined;
  /** Every pod of it that runs is unready, so new ones will be too. */
  isFailing: boolean;
}

/** "Deployment/web" */
export function referenceOf({ kind, name }: Subject): string {
  return `${kind}/${name}`;
}

/** What makes a pod again when it goes. */
export interface ControllerRecord {
  readonly type: 'replicas' | 'stateful' | 'daemon' | 'job';
  readonly kind: string;
  readonly name: string;
  readonly subject: Subject;
  readonly template: PodRequirements;
  readonly replicas: number;
  /** What a budget finds when it asks for the size: a Deployment's, for a ReplicaSet. Nothing if it has none. */
  readonly scale: { readonly owner: object; readonly replicas: number } | undefined;
  /** It has no pods in the input, so we place them. */
  readonly isAssumed: boolean;
}

export interface PodRecord extends PodStatus {
  readonly name: string;
  readonly subject: Subject;
  readonly controller: ControllerRecord | undefined;
  readonly requirements: PodRequirements;
  readonly field: Field;
}

/** A cluster just before an operation. It never changes, so every rehearsal can start from it. */
export interface Scene {
  readonly inventory: Inventory;
  readonly nodeSet: NodeSet;
  readonly pods: readonly PodRecord[];
  readonly controllers: readonly ControllerRecord[];
  /** By the labels of a kind of pod, which stand for its namespace too. */
  readonly budgetsOf: ReadonlyMap<Labels, readonly Budget[]>;
  /** Some pods are where we put them, not where the input shows them. */
  readonly isPlacementAssumed: boolean;
}
