import type { Container } from '../../kube/pods/container.ts';

/** What makes pods: from a command, or from images. */
export interface Runner {
  /** Those that it runs for a pod's whole life. The first takes the traffic. */
  readonly containers: readonly Container[];
  open(pod: string, conditions?: Conditions): Promise<Sandbox>;
}

/** What a cold start is made to cope with. */
export interface Conditions {
  readonly variables: Readonly<Record<string, string>>;
}

/** The place of one pod. */
export interface Sandbox {
  /** Where on loopback a port of the manifest is. */
  portOf(port: number): number;
  /** Something in front of it accepts connections even when it does not, as Docker's proxy does. */
  readonly isBehindProxy: boolean;
  start(container: Container): Promise<Running>;
  /** Leaves nothing behind. */
  dispose(): Promise<void>;
}

/** One life of one container. */
export interface Running {
  /** Gives how it ended: "code 1", "SIGKILL". */
  readonly exited: Promise<string>;
  /** The last of what it printed. */
  readonly output: string;
  /** @returns The name of the signal. */
  stop(): Promise<string>;
  kill(): Promise<void>;
  freeze(): Promise<void>;
  /** Runs the command of a hook or a probe in it. Gives whether it succeeded. */
  exec(command: readonly string[], signal: AbortSignal): Promise<boolean>;
}
