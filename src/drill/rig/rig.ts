import { secondsAllowedToStart } from '../../kube/pods/probe.ts';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import type { DrillFront } from '../inputs/front.ts';
import type { Log } from '../log.ts';
import type { ColdStartConditions, Runner } from '../runners/runner.ts';
import { until } from '../waiting.ts';
import { Endpoints } from './endpoints.ts';
import { NeverStarted, whyNotStarted } from './never-started.ts';
import { Pod } from './pod.ts';

const LEAST_START_SECONDS = 30;
const MOST_START_SECONDS = 300;

export interface RigSettings {
  readonly workload: DrilledWorkload;
  readonly runner: Runner;
  readonly log: Log;
  readonly front: DrillFront;
  /** Whether the replicas other than the drilled one are only imagined, since a second cannot run here. */
  readonly hasOtherReplicas: boolean;
  readonly latencyMs: number;
  readonly startSeconds: number | undefined;
  /** Aborted when the user interrupts. */
  readonly signal: AbortSignal;
}

/** The pods of a drill, and what stands in for the kubelet and the front around them. */
export class Rig {
  readonly pods: Pod[] = [];
  readonly endpoints: Endpoints;
  #isSettingUp = false;

  constructor(readonly settings: RigSettings) {
    this.endpoints = new Endpoints(
      settings.front.lagSeconds,
      settings.log,
      // Replicas that do not run here would take the traffic of a pod that has left.
      settings.front.usesTerminatingPods && !settings.hasOtherReplicas,
    );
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

  async addPod(
    name: string,
    conditions?: ColdStartConditions,
    isSettingUp = () => this.#isSettingUp,
  ): Promise<Pod> {
    const { runner, signal } = this.settings;
    signal.throwIfAborted();
    const sandbox = await runner.open(name, conditions);
    const pod = new Pod(name, sandbox, {
      ...this.settings,
      isSettingUp,
      onChange: (each) => this.endpoints.update(each),
    });
    this.pods.push(pod);
    await pod.start();
    return pod;
  }

  /** Starts a pod that is never restarted. */
  addUnsupervisedPod(name: string): Promise<Pod> {
    return this.addPod(name, undefined, () => true);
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
      const isSettled = await until(
        async () => pod.hasFailed || (this.endpoints.has(pod) && (await pod.isListening())),
        this.startTimeoutSeconds,
        this.settings.signal,
      );
      if (!isSettled || pod.hasFailed) throw await this.neverStarted(pod);
    }
    this.#isSettingUp = false;
    return pods;
  }

  neverStarted(pod: Pod): Promise<NeverStarted> {
    return whyNotStarted(pod, this.startTimeoutSeconds, this.settings.runner.unsupplied);
  }

  /** Removes a pod that is no part of the drill's story. */
  async discard(pod: Pod): Promise<void> {
    await pod.destroy();
    this.pods.splice(this.pods.indexOf(pod), 1);
    this.endpoints.forget(pod);
    this.settings.log.forget(pod.name);
  }

  async tearDown(): Promise<void> {
    this.settings.log.end();
    await Promise.all(this.pods.splice(0).map((pod) => pod.destroy()));
    this.endpoints.close();
  }
}
