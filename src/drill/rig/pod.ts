import type { Socket } from 'node:net';
import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import type { Log } from '../log.ts';
import type { Runner, Sandbox } from '../runners/runner.ts';
import { probeTcp } from './probe.ts';
import { SupervisedContainer } from './supervised-container.ts';

export interface PodSettings {
  readonly workload: DrilledWorkload;
  readonly runner: Runner;
  readonly log: Log;
  isSettingUp(): boolean;
  onChange(pod: Pod): void;
}

/** The real processes of one replica. */
export class Pod {
  readonly containers: readonly SupervisedContainer[];
  isReady = false;
  readySince = 0;
  deletedAt: number | undefined;
  isGone = false;
  /** When it was first seen not to listen, after it had been deleted. */
  refusedAt: number | undefined;
  /** Whether the pod has given a good reply. */
  hasAnswered = false;
  /** When each request began and ended that it answered well after it had been deleted. */
  readonly lastRequests: { readonly beganAt: number; readonly endedAt: number }[] = [];

  constructor(
    readonly name: string,
    readonly sandbox: Sandbox,
    private readonly settings: PodSettings,
  ) {
    const { runner, workload, log } = settings;
    const kubelet = {
      pod: name,
      sandbox,
      log,
      graceSeconds: workload.graceSeconds,
      namesContainers: runner.containers.length > 1,
      isSettingUp: () => settings.isSettingUp(),
      isListening: () => this.isListening(),
      onChange: () => this.#onChange(),
    };
    this.containers = runner.containers.map(
      (container) => new SupervisedContainer(container, kubelet),
    );
  }

  /** The port that its server takes the traffic on. */
  get port(): number {
    return this.sandbox.portOf(this.settings.workload.port);
  }

  /** Whether any of its containers has ended, or has been restarted. */
  get hasFailed(): boolean {
    return this.containers.some(({ ending, lastFault }) => (ending ?? lastFault) !== undefined);
  }

  get isAvailable(): boolean {
    const { log, workload } = this.settings;
    return (
      this.isReady &&
      this.deletedAt === undefined &&
      (this.readySince === 0 || log.now - this.readySince >= workload.minReadySeconds)
    );
  }

  /** The latest output of the containers that have ended, or of all if none has. */
  get output(): string {
    const ended = this.containers.filter(({ ending }) => ending !== undefined);
    return (ended.length > 0 ? ended : this.containers)
      .map(({ running }) => running?.output ?? '')
      .join('\n')
      .trim();
  }

  connect(): Promise<Socket> {
    return this.sandbox.connect(this.settings.workload.port);
  }

  async isListening(): Promise<boolean> {
    return !(await probeTcp(this.sandbox, this.settings.workload.port, AbortSignal.timeout(1000)));
  }

  async start(): Promise<void> {
    const { log } = this.settings;
    log.enter(this.name, 'starting');
    log.note('started', `${this.name} starts`, this.name);
    for (const container of this.containers) await container.start();
  }

  /** All containers stop at once, except that sidecars are signalled after the others have gone. */
  async delete(): Promise<void> {
    const { log } = this.settings;
    this.deletedAt = log.now;
    log.note('deleted', `${this.name} is deleted`, this.name);
    log.enter(this.name, 'terminating');
    this.settings.onChange(this);
    const sidecars = this.containers.filter(({ container }) => container.role === 'sidecar');
    const main = this.containers.filter((each) => !sidecars.includes(each));
    const mainStopped = Promise.all(main.map((each) => each.terminate()));
    await Promise.all([mainStopped, ...sidecars.map((each) => each.terminate(mainStopped))]);
    this.isGone = true;
    log.enter(this.name, 'gone');
  }

  async destroy(): Promise<void> {
    await Promise.all(this.containers.map((each) => each.destroy()));
    await this.sandbox.dispose();
  }

  #onChange(): void {
    const { log } = this.settings;
    const isReady = this.containers.every((each) => each.isReady);
    if (isReady === this.isReady) return;
    this.isReady = isReady;
    this.readySince = this.settings.isSettingUp() ? 0 : log.now;
    if (this.deletedAt === undefined) {
      log.enter(this.name, isReady ? 'ready' : 'starting');
      const message = `${this.name} is ${isReady ? 'ready' : 'not ready'}`;
      log.note(isReady ? 'ready' : 'unready', message, this.name);
    }
    this.settings.onChange(this);
  }
}
