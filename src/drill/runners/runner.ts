import type { Container } from '../../kube/pods/container.ts';

/** Creates pods, from a command or from images. */
export interface Runner {
  /** The containers that run for a pod's whole life. The first takes the traffic. */
  readonly containers: readonly Container[];
  open(pod: string, conditions?: ColdStartConditions): Promise<Sandbox>;
}

export interface ColdStartConditions {
  readonly variables: Readonly<Record<string, string>>;
}

/** The ports and other resources of one pod, in which its containers start. */
export interface Sandbox {
  /** Returns the loopback port that stands for a port of the manifest. */
  portOf(port: number): number;
  /** Whether a proxy, such as Docker's, accepts connections even when the pod does not. */
  readonly isBehindProxy: boolean;
  start(container: Container): Promise<RunningContainer>;
  /** Releases everything that the sandbox holds. */
  dispose(): Promise<void>;
}

/** One instance of a container, from its start to its exit. */
export interface RunningContainer {
  /** Resolves to how the container ended, such as "code 1" or "SIGKILL". */
  readonly exited: Promise<string>;
  /** The end of the container's output. */
  readonly output: string;
  /** Sends the stop signal, and returns its name. */
  stop(): Promise<string>;
  kill(): Promise<void>;
  freeze(): Promise<void>;
  /** Runs the command of a hook or probe in the container, and returns whether it succeeded. */
  exec(command: readonly string[], signal: AbortSignal): Promise<boolean>;
}
