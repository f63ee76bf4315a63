import cluster from 'node:cluster';
import type { Server } from 'node:net';
import { isMainThread } from 'node:worker_threads';
import { Checks } from './checks.ts';
import { sendToPrimary, Workers } from './cluster.ts';
import { startHeartbeat } from './heartbeat.ts';
import { whenOnlyWaiting } from './launcher.ts';
import { Leftovers } from './leftovers.ts';
import { lineage } from './lineage.ts';
import { type Log, logJson, messageOf, safely } from './log.ts';
import {
  formatMetrics,
  type Metric,
  metricsOf,
  type PromClient,
  registerMetrics,
} from './metrics.ts';
import { type Options, type Settings, settingsOf, usageError } from './options.ts';
import { ProbePort } from './probe-port.ts';
import { reporter } from './reports.ts';
import { Sentinel } from './sentinel.ts';
import { sharedInstance } from './shared-instance.ts';
import { type Hook, shutDown, shutDownThread, type Stopping } from './shutdown.ts';
import { interceptSignals, isHandled, type PassOn, type StopSignal } from './signals.ts';
import { threads } from './threads.ts';
import { Traffic } from './traffic.ts';
import { createVitals, now, type Phase, phaseOf, PHASES, VITAL } from './vitals.ts';

/** The lifecycle of this process. There is only one, however many servers it has. */
export interface Runtime {
  readonly phase: Phase;
  /** Aborted when the shutdown begins. It is for background work; requests are simply left to finish. */
  readonly signal: AbortSignal;
  /** Makes the shutdown wait for some work. Returns the same promise, and logs it if it fails. */
  track<Work extends Promise<unknown>>(work: Work): Work;
  /** Adds a clean-up hook. They run after the last request, one at a time, the last added first. */
  onShutdown(hook: Hook): void;
  /** Begins the shutdown, as SIGTERM does. */
  stop(): void;
  /** Returns the metrics in Prometheus' text format. */
  metrics(): string;
  /** Adds the metrics to a registry of prom-client, by default its global one. */
  registerMetrics<Registry>(client: PromClient<Registry>, registry?: Registry): void;
}

/** How long past the deadline a blocked event loop gets before the sentinel ends the process. */
const WATCHDOG_MS = 500;
/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const DUPLICATE_SIGINT_MS = 250;

export class Lifecycle implements Runtime {
  readonly #vitals = createVitals();
  readonly #stopping = new AbortController();
  readonly #tasks = new Set<Promise<unknown>>();
  readonly #hooks: Hook[] = [];
  readonly #checks = new Checks(() => this.#onBeat());
  readonly #sentinel: Sentinel = new Sentinel(this.#vitals, (report) =>
    this.#probePort.onReport(report, this.#settings),
  );
  readonly #lineage = lineage();
  readonly #threads = threads();
  readonly #report = reporter(this.#vitals, (report) => {
    if (!isMainThread) this.#threads.report(report);
    else if (cluster.isWorker) sendToPrimary(report);
  });
  readonly #traffic: Traffic;
  /** A worker thread hears no signals. */
  readonly #passOn: PassOn | undefined;
  readonly #log: Log = (entry) => safely(this.#settings.log)(entry);
  readonly #probePort = new ProbePort(this.#sentinel, this.#lineage, this.#log);
  #options: readonly Options[] = [];
  #workers: Workers | undefined;
  /** Whether the main thread has shown that it leaves the serving to other threads. */
  #onlyWaits: boolean | undefined;
  #isInterrupted = false;

  constructor(options: Options) {
    const settings = settingsOf([options], process.env);
    this.#traffic = new Traffic(this.#vitals, settings, this.#report);
    this.#threads.open();
    if (isMainThread) this.#passOn = interceptSignals((signal) => this.#onSignal(signal));
    else this.#threads.obey((waits) => this.#stopThread(waits));
    // A parent stops its children after its own delay, so no proxy is left to wait for.
    if (isMainThread && !cluster.isWorker)
      this.#lineage.follow(
        () => this.#onBeat(),
        () => this.#stop('SIGTERM', { delayMs: 0 }),
      );
    startHeartbeat(this.#vitals, () => this.#onBeat());
  }

  get phase(): Phase {
    return phaseOf(this.#vitals);
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  track<Work extends Promise<unknown>>(work: Work): Work {
    if (typeof work?.then !== 'function') throw usageError('track() takes a promise.');
    // Waiting for it marks a rejection as handled, and Node would no longer report it.
    const task = Promise.resolve(work)
      .catch((error: unknown) => {
        if (!(this.signal.aborted && error instanceof Error && error.name === 'AbortError'))
          this.#log({ level: 'warn', message: 'background work failed', error: messageOf(error) });
      })
      .finally(() => this.#tasks.delete(task));
    this.#tasks.add(task);
    return work;
  }

  onShutdown(hook: Hook): void {
    if (typeof hook !== 'function') throw usageError('onShutdown() takes a function.');
    this.#hooks.push(hook);
  }

  stop(): void {
    if (isMainThread) this.#onSignal('SIGTERM');
    else process.kill(process.pid, 'SIGTERM');
  }

  metrics(): string {
    return formatMetrics(this.#measure());
  }

  registerMetrics<Registry>(client: PromClient<Registry>, registry?: Registry): void {
    registerMetrics(() => this.#measure(), client, registry);
  }

  /** Merges more options into those given so far. */
  configure(added: Options): this {
    const options = [...this.#options, added];
    const settings = settingsOf(options, process.env);
    this.#traffic.settings = settings;
    // The preload comes here for every server that listens, with nothing to add.
    if (Object.keys(added).length > 0) this.#options = options;
    this.#vitals[VITAL.stallMs] = settings.stallMs;
    this.#vitals[VITAL.limit] = Number.isFinite(settings.concurrency) ? settings.concurrency : 0;
    this.#checks.start(settings, this.#log, this.signal);
    return this;
  }

  serve(server: Server): this {
    this.#traffic.watch(server);
    if (server.listening) queueMicrotask(() => this.#onBeat());
    else server.once('listening', () => this.#onBeat());
    return this;
  }

  supervise(): this {
    this.#workers ??= new Workers();
    return this;
  }

  get #settings(): Settings {
    return this.#traffic.settings;
  }

  #enter(phase: Phase): void {
    this.#vitals[VITAL.phase] = PHASES.indexOf(phase);
  }

  #measure(): Metric[] {
    this.#traffic.sweep();
    return metricsOf(this.#vitals);
  }

  #onBeat(): void {
    this.#traffic.sweep();
    const { isListening } = this.#traffic;
    if (isListening) this.#vitals[VITAL.listeningAt] = now();
    const { failing } = this.#checks;
    const reports =
      this.#workers?.reports ?? (this.#servesByThreads() ? this.#threads.reports : undefined);
    if (!reports) this.#vitals[VITAL.failingChecks] = failing;
    const isServing = reports?.summarise(this.#vitals, failing) || isListening;
    if (isServing && this.phase === 'starting') this.#enter('serving');
    // The probe port opens only once the application listens, so that it never takes the
    // application's port. In a cluster, the primary answers for its workers.
    if (isServing) this.#lineage.claim(this.#settings.probePort);
    if (isServing && isMainThread && !cluster.isWorker) this.#probePort.update(this.#settings);
    this.#report();
  }

  /** Whether the application's servers are all in worker threads, so that the probes describe those. */
  #servesByThreads(): boolean {
    if (this.#traffic.hasServers) return false;
    if (this.#onlyWaits === undefined && this.#threads.reports.latest.size > 0) {
      this.#onlyWaits = this.#settings.mainProcess;
      whenOnlyWaiting(
        () => (this.#onlyWaits = true),
        () => this.#traffic.hasServers,
      );
    }
    return this.#onlyWaits === true;
  }

  #onSignal(signal: StopSignal): void {
    if (signal === 'SIGINT') {
      if (this.#isInterrupted) process.exit(1);
      setTimeout(() => (this.#isInterrupted = true), DUPLICATE_SIGINT_MS).unref();
    }
    // Ctrl-C at a terminal has no proxy to wait for. In a pod, SIGINT is the image's STOPSIGNAL.
    const isCtrlC = signal === 'SIGINT' && !this.#settings.isInKubernetes;
    this.#stop(signal, isCtrlC ? { delayMs: 0, idleMs: 0 } : {});
  }

  #stop(signal: StopSignal, waits: Options): void {
    if (this.signal.aborted) return;
    const settings = { ...this.#settings, ...waits };
    const { delayMs, deadlineMs, appHandlers } = settings;
    this.#log({
      level: 'info',
      message: 'stopping',
      signal,
      delayMs,
      deadlineMs,
      requests: this.#traffic.unfinished,
    });
    if (deadlineMs !== undefined)
      this.#sentinel.send({
        exitAfterMs: deadlineMs + WATCHDOG_MS,
        isLogged: settings.log === logJson,
      });
    let handedOver: Promise<void> | undefined;
    const handOver = async () => (handedOver ??= this.#passOn?.(signal));
    void shutDown(this.#work(settings), {
      workers: this.#workers,
      stopThreads: (outOfTime) => this.#threads.stop(waits, outOfTime),
      threads: this.#threads,
      leftovers: new Leftovers(() => this.#probePort.port),
      stopDescendants: () => this.#lineage.stopDescendants(),
      isHandled: () => isHandled(signal),
      handOver,
    });
    this.#stopping.abort();
    if (appHandlers === 'now') void handOver();
  }

  #stopThread(waits: Options): Promise<boolean> {
    const stopped = shutDownThread(this.#work({ ...this.#settings, ...waits }));
    this.#stopping.abort();
    return stopped;
  }

  #work(settings: Settings): Stopping {
    return {
      settings,
      log: this.#log,
      traffic: this.#traffic,
      tasks: this.#tasks,
      hooks: this.#hooks,
      enter: (phase) => this.#enter(phase),
    };
  }
}

export function lifecycle(options: Options = {}): Lifecycle {
  return sharedInstance('lifecycle', () => new Lifecycle(options)).configure(options);
}
