import type { ScalingStep } from '../kube/autoscaling.ts';
import type { Problem } from '../source/problem.ts';

/** What `simulate` gives, and `--format json` prints. Later releases only add to it. */
export interface SimulationResult {
  readonly version: 1;
  readonly operation: 'drain' | 'deploy' | 'restart' | 'upgrade';
  /** As Kubernetes usually chooses. */
  readonly outcome: 'completes' | 'blocked';
  /** False if other choices that the scheduler or a controller is free to make give the other outcome. */
  readonly certain: boolean;
  readonly summary: string;
  readonly seconds: number;
  readonly steps: readonly Step[];
  /** Still on the node, not rolled out, or not back, when nothing more can happen. */
  readonly blocked: readonly Blocked[];
  /** Left with a Pending pod. */
  readonly unschedulable: readonly Unschedulable[];
  /** What went wrong only under other choices, or would under another condition. */
  readonly risks: readonly Trouble[];
  /** The workloads that drop to no ready pod, or end with fewer than they had. */
  readonly downtime: readonly Downtime[];
  /** The least that must change. */
  readonly changes: readonly string[];
  readonly timeline: readonly Lane[];
  /** What the input did not show, and what was taken in its place. */
  readonly assumptions: readonly string[];
  readonly problems: readonly Problem[];
  /** For a drain: the flags without which `kubectl drain` evicts nothing. */
  readonly flags?: readonly DrainFlag[];
  readonly rollout?: RolloutFigures;
  /** With `--cpu`. */
  readonly autoscaler?: AutoscalerForecast;
  /** For a restart: the pods that their kubelet fails. */
  readonly refused?: readonly RefusedPod[];
}

export interface WorkloadReference {
  /** KIND/NAME of the top owner. */
  readonly workload: string;
  readonly namespace: string;
}

export interface Trouble extends WorkloadReference {
  readonly reason: string;
}

export interface Blocked extends Trouble {
  /** It is so under every choice that was tried. */
  readonly certain: boolean;
  readonly nodes: readonly string[];
  readonly budgets?: readonly string[];
  /** What Kubernetes itself says. */
  readonly message?: string;
  readonly help: string;
}

export interface Unschedulable extends Trouble {
  readonly certain: boolean;
  readonly pods: number;
  /** It had a Pending pod before the operation too. */
  readonly wasPending: boolean;
  /** Why on each node, with like nodes together. */
  readonly obstacles: readonly { readonly reason: string; readonly nodes: readonly string[] }[];
  readonly help: string;
}

export interface Downtime extends WorkloadReference {
  readonly readyBefore: number;
  readonly fewestReady: number;
  readonly readyAfter: number;
}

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
  'terminating',
  'finished',
  'gone',
] as const;
export type LaneState = (typeof LANE_STATES)[number];

/** The life of a pod; in an upgrade, of a node, for which "pending" is cordoned and "terminating" is draining. */
export interface Lane extends Partial<WorkloadReference> {
  readonly name: string;
  readonly node?: string;
  readonly spans: readonly { readonly state: LaneState; readonly fromSeconds: number }[];
}

export interface DrainFlag {
  readonly flag: string;
  readonly reason: string;
}

export interface RolloutFigures {
  readonly replicas: number;
  readonly updated: number;
  readonly fewestAvailable: number;
  /** Terminating pods too, if each uses its whole grace period. */
  readonly mostAlive: number;
  /** Where the same rollout stops if its new pods never get ready. */
  readonly badImage: { readonly available: number; readonly newPods: number };
}

export interface AutoscalerForecast {
  readonly name: string;
  readonly utilisationPercent: number;
  readonly targetPercent: number;
  readonly fromReplicas: number;
  readonly steps: readonly ScalingStep[];
  readonly summary: string;
}

export interface RefusedPod extends Trouble {
  readonly pod: string;
  readonly node: string;
  /** As in the pod's status: "NodeAffinity". */
  readonly status: string;
}
