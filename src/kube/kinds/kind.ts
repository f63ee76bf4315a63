import type { Field } from '../../base/field.ts';
import type { Unseen } from '../../base/unseen.ts';
import type { ApiResource } from '../objects/api-resource.ts';
import type { KubeObject, ObjectFinder } from '../objects/object.ts';
import type { ControllerType, Workload } from '../workloads/workload.ts';

/** One kind of object that makes pods. Code outside this folder asks a `Workload` for facts, and not for its kind. */
export interface WorkloadKind {
  /** Feeds `--cluster`, snapshots and the role that docs/clusters.md gives for them. */
  readonly resource: ApiResource;
  /** The name by which people know the kind, where `resource.kind` alone would not tell them. */
  readonly title?: string;
  readonly controller: ControllerType;
  /** Whether its controller replaces the pods when the template changes. */
  readonly rollsOut: boolean;
  /** The labels that its controller adds to the pods. Selectors can, and do, depend on them. */
  readonly podLabels: readonly string[];
  /** If it works through ReplicaSets: the pod label whose value ends the name of the pod's ReplicaSet. */
  readonly replicaSetHashLabel?: string;
  /** Returns where the object has its pod template, or undefined if it has none of its own. */
  templateOf(object: KubeObject): Field | undefined;
  read(object: KubeObject, find: ObjectFinder): readonly Workload[] | Unseen;
}

export function isScalableKind({ controller }: Pick<WorkloadKind, 'controller'>): boolean {
  return controller === 'replicas' || controller === 'stateful';
}
