import cluster from 'node:cluster';
import type { Server } from 'node:net';
import { Checks } from './checks.ts';
import { reporterToPrimary, Workers } from './cluster.ts';
import { startHeartbeat } from './heartbeat.ts';
import { type Log, logJson, messageOf, safely } from './log.ts';
import {
  formatMetrics,
  type Metric,
  metricsOf,
  type PromClient,
  registerMetrics,
} from './metrics.ts';
import { fault, type Options, type Settings, settingsOf } from './options.ts';
import { type Report, Sentinel } from './sentinel.ts';
import { type Hook, shutDown } from './shutdown.ts';
import { interceptSignals, type PassOn, type StopSignal } from './signals.ts';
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
  readonly #sentinel = new Sentinel(this.#vitals, (report) => this.#onReport(report));
  readonly #reportToPrimary = cluster.isWorker ? reporterToPrimary(this.#vitals) : () => undefined;
  readonly #traffic: Traffic;
  readonly #passOn: PassOn;
  readonly #log: Log = (entry) => safely(this.#settings.log)(entry);
  #options: readonly Options[] = [];
  #workers: Workers | undefined;
  #probePort: number | false = false;
  #isInterrupted = false;

  constructor(options: Options) {
    const settings = settingsOf([options], process.env);
    this.#traffic = new Traffic(this.#vitals, settings, this.#reportToPrimary);
    this.#passOn = interceptSignals((signal) => this.#onSignal(signal));
    startHeartbeat(this.#vitals, () => this.#onBeat());
  }

  get phase(): Phase {
    return phaseOf(this.#vitals);
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  track<Work extends Promise<unknown>>(work: Work): Work {
    if (typeof work?.then !== 'function') throw fault('track() takes a promise.');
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
    if (typeof hook !== 'function') throw fault('onShutdown() takes a function.');
    this.#hooks.push(hook);
  }

  stop(): void {
    this.#onSignal('SIGTERM');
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
    this.#workers ??= new Workers(this.#vitals);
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
    if (!this.#workers) this.#vitals[VITAL.failingChecks] = this.#checks.failing;
    const isServing = this.#workers?.summarise(this.#checks.failing) || isListening;
    if (isServing && this.phase === 'starting') this.#enter('serving');
    // The probe port opens only once the application listens, so that it never takes the
    // application's port. In a cluster, the primary answers for its workers.
    const { probePort } = this.#settings;
    if (isServing && !cluster.isWorker && probePort !== this.#probePort)
      this.#sentinel.send({ listenOn: (this.#probePort = probePort) });
    this.#reportToPrimary();
  }

  #onReport(report: Report): void {
    if ('port' in report)
      return this.#log({ level: 'info', message: 'answering probes', port: report.port });
    // Two services on one laptop both try the default port, and neither needs it.
    const isFatal = this.#settings.isProbePortChosen && !this.signal.aborted;
    this.#log({
      level: isFatal ? 'error' : 'warn',
      message: 'cannot answer probes',
      error: report.error,
    });
    if (isFatal) process.exit(1);
  }

  #onSignal(signal: StopSignal): void {
    if (signal === 'SIGINT') {
      if (this.#isInterrupted) process.exit(1);
      setTimeout(() => (this.#isInterrupted = true), DUPLICATE_SIGINT_MS).unref();
    }
    if (this.signal.aborted) return;
    // Ctrl-C at a terminal has no proxy to wait for. In a pod, SIGINT is the image's STOPSIGNAL.
    const isCtrlC = signal === 'SIGINT' && !this.#settings.isInKubernetes;
    const settings = isCtrlC ? { ...this.#settings, delayMs: 0, idleMs: 0 } : this.#settings;
    const { delayMs, deadlineMs, appHandlers } = settings;
    this.#log({
      level: 'info',
      message: 'stopping',
      signal,
      delayMs,
      deadlineMs,
      requests: this.#traffic.unfinished,
    });
    this.#sentinel.send({
      exitAfterMs: deadlineMs + WATCHDOG_MS,
      isLogged: settings.log === logJson,
    });
    let handedOver: Promise<void> | undefined;
    const handOver = () => (handedOver ??= this.#passOn(signal));
    void shutDown({
      settings,
      log: this.#log,
      traffic: this.#traffic,
      workers: this.#workers,
      tasks: this.#tasks,
      hooks: this.#hooks,
      enter: (phase) => this.#enter(phase),
      handOver,
    });
    this.#stopping.abort();
    if (appHandlers === 'now') void handOver();
  }
}

/** A preloaded copy of this package and the application's own must be the same runtime. */
const KEY = Symbol.for('seatrial-runtime');

export function lifecycle(options: Options = {}): Lifecycle {
  const holder: typeof globalThis & { [KEY]?: Lifecycle } = globalThis;
  return (holder[KEY] ??= new Lifecycle(options)).configure(options);
}
