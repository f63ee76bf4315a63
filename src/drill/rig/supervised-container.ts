import { reasonOf } from '../../base/problem.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Probe } from '../../kube/pods/probe.ts';
import { backOffSeconds, terminationTimes } from '../../kube/pods/termination.ts';
import type { Log } from '../log.ts';
import type { DrillEvent } from '../result.ts';
import type { RunningContainer, Sandbox } from '../runners/runner.ts';
import { pause, within } from '../waiting.ts';
import { probeResults } from './probe-schedule.ts';
import { describeProbe, httpGet, runProbe } from './probe.ts';

export interface KubeletContext {
  readonly pod: string;
  readonly sandbox: Sandbox;
  readonly graceSeconds: number;
  readonly log: Log;
  /** Whether the pod has several containers, so that events must say which. */
  readonly namesContainers: boolean;
  /** Whether the rig is being set up, when probes run early and nothing is restarted. */
  isSettingUp(): boolean;
  isListening(): Promise<boolean>;
  onChange(): void;
}

/** The times of one container's termination, in seconds on the log's clock. */
export interface Stop {
  readonly beganAt: number;
  signalledAt?: number;
  killedAt?: number;
  exitedAt?: number;
  /** The pod still took connections when this container had to be killed. */
  wasListening?: boolean;
}

/** Starts, probes, restarts and stops one container, as the kubelet does. */
export class SupervisedContainer {
  isReady = false;
  /** The latest instance of the container. Each restart makes a new one. */
  running: RunningContainer | undefined;
  /** How the latest instance ended, if it has. */
  ending: string | undefined;
  stop: Stop | undefined;
  restarts = 0;
  /** Why it was last restarted. */
  lastFault: 'liveness' | 'startup' | 'exit' | undefined;
  /** The latest probe, if it failed, in words such as "its readiness probe, GET / on port 80, got status 400". */
  failingProbe: string | undefined;
  readonly #retired = new AbortController();
  #starting: Promise<unknown> = Promise.resolve();

  constructor(
    readonly container: Container,
    private readonly kubelet: KubeletContext,
  ) {}

  start(): Promise<unknown> {
    return (this.#starting = this.kubelet.sandbox.start(this.container).then((running) => {
      [this.running, this.ending, this.stop] = [running, undefined, undefined];
      void this.#watch(running);
    }));
  }

  /** Runs a probe once, without affecting readiness or restarts. */
  async probeOnce(probe: Probe): Promise<boolean> {
    return this.running !== undefined && !(await runProbe(probe, this.kubelet, this.running));
  }

  /** From now on it is not restarted. */
  retire(): void {
    this.#retired.abort();
  }

  /** @param signalAfter What a sidecar waits for between its hook and its signal. */
  async terminate(signalAfter?: Promise<unknown>): Promise<void> {
    this.retire();
    await this.#starting.catch(() => undefined);
    if (this.running && this.ending === undefined)
      await (this.stop ? this.running.exited : this.#stop(this.running, signalAfter));
  }

  async destroy(): Promise<void> {
    this.retire();
    // The caller of `start` has seen any failure, and the clean-up must still happen.
    await this.#starting.catch(() => undefined);
    await this.running?.kill();
  }

  async #watch(running: RunningContainer): Promise<void> {
    const { liveness, readiness, startup } = this.container;
    const instance = new AbortController();
    const schedule = { startedAt: performance.now(), signal: instance.signal };
    const eager = { ...schedule, isSettingUp: () => this.kubelet.isSettingUp() };
    const results = (probe: Probe, pace = schedule) =>
      probeResults(probe, () => this.#passes(probe, running), pace);
    const restartFor = async (fault: 'liveness' | 'startup') => {
      if (this.#retired.signal.aborted || this.stop) return;
      this.lastFault = fault;
      this.#note('probe-failed', `fails its ${fault} probe`);
      await this.#stop(running);
    };
    void running.exited.then((ending) => this.#onExit(ending, instance));

    for await (const isUp of startup ? results(startup, eager) : []) {
      if (isUp) break;
      if (!this.kubelet.isSettingUp()) return restartFor('startup');
    }
    void (async () => {
      for await (const isAlive of liveness ? results(liveness) : [])
        if (!isAlive && !this.kubelet.isSettingUp()) return restartFor('liveness');
    })();
    // Readiness probes continue while a pod is terminating.
    for await (const isReady of readiness ? results(readiness, eager) : [!instance.signal.aborted])
      this.#setReady(isReady);
  }

  async #passes(probe: Probe, running: RunningContainer): Promise<boolean> {
    const fault = await runProbe(probe, this.kubelet, running);
    const { liveness, startup } = this.container;
    const role = probe === startup ? 'startup' : 'readiness';
    // Only the probes that keep a pod from getting ready explain a failed start.
    if (probe !== liveness)
      this.failingProbe = fault && `its ${role} probe, ${describeProbe(probe)}, got ${fault}`;
    return fault === undefined;
  }

  async #onExit(ending: string, instance: AbortController): Promise<void> {
    const { log } = this.kubelet;
    const { signal } = this.#retired;
    instance.abort();
    this.ending = ending;
    if (this.stop) this.stop.exitedAt = log.now;
    else this.lastFault = signal.aborted ? this.lastFault : 'exit';
    if (this.stop?.killedAt === undefined && (this.stop || !signal.aborted))
      this.#note('exited', `exits with ${ending}`);
    this.#setReady(false);
    if (signal.aborted || this.kubelet.isSettingUp()) return;
    log.restarts++;
    await pause(backOffSeconds(this.restarts++), signal);
    if (signal.aborted) return;
    this.#note('restarted', 'is restarted');
    await this.start().catch((error: unknown) =>
      this.#note('exited', `cannot be started again: ${reasonOf(error)}`),
    );
  }

  async #stop(running: RunningContainer, signalAfter?: Promise<unknown>): Promise<void> {
    const { log, graceSeconds } = this.kubelet;
    const stop: Stop = (this.stop = { beganAt: log.now });
    const hookTime = new AbortController();
    await within(
      Math.max(1, graceSeconds),
      Promise.race([
        Promise.all([this.#preStop(running, hookTime.signal), signalAfter]),
        running.exited,
      ]),
    );
    hookTime.abort();
    if (this.ending !== undefined) return;

    const { signalAt, killAt } = terminationTimes(graceSeconds, log.now - stop.beganAt);
    stop.signalledAt = log.now;
    await running.stop();
    this.#note('signalled', `gets ${running.stopSignal}`);
    if (await within(killAt - signalAt, running.exited)) return;
    stop.wasListening = await this.kubelet.isListening();
    if (this.ending !== undefined) return;
    stop.killedAt = log.now;
    this.#note('killed', 'is killed: its grace period is over');
    await running.kill();
  }

  async #preStop(running: RunningContainer, signal: AbortSignal): Promise<void> {
    const { preStop, ports } = this.container;
    if (!preStop) return;
    const { type, command, sleepSeconds, mayTakeLonger, field } = preStop;
    const isOnlySleep = sleepSeconds > 0 && !mayTakeLonger;
    this.#note(
      'pre-stop',
      isOnlySleep ? `sleeps ${sleepSeconds} s in its preStop hook` : 'runs its preStop hook',
    );
    if (type === 'sleep') return pause(sleepSeconds, signal);
    const port = field.get('httpGet', 'port');
    const number = port.count() ?? ports.find(({ name }) => name === port.value)?.number ?? 0;
    const isDone = await (type === 'exec'
      ? running.exec(command, signal)
      : httpGet(field.get('httpGet'), this.kubelet.sandbox, number, signal).then(
          (fault) => !fault,
        ));
    if (!isDone && !signal.aborted) this.#note('pre-stop', 'fails its preStop hook');
  }

  #setReady(isReady: boolean): void {
    this.isReady = isReady;
    this.kubelet.onChange();
  }

  #note(type: DrillEvent['type'], what: string): void {
    const { log, pod, namesContainers } = this.kubelet;
    log.note(type, `${pod}${namesContainers ? `/${this.container.name}` : ''} ${what}`, pod);
  }
}
