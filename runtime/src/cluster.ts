import cluster, { type Worker } from 'node:cluster';
import { BEAT_MS } from './heartbeat.ts';
import { now, phaseOf, read, VITAL, type Vitals } from './vitals.ts';

/** Node keeps messages whose `cmd` starts like this away from the application's listeners. */
const COMMAND = 'NODE_SEATRIAL_VITALS';

/** Returns a throttled function with which a cluster worker sends its vitals to the primary. */
export function reporterToPrimary(vitals: Vitals): () => void {
  let sentAt = 0;
  return () => {
    if (read(vitals, 'progressAt') - sentAt < BEAT_MS * 2 || !process.connected) return;
    sentAt = read(vitals, 'progressAt');
    process.send?.({ cmd: COMMAND, vitals: [...vitals] }, undefined, undefined, () => undefined);
  };
}

/** The cluster's workers as the primary sees them. It combines their vitals into its own. */
export class Workers {
  readonly #reports = new Map<Worker, readonly number[]>();
  /** The totals of workers that have exited, kept so that the counters never fall. */
  readonly #exitedTotals = { requests: 0, shed: 0 };
  #isStopping = false;

  constructor(private readonly vitals: Vitals) {
    for (const worker of workers()) this.#watch(worker);
    cluster.on('fork', (worker) => this.#watch(worker));
  }

  /** Combines the workers' vitals, and returns whether any worker is serving. */
  summarise(ownFailingChecks: number): boolean {
    const { vitals } = this;
    const reports = [...this.#reports.values()];
    const all = (name: keyof typeof VITAL) => reports.map((report) => read(report, name));
    const sum = (name: keyof typeof VITAL) => all(name).reduce((total, value) => total + value, 0);
    const serving = reports.filter((report) => phaseOf(report) === 'serving');
    for (const name of ['inFlight', 'queued', 'limit'] as const) vitals[VITAL[name]] = sum(name);
    vitals[VITAL.failingChecks] = ownFailingChecks + sum('failingChecks');
    for (const name of ['requests', 'shed'] as const)
      vitals[VITAL[name]] = this.#exitedTotals[name] + sum(name);
    vitals[VITAL.loopDelayMs] = Math.max(0, ...all('loopDelayMs'));
    vitals[VITAL.loopUtilisation] = sum('loopUtilisation') / Math.max(1, reports.length);
    // One stuck worker holds a share of the connections, so it is enough to fail liveness.
    vitals[VITAL.progressAt] = Math.min(now(), ...all('progressAt'));
    vitals[VITAL.listeningAt] = Math.max(read(vitals, 'listeningAt'), ...all('listeningAt'));
    return serving.length > 0;
  }

  /** Stops the workers, and returns whether all of them stopped cleanly. */
  async stop(killAfterMs: number): Promise<boolean> {
    this.#isStopping = true;
    // A typical primary treats an exit as a crash: it forks again, or exits before the rest.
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
        this.#exitedTotals[name] += read(this.#reports.get(worker) ?? [], name);
      this.#reports.delete(worker);
    });
  }
}

function stopWorker({ process: child }: Worker, killAfterMs: number): Promise<boolean> {
  child.kill('SIGTERM');
  setTimeout(() => child.kill('SIGKILL'), killAfterMs).unref();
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
