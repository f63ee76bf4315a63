import type { WorkloadReference } from './troubles.ts';

export const STEP_TYPES = [
  'cordon',
  'drain',
  'evicted',
  'blocked',
  'deleted',
  'preempted',
  'refused',
  'pending',
  'scheduled',
  'ready',
  'reboot',
  'node-added',
  'node-ready',
  'node-removed',
  'timeout',
  'switchover',
  'node-lost',
  'node-not-ready',
  'drained',
] as const;

export interface Step extends Partial<WorkloadReference> {
  readonly atSeconds: number;
  readonly type: (typeof STEP_TYPES)[number];
  readonly message: string;
  readonly pod?: string;
  readonly node?: string;
}

export const LANE_STATES = [
  'pending',
  'starting',
  'ready',
  'blocked',
  'lost',
  'terminating',
  'finished',
  'gone',
] as const;

export type LaneState = (typeof LANE_STATES)[number];

/**
 * The states of one pod over time. In an upgrade a lane shows a node instead, for which "pending"
 * means cordoned and "terminating" means draining.
 */
export interface Lane extends Partial<WorkloadReference> {
  readonly name: string;
  readonly node?: string;
  readonly spans: readonly { readonly state: LaneState; readonly fromSeconds: number }[];
}
