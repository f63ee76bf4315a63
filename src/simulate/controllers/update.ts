import type { Strategy } from '../../kube/rollout.ts';
import type { Demands } from '../../kube/scheduling/demands.ts';

/** A new version of a workload's template, and how it is to be rolled out. */
export interface Update {
  readonly template: Demands;
  readonly strategy: Strategy;
  /** Its pods never get ready. */
  readonly isBroken: boolean;
}

export interface Rollout {
  /** How many pods there should be, and how many of them are of the new version and available. */
  readonly progress: { readonly wanted: number; readonly updated: number };
}
