import cluster, { type Worker } from 'node:cluster';
import { Reports } from './reports.ts';

/** Node keeps messages whose `cmd` starts like this away from the application's listeners. */
const COMMAND = 'NODE_SEATRIAL_VITALS';

export function sendToPrimary(vitals: number[]): void {
  if (process.connected)
    process.send?.({ cmd: COMMAND, vitals }, undefined, undefined, () => undefined);
}

/** The cluster's workers as the primary sees them. */
export class Workers {
  readonly reports = new Reports<Worker>();
  #isStopping = false;
  #stopped: Worker[] = [];

  constructor() {
    for (const worker of workers()) this.#watch(worker);
    cluster.on('fork', (worker) => this.#watch(worker));
  }

  /**
   * Stops the workers, and returns whether all of them stopped cleanly.
   * @param onlyServers Whether workers with no server are left to the primary's own handler, since
   * the signal may kill them at their work.
   */
  async stop(onlyServers: boolean): Promise<boolean> {
    this.#isStopping = true;
    // A typical primary treats an exit as a crash: it forks again, or exits before the rest.
    cluster.removeAllListeners('exit');
    this.#stopped = workers().filter(
      (worker) => !worker.isDead() && (!onlyServers || this.reports.latest.has(worker)),
    );
    return (await Promise.all(this.#stopped.map(stopWorker))).every(Boolean);
  }

  /** How many of those that were told to stop are still running. */
  get unfinished(): number {
    return this.#stopped.filter((worker) => !worker.isDead()).length;
  }

  kill(): void {
    for (const worker of this.#stopped) worker.process.kill('SIGKILL');
  }

  #watch(worker: Worker): void {
    if (this.#isStopping) worker.process.kill('SIGKILL');
    worker.process.on('internalMessage', (message: { cmd?: string; vitals: number[] }) => {
      if (message.cmd !== COMMAND || worker.isDead()) return;
      this.reports.latest.set(worker, message.vitals);
      if (!this.#isStopping || this.#stopped.includes(worker)) return;
      // It was still starting when the others were told.
      this.#stopped.push(worker);
      void stopWorker(worker);
    });
    worker.on('exit', () => this.reports.forget(worker));
  }
}

function stopWorker({ process: child }: Worker): Promise<boolean> {
  child.kill('SIGTERM');
  // Dying of the signal is clean: a worker with no server yet has no handler and no requests.
  return new Promise((resolve) =>
    child.on('exit', (code, signal) =>
      resolve(code === 0 || signal === 'SIGTERM' || signal === 'SIGINT'),
    ),
  );
}

function workers(): Worker[] {
  return Object.values(cluster.workers ?? {}).filter((worker) => worker !== undefined);
}
