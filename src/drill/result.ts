import type { Lane } from '../world/timeline.ts';

/** What `drill` gives, and `--format json` prints. Later releases only add to it. */
export interface DrillResult {
  readonly version: 1;
  readonly drill: 'deploy' | 'peak' | 'restart';
  readonly outcome: 'survives' | 'fails';
  readonly summary: string;
  readonly seconds: number;
  readonly requests: Requests;
  readonly restarts: number;
  readonly events: readonly DrillEvent[];
  /** The lost requests by cause, most first. */
  readonly losses: readonly Loss[];
  /** Kept-alive connections that a stopping pod closed without notice. Each could have caught a request. */
  readonly silentCloses: number;
  readonly diagnoses: readonly Diagnosis[];
  readonly timeline: readonly Lane[];
  readonly traffic: TrafficSeries;
  /** How the stage differs from the manifest or from Kubernetes. */
  readonly notes: readonly string[];
  /** For a deploy: the settings that were measured to be enough. No grace period is for a server that never exits. */
  readonly enough?: { readonly preStopSeconds: number; readonly graceSeconds?: number };
  readonly peak?: PeakFigures;
  readonly restart?: RestartFigures;
}

export interface Requests {
  readonly sent: number;
  readonly ok: number;
  /** A deliberate 503 or 429 under overload. */
  readonly shed: number;
  /** Everything else that is not a whole, good reply. */
  readonly lost: number;
}

/** The requests over time, each counted when it ended. */
export interface TrafficSeries {
  readonly intervalSeconds: number;
  /** Only those in which a request ended. */
  readonly intervals: readonly TrafficInterval[];
}

export interface TrafficInterval extends Omit<Requests, 'sent'> {
  /** When it begins. */
  readonly atSeconds: number;
  /** Of its good replies, if it had any. */
  readonly medianMs?: number;
  readonly p99Ms?: number;
}

export const LOSS_CAUSES = [
  'refused-before-removal',
  'cut-in-flight',
  'reset-on-reuse',
  'sent-before-ready',
  'killed-at-deadline',
  'restarted',
  'no-endpoint',
  'timed-out',
  'bad-status',
] as const;
export type LossCause = (typeof LOSS_CAUSES)[number];

export interface Loss {
  readonly cause: LossCause;
  readonly count: number;
  /** The first of them: "ECONNRESET", "status 502". */
  readonly example: string;
}

export const EVENT_TYPES = [
  'started',
  'ready',
  'unready',
  'deleted',
  'pre-stop',
  'signalled',
  'endpoint-removed',
  'exited',
  'killed',
  'probe-failed',
  'restarted',
  'frozen',
  'load',
  'lost',
] as const;

export interface DrillEvent {
  readonly atSeconds: number;
  readonly type: (typeof EVENT_TYPES)[number];
  readonly message: string;
  readonly pod?: string;
}

export interface Diagnosis {
  readonly message: string;
  /** The last that the service printed, where that shows the cause. */
  readonly output?: string;
  /** The rule of `check` that predicts it. */
  readonly rule?: string;
  readonly fix: string;
}

export interface LoadStep extends Requests {
  readonly clients: number;
  /** Good replies a second. */
  readonly rate: number;
  readonly medianMs: number;
  readonly p99Ms: number;
  readonly restarts: number;
}

export interface PeakFigures {
  readonly steps: readonly LoadStep[];
  /** The most good replies a second at any step. */
  readonly capacity: number;
  /** The first step at which liveness restarted a container. */
  readonly avalancheAtClients?: number;
  /** How soon it was well again once the load had gone. Nothing if it was not. */
  readonly recoverySeconds?: number;
}

export interface RestartFigures {
  /** Until its first answer. Nothing if it gave none. */
  readonly startSeconds?: number;
  /** What its startup or liveness probe is sure to allow. Nothing without one. */
  readonly allowedSeconds?: number;
  /** How soon after the freeze each probe acted. Nothing for one that never would. */
  readonly unreadyAfterSeconds?: number;
  readonly restartedAfterSeconds?: number;
}

export interface DrillProgress extends Requests {
  readonly seconds: number;
  readonly activity: string;
}
