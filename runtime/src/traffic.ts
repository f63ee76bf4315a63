import type { IncomingMessage } from 'node:http';
import { Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connections } from './connections.ts';
import { type Exchange, Http1Exchange, Http2Exchange } from './exchange.ts';
import { Limiter } from './limiter.ts';
import type { Settings } from './options.ts';
import { answerProbe } from './probes.ts';
import { now, VITAL, type Vitals } from './vitals.ts';

const POLL_MS = 25;

export function isHttpServer(server: unknown): server is Server {
  return (
    server instanceof Server && ('closeAllConnections' in server || 'updateSettings' in server)
  );
}

/** The servers of the process and the requests on them. */
export class Traffic {
  readonly #servers = new Set<Server>();
  readonly #connections = new Connections();
  /** Of each line. A line answers in order, so when its latest is over, all are. */
  readonly #latest = new Map<object, Exchange>();
  readonly #limiter: Limiter;
  #isRetiring = false;

  constructor(
    private readonly vitals: Vitals,
    public settings: Settings,
    private readonly onRequest: () => void,
  ) {
    this.#limiter = new Limiter(vitals);
  }

  get isListening(): boolean {
    return [...this.#servers].some(({ listening }) => listening);
  }

  get unfinished(): number {
    this.sweep();
    return this.#latest.size;
  }

  /** It wraps `emit`, since libraries such as Socket.IO take every listener off and put their own first. */
  watch(server: Server): void {
    if (this.#servers.has(server)) return;
    this.#servers.add(server);
    const emit: (event: string, ...args: unknown[]) => boolean = server.emit.bind(server);
    const connections = this.#connections;
    // oxlint-disable-next-line typescript/no-explicit-any -- each event has arguments of its own
    server.emit = (event: string, ...args: any[]) => {
      const first = args[0];
      let exchange: Exchange | undefined;
      if ((event === 'request' || event === 'checkContinue') && isHttp1(first))
        exchange = new Http1Exchange(first, args[1]);
      else if (event === 'stream') exchange = new Http2Exchange(first, args[1]);
      else if (event === 'connection' || event === 'secureConnection') connections.add(first);
      else if (event === 'session') connections.addSession(first);
      else if (event === 'upgrade' || event === 'connect') connections.addUpgrade(first, args[1]);

      if (exchange && !this.#take(exchange)) return true;
      if (!exchange || this.settings.concurrency === Infinity) return emit(event, ...args);
      this.#limiter.admit(exchange, () => emit(event, ...args), this.settings);
      return true;
    };
  }

  /** Forgets the exchanges that are over. Listening for the end of each would cost every request some percent. */
  sweep(): void {
    if (this.#isRetiring && this.#latest.size > 0) this.#connections.noteActivity();
    for (const [line, exchange] of this.#latest) if (exchange.isOver) this.#latest.delete(line);
    if (this.settings.concurrency === Infinity && this.#servers.size > 0)
      this.vitals[VITAL.inFlight] = this.#latest.size;
  }

  /** From now on every response moves its client to another connection. */
  retireConnections(): void {
    this.sweep();
    this.#isRetiring = true;
    this.#connections.noteActivity();
    for (const exchange of this.#latest.values()) exchange.retire();
  }

  /** Stops listening, and waits until no request is left and the idle connections have had their chance. */
  async drain(idleMs: number, outOfTime: AbortSignal): Promise<void> {
    const connections = this.#connections;
    // http.Server's own close destroys idle sockets under their next request, and cuts a response that is not yet flushed.
    for (const server of this.#servers) if (server.listening) Server.prototype.close.call(server);
    while (!outOfTime.aborted) {
      connections.endUpgraded();
      for (const exchange of this.#latest.values()) if (exchange.isEndless) exchange.end();
      const isQuiet = connections.quietMs() >= idleMs;
      if (isQuiet) connections.closeSessions();
      await sleep(POLL_MS);
      if (
        this.unfinished === 0 &&
        (connections.size === 0 || (isQuiet && connections.quietMs() >= idleMs))
      )
        return;
    }
  }

  /** Cuts what is left. The application's own `close` then succeeds at once, as it would have. */
  finish(): void {
    this.#connections.destroyAll();
    for (const server of this.#servers) {
      const close = server.close.bind(server);
      server.close = (callback) => close(() => callback?.());
    }
  }

  /** @returns Whether it is the application's to answer. */
  #take(exchange: Exchange): boolean {
    const { vitals } = this;
    // A loop that is too busy for its timers must not look as if it had lost its listener.
    vitals[VITAL.progressAt] = vitals[VITAL.listeningAt] = now();
    this.#latest.set(exchange.line, exchange);
    this.onRequest();
    if (this.#isRetiring) exchange.retire();
    const probe = this.settings.probesOnAppPort ? answerProbe(exchange.url, vitals) : undefined;
    if (probe) exchange.answer(probe);
    else vitals[VITAL.requests] = (vitals[VITAL.requests] ?? 0) + 1;
    return !probe;
  }
}

/** An HTTP/2 request has already been seen as a stream. */
function isHttp1(request: Partial<IncomingMessage> | undefined): boolean {
  return request?.httpVersionMajor === 1;
}
