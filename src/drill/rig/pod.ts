import type { Blueprint } from '../blueprint.ts';
import type { Log } from '../log.ts';
import type { Runner, Sandbox } from '../runners/runner.ts';
import { accepts } from './probe.ts';
import { Supervised } from './supervised-container.ts';

export interface PodSetting {
  readonly blueprint: Blueprint;
  readonly runner: Runner;
  readonly log: Log;
  isHurried(): boolean;
  onChange(pod: Pod): void;
}

/** The real processes of one replica. */
export class Pod {
  readonly containers: readonly Supervised[];
  isReady = false;
  readySince = 0;
  deletedAt: number | undefined;
  isGone = false;
  /** When it first refused a connection after it had been deleted. */
  refusedAt: number | undefined;
  /** A reply has come from it. */
  hasAnswered = false;

  constructor(
    readonly name: string,
    readonly sandbox: Sandbox,
    private readonly setting: PodSetting,
  ) {
    const { runner, blueprint, log } = setting;
    const kubelet = {
      pod: name,
      sandbox,
      log,
      graceSeconds: blueprint.graceSeconds,
      namesContainers: runner.containers.length > 1,
      isHurried: () => setting.isHurried(),
      isListening: () => this.isListening(),
      onChange: () => this.#onChange(),
    };
    this.containers = runner.containers.map((container) => new Supervised(container, kubelet));
  }

  /** On loopback, where its traffic goes. */
  get port(): number {
    return this.sandbox.portOf(this.setting.blueprint.port);
  }

  get isAvailable(): boolean {
    const { log, blueprint } = this.setting;
    return (
      this.isReady &&
      this.deletedAt === undefined &&
      (this.readySince === 0 || log.now - this.readySince >= blueprint.minReadySeconds)
    );
  }

  /** The last that its containers printed, with those that have ended first. */
  get output(): string {
    const ended = this.containers.filter(({ ending }) => ending !== undefined);
    return (ended.length > 0 ? ended : this.containers)
      .map(({ running }) => running?.output ?? '')
      .join('\n')
      .trim();
  }

  isListening(): Promise<boolean> {
    return accepts(this.port, this.sandbox.isBehindProxy, AbortSignal.timeout(1000));
  }

  async start(): Promise<void> {
    const { log } = this.setting;
    log.enter(this.name, 'starting');
    log.note('started', `${this.name} starts`, this.name);
    for (const container of this.containers) await container.start();
  }

  /** All containers stop at once, except that sidecars are signalled after the others have gone. */
  async delete(): Promise<void> {
    const { log } = this.setting;
    this.deletedAt = log.now;
    log.note('deleted', `${this.name} is deleted`, this.name);
    log.enter(this.name, 'terminating');
    this.setting.onChange(this);
    const [sidecars, main] = [true, false].map((isSidecar) =>
      this.containers.filter(({ container }) => (container.role === 'sidecar') === isSidecar),
    );
    const mainStopped = Promise.all((main ?? []).map((each) => each.terminate()));
    await Promise.all([
      mainStopped,
      ...(sidecars ?? []).map((each) => each.terminate(mainStopped)),
    ]);
    this.isGone = true;
    log.enter(this.name, 'gone');
  }

  async destroy(): Promise<void> {
    await Promise.all(this.containers.map((each) => each.destroy()));
    await this.sandbox.dispose();
  }

  #onChange(): void {
    const { log } = this.setting;
    const isReady = this.containers.every((each) => each.isReady);
    if (isReady === this.isReady) return;
    this.isReady = isReady;
    this.readySince = this.setting.isHurried() ? 0 : log.now;
    if (this.deletedAt === undefined) {
      log.enter(this.name, isReady ? 'ready' : 'starting');
      log.note(
        isReady ? 'ready' : 'unready',
        `${this.name} is ${isReady ? 'ready' : 'not ready'}`,
        this.name,
      );
    }
    this.setting.onChange(this);
  }
}
