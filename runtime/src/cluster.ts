import cluster, { type Worker } from 'node:cluster';
import { BEAT_MS } from './heartbeat.ts';
import { now, phaseOf, read, VITAL, type Vitals } from './vitals.ts';

/** Node keeps messages whose `cmd` starts like this away from the application's listeners. */
const COMMAND = 'NODE_SEATRIAL_VITALS';

/** In a worker of `node:cluster`: a function that tells the primary how it is, however often it is called. */
export function reporterToPrimary(vitals: Vitals): () => void {
  let sentAt = 0;
  return () => {
    if (read(vitals, 'progressAt') - sentAt < BEAT_MS * 2 || !process.connected) return;
    sentAt = read(vitals, 'progressAt');
    process.send?.({ cmd: COMMAND, vitals: [...vitals] }, undefined, undefined, () => undefined);
  };
}

/** In the primary: the workers, whose vitals it answers for as one. */
export class Workers {
  readonly #reports = new Map<Worker, readonly number[]>();
  /** Counters must not fall when a worker goes. */
  readonly #ofExited = { requests: 0, shed: 0 };
  #isStopping = false;

  constructor(private readonly vitals: Vitals) {
    for (const worker of workers()) this.#watch(worker);
    cluster.on('fork', (worker) => this.#watch(worker));
  }

  /** @returns Whether any is serving. */
  summarise(ownFailingChecks: number): boolean {
    const { vitals } = this;
    const reports = [...this.#reports.values()];
    const all = (name: keyof typeof VITAL) => reports.map((report) => read(report, name));
    const sum = (name: keyof typeof VITAL) => all(name).reduce((total, value) => total + value, 0);
    const serving = reports.filter((report) => phaseOf(report) === 'serving');
    for (const name of ['inFlight', 'queued', 'limit'] as const) vitals[VITAL[name]] = sum(name);
    vitals[VITAL.failingChecks] = ownFailingChecks + sum('failingChecks');
    for (const name of ['requests', 'shed'] as const)
      vitals[VITAL[name]] = this.#ofExited[name] + sum(name);
    vitals[VITAL.loopDelayMs] = Math.max(0, ...all('loopDelayMs'));
    vitals[VITAL.loopUtilisation] = sum('loopUtilisation') / Math.max(1, reports.length);
    // One stuck worker holds a share of the connections, so it is enough to fail liveness.
    vitals[VITAL.progressAt] = Math.min(now(), ...all('progressAt'));
    vitals[VITAL.listeningAt] = Math.max(read(vitals, 'listeningAt'), ...all('listeningAt'));
    return serving.length > 0;
  }

  /** @returns Whether all of them stopped cleanly. */
  async stop(killAfterMs: number): Promise<boolean> {
    this.#isStopping = true;
    // The usual primary takes an exit for a crash: it forks again, or exits under the other workers.
    cluster.removeAllListeners('exit');
    const living = workers().filter((worker) => !worker.isDead());
    return (await Promise.all(living.map((each) => stopWorker(each, killAfterMs)))).every(Boolean);
  }

  #watch(worker: Worker): void {
    if (this.#isStopping) worker.process.kill('SIGKILL');
    worker.process.on('internalMessage', (message: { cmd?: string; vitals: number[] }) => {
      if (message.cmd === COMMAND && !worker.isDead()) this.#reports.set(worker, message.vitals);
    });
    worker.on('exit', () => {
      for (const name of ['requests', 'shed'] as const)
        this.#ofExited[name] += read(this.#reports.get(worker) ?? [], name);
      this.#reports.delete(worker);
    });
  }
}

function stopWorker({ process: child }: Worker, killAfterMs: number): Promise<boolean> {
  child.kill('SIGTERM');
  setTimeout(() => child.kill('SIGKILL'), killAfterMs).unref();
  // One that has no server yet has no handler, and nothing to lose.
  return new Promise((resolve) =>
    child.on('exit', (code, signal) =>
      resolve(code === 0 || signal === 'SIGTERM' || signal === 'SIGINT'),
    ),
  );
}

function workers(): Worker[] {
  return Object.values(cluster.workers ?? {}).filter((worker) => worker !== undefined);
}
