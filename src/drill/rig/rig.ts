import { InputError } from '../../base/problem.ts';
import { secondsAllowedToStart } from '../../kube/pods/probe.ts';
import type { DrilledWorkload } from '../drilled-workload.ts';
import type { Log } from '../log.ts';
import { lastLinesOf } from '../output.ts';
import type { ColdStartConditions, Runner } from '../runners/runner.ts';
import { until } from '../waiting.ts';
import { Endpoints } from './endpoints.ts';
import { Pod } from './pod.ts';

const LEAST_START_SECONDS = 30;
const MOST_START_SECONDS = 300;

/** Thrown when the service never starts, which is bad input rather than a failed drill. */
export class NeverStarted extends InputError {
  constructor(
    message: string,
    readonly output: string,
  ) {
    super(message);
  }
}

export interface RigSettings {
  readonly workload: DrilledWorkload;
  readonly runner: Runner;
  readonly log: Log;
  readonly lagSeconds: number;
  readonly latencyMs: number;
  readonly startSeconds: number | undefined;
  /** Aborted when the user interrupts. */
  readonly signal: AbortSignal;
}

/** The pods of a drill, and what stands in for the kubelet and kube-proxy around them. */
export class Rig {
  readonly pods: Pod[] = [];
  readonly endpoints: Endpoints;
  #isSettingUp = false;

  constructor(readonly settings: RigSettings) {
    this.endpoints = new Endpoints(settings.lagSeconds, settings.log);
  }

  /** How long a pod may take to get ready before we give up on it. */
  get startTimeoutSeconds(): number {
    const { runner, startSeconds } = this.settings;
    const timings = runner.containers.flatMap(({ startup, liveness, readiness }) =>
      [startup, liveness, readiness].flatMap((probe) => probe?.timing ?? []),
    );
    const allowed = timings.map((timing) => secondsAllowedToStart(timing) + timing.periodSeconds);
    return startSeconds ?? Math.min(MOST_START_SECONDS, Math.max(LEAST_START_SECONDS, ...allowed));
  }

  async addPod(name: string, conditions?: ColdStartConditions): Promise<Pod> {
    const { runner, signal } = this.settings;
    signal.throwIfAborted();
    const sandbox = await runner.open(name, conditions);
    const pod = new Pod(name, sandbox, {
      ...this.settings,
      isSettingUp: () => this.#isSettingUp,
      onChange: (each) => this.endpoints.update(each),
    });
    this.pods.push(pod);
    await pod.start();
    return pod;
  }

  /**
   * Brings pods up as if they had been running for a while.
   * @throws NeverStarted
   */
  async startReadyPods(names: readonly string[]): Promise<Pod[]> {
    this.#isSettingUp = true;
    const pods: Pod[] = [];
    for (const name of names) pods.push(await this.addPod(name));
    for (const pod of pods) {
      const hasEnded = () => pod.containers.some(({ ending }) => ending !== undefined);
      const isSettled = await until(
        async () => hasEnded() || (this.endpoints.has(pod) && (await pod.isListening())),
        this.startTimeoutSeconds,
        this.settings.signal,
      );
      if (!isSettled || hasEnded()) throw await this.neverStarted(pod);
    }
    this.#isSettingUp = false;
    return pods;
  }

  async neverStarted(pod: Pod): Promise<NeverStarted> {
    const ending = pod.containers.map((each) => each.ending).find(Boolean);
    const waited = `after ${this.startTimeoutSeconds} s`;
    const cause = ending
      ? `it ended with ${ending}`
      : (await pod.isListening())
        ? `it listens, but its probes had not passed ${waited}`
        : `nothing was listening ${waited}. ${pod.sandbox.isBehindProxy ? `It must listen on port ${this.settings.workload.port} of every address` : `It must listen on 127.0.0.1, on the port in $PORT, which was ${pod.port}`}`;
    return new NeverStarted(`The service did not start: ${cause}.`, lastLinesOf(pod.output));
  }

  async tearDown(): Promise<void> {
    await Promise.all(this.pods.splice(0).map((pod) => pod.destroy()));
    this.endpoints.close();
  }
}
