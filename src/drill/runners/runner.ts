import type { Socket } from 'node:net';
import type { Container } from '../../kube/pods/container.ts';

/** Creates pods, from a command or from images. */
export interface Runner {
  /** The containers that run for a pod's whole life. The first takes the traffic. */
  readonly containers: readonly Container[];
  /** The manifest's variables that have no value here, by name or by their source. */
  readonly unsupplied: readonly string[];
  /** Whether a second pod cannot run beside the first. */
  readonly runsOnlyOne: boolean;
  open(pod: string, conditions?: ColdStartConditions): Promise<Sandbox>;
}

export interface ColdStartConditions {
  readonly variables: Readonly<Record<string, string>>;
}

/** The ports and other resources of one pod, in which its containers start. */
export interface Sandbox {
  /** Returns the port that the pod's processes listen on, for a port of the manifest. */
  portOf(port: number): number;
  /** Connects to a port of the manifest, and rejects if nothing accepts. */
  connect(port: number): Promise<Socket>;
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
  /** The name of its stop signal, such as "SIGTERM". */
  readonly stopSignal: string;
  /** The command that it was started with, as far as that is known without looking at processes. */
  readonly command: readonly string[];
  /** Returns this machine's id of its first process, or `undefined` if that runs elsewhere or has ended. */
  pid(): Promise<number | undefined>;
  /** Calls back with each line that it prints from now on. */
  onLine(listener: (line: string) => void): void;
  /** Sends the stop signal. */
  stop(): Promise<void>;
  kill(): Promise<void>;
  freeze(): Promise<void>;
  /** Runs the command of a hook or probe in the container, and returns whether it succeeded. */
  exec(command: readonly string[], signal: AbortSignal): Promise<boolean>;
}
