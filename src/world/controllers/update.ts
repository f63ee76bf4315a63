import type { PodRequirements } from '../../kube/scheduling/pod-requirements.ts';
import type { Strategy } from '../../kube/workloads/strategy.ts';

/** A new version of a workload's template, and how it is to be rolled out. */
export interface Update {
  readonly template: PodRequirements;
  readonly strategy: Strategy;
  /** Whether the pods of the new version never get ready. */
  readonly isBroken: boolean;
}

export interface UpdateProgress {
  /** How many pods there should be, and how many of them are of the new version and available. */
  readonly progress: { readonly wanted: number; readonly updated: number };
}
