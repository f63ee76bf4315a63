import type { Lane } from '../world/timeline.ts';
import type { ProtocolName } from './limits.ts';

/** What `drill` returns and `--format json` prints. Later releases only add to it. */
export interface DrillResult {
  readonly version: 1;
  readonly drill: 'deploy' | 'peak' | 'restart';
  /** Only a worker can be `unseen`: it stopped cleanly, but no job was seen in its hands. */
  readonly outcome: 'survives' | 'fails' | 'unseen';
  readonly summary: string;
  readonly seconds: number;
  readonly requests: Requests;
  readonly restarts: number;
  readonly events: readonly DrillEvent[];
  /** The lost requests by cause, most first. */
  readonly losses: readonly Loss[];
  /** How many kept-alive connections stopping pods closed without notice. Each risked a request. */
  readonly silentCloses: number;
  readonly diagnoses: readonly Diagnosis[];
  readonly timeline: readonly Lane[];
  readonly traffic: TrafficSeries;
  /** How the drill differed from the manifest or from Kubernetes. */
  readonly notes: readonly string[];
  readonly protocol?: ProtocolName;
  /** What stood between the clients and the pods. */
  readonly front?: {
    readonly name: string;
    /** Whether open connections go on bringing requests to a pod that has left. */
    readonly keepsConnections: boolean;
    /** How long a pod still gets new connections after it is deleted or unready. */
    readonly lagSeconds: number;
  };
  /** The timings that a deploy needs. No `graceSeconds` if the server never exits. */
  readonly enough?: { readonly preStopSeconds: number; readonly graceSeconds?: number };
  readonly peak?: PeakFigures;
  readonly restart?: RestartFigures;
  readonly worker?: WorkerFigures;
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
  /** Intervals in which no request ended are left out. */
  readonly intervals: readonly TrafficInterval[];
}

export interface TrafficInterval extends Omit<Requests, 'sent'> {
  /** When the interval begins. */
  readonly atSeconds: number;
  /** The latency of the interval's good replies, if it had any. */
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
  /** The first such failure, such as "ECONNRESET" or "status 502". */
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
  /** The end of the service's output, where that shows the cause. */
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
  /** The number of clients at which a liveness probe first restarted a container. */
  readonly avalancheAtClients?: number;
  /** How soon the service recovered once the load had gone, or `undefined` if it did not. */
  readonly recoverySeconds?: number;
}

export interface RestartFigures {
  /** The time until the first answer, or `undefined` if there was none. */
  readonly startSeconds?: number;
  /** The start time that the startup or liveness probe is sure to allow, if there is one. */
  readonly allowedSeconds?: number;
  /** How soon after the freeze each probe acted, or `undefined` if it never would. */
  readonly unreadyAfterSeconds?: number;
  readonly restartedAfterSeconds?: number;
}

export interface WorkerFigures {
  /** Whether the stop signal reached it, or `undefined` if that could not be seen. */
  readonly gotSignal?: boolean;
  /** The time from the signal until it had ended. */
  readonly stopSeconds: number;
  /** How it ended, such as "code 0" or "SIGKILL". */
  readonly ending: string;
  /** How many jobs it began and never ended, or `undefined` if its output does not show that. */
  readonly unfinishedJobs?: number;
}

export interface DrillProgress extends Requests {
  readonly seconds: number;
  readonly activity: string;
}
