import { reasonOf } from '../../base/problem.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Probe } from '../../kube/pods/probe.ts';
import { backOffSeconds, terminationTimes } from '../../kube/pods/termination.ts';
import type { Log } from '../log.ts';
import type { DrillEvent } from '../result.ts';
import type { Running, Sandbox } from '../runners/runner.ts';
import { pause, within } from '../waiting.ts';
import { answersWell, passes, verdictsOf } from './probe.ts';

export interface Kubelet {
  readonly pod: string;
  readonly sandbox: Sandbox;
  readonly graceSeconds: number;
  readonly log: Log;
  /** Whether the pod has several containers, so that events must say which. */
  readonly namesContainers: boolean;
  /** Probes are not waited for, and nothing is restarted, while the stage is being set. */
  isHurried(): boolean;
  isListening(): Promise<boolean>;
  onChange(): void;
}

/** The moments of one stop, in the log's seconds. */
export interface Stop {
  readonly beganAt: number;
  signalledAt?: number;
  killedAt?: number;
  exitedAt?: number;
  /** The pod still took connections when this container had to be killed. */
  wasListening?: boolean;
}

/** One container under the kubelet's care: started, probed, restarted and stopped. */
export class Supervised {
  isReady = false;
  /** The latest life. */
  running: Running | undefined;
  /** How the latest life ended, if it has. */
  ending: string | undefined;
  stop: Stop | undefined;
  restarts = 0;
  /** Why it was last restarted. */
  lastFault: 'liveness' | 'startup' | 'exit' | undefined;
  readonly #retired = new AbortController();
  #starting: Promise<unknown> = Promise.resolve();

  constructor(
    readonly container: Container,
    private readonly kubelet: Kubelet,
  ) {}

  start(): Promise<unknown> {
    return (this.#starting = this.kubelet.sandbox.start(this.container).then((running) => {
      [this.running, this.ending, this.stop] = [running, undefined, undefined];
      void this.#watch(running);
    }));
  }

  /** One probe now, which counts for nothing. */
  async ask(probe: Probe): Promise<boolean> {
    return this.running !== undefined && passes(probe, this.kubelet.sandbox, this.running);
  }

  /** @param turn What a sidecar waits for between its hook and its signal. */
  async terminate(turn?: Promise<unknown>): Promise<void> {
    this.#retired.abort();
    await this.#starting.catch(() => undefined);
    if (this.running && this.ending === undefined)
      await (this.stop ? this.running.exited : this.#stop(this.running, turn));
  }

  async destroy(): Promise<void> {
    this.#retired.abort();
    // Whoever started it has been told of a failure, and the rest must still be cleared away.
    await this.#starting.catch(() => undefined);
    await this.running?.kill();
  }

  async #watch(running: Running): Promise<void> {
    const { liveness, readiness, startup } = this.container;
    const life = new AbortController();
    const schedule = { startedAt: performance.now(), signal: life.signal };
    const hurried = { ...schedule, isHurried: () => this.kubelet.isHurried() };
    const verdicts = (probe: Probe, pace = schedule) =>
      verdictsOf(probe, () => passes(probe, this.kubelet.sandbox, running), pace);
    const restartFor = async (fault: 'liveness' | 'startup') => {
      if (this.#retired.signal.aborted || this.stop) return;
      this.lastFault = fault;
      this.#note('probe-failed', `fails its ${fault} probe`);
      await this.#stop(running);
    };
    void running.exited.then((ending) => this.#onExit(ending, life));

    for await (const isUp of startup ? verdicts(startup, hurried) : []) {
      if (isUp) break;
      if (!this.kubelet.isHurried()) return restartFor('startup');
    }
    void (async () => {
      for await (const isAlive of liveness ? verdicts(liveness) : [])
        if (!isAlive && !this.kubelet.isHurried()) return restartFor('liveness');
    })();
    // Readiness goes on while a pod is stopping.
    for await (const isReady of readiness ? verdicts(readiness, hurried) : [!life.signal.aborted])
      this.#setReady(isReady);
  }

  async #onExit(ending: string, life: AbortController): Promise<void> {
    const { log } = this.kubelet;
    const { signal } = this.#retired;
    life.abort();
    this.ending = ending;
    if (this.stop) this.stop.exitedAt = log.now;
    else this.lastFault = signal.aborted ? this.lastFault : 'exit';
    if (this.stop?.killedAt === undefined && (this.stop || !signal.aborted))
      this.#note('exited', `exits with ${ending}`);
    this.#setReady(false);
    if (signal.aborted || this.kubelet.isHurried()) return;
    log.restarts++;
    await pause(backOffSeconds(this.restarts++), signal);
    if (signal.aborted) return;
    this.#note('restarted', 'is restarted');
    await this.start().catch((error: unknown) =>
      this.#note('exited', `cannot be started again: ${reasonOf(error)}`),
    );
  }

  async #stop(running: Running, turn?: Promise<unknown>): Promise<void> {
    const { log, graceSeconds } = this.kubelet;
    const stop: Stop = (this.stop = { beganAt: log.now });
    const hookTime = new AbortController();
    await within(
      Math.max(1, graceSeconds),
      Promise.race([Promise.all([this.#preStop(running, hookTime.signal), turn]), running.exited]),
    );
    hookTime.abort();
    if (this.ending !== undefined) return;

    const { signalAt, killAt } = terminationTimes(graceSeconds, log.now - stop.beganAt);
    stop.signalledAt = log.now;
    this.#note('signalled', `gets ${await running.stop()}`);
    if (await within(killAt - signalAt, running.exited)) return;
    stop.wasListening = await this.kubelet.isListening();
    if (this.ending !== undefined) return;
    stop.killedAt = log.now;
    this.#note('killed', 'is killed: its grace period is over');
    await running.kill();
  }

  async #preStop(running: Running, signal: AbortSignal): Promise<void> {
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
      : answersWell(field.get('httpGet'), this.kubelet.sandbox.portOf(number), signal));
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
