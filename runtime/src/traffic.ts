import type { IncomingMessage } from 'node:http';
import { Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connections } from './connections.ts';
import { type Exchange, Http1Exchange, Http2Exchange } from './exchange.ts';
import { countUndelivered } from './kernel.ts';
import { Limiter } from './limiter.ts';
import type { Settings } from './options.ts';
import { answerProbe } from './probes.ts';
import { now, VITAL, type Vitals } from './vitals.ts';

const POLL_MS = 25;
/** The kernel's table of sockets can be long, so it is read less often. */
const KERNEL_POLL_MS = 100;

type Emit = (event: string, ...args: unknown[]) => boolean;

export function isHttpServer(server: unknown): server is Server {
  return (
    server instanceof Server && ('closeAllConnections' in server || 'updateSettings' in server)
  );
}

/** The servers of the process and the requests on them. */
export class Traffic {
  readonly #servers = new Set<Server>();
  readonly #connections = new Connections();
  /** The latest exchange of each `transport`. Responses are in order, so when it is over, all are. */
  readonly #latestByTransport = new Map<object, Exchange>();
  /** Requests with an Expect header. A listener for those may emit them again as plain requests. */
  readonly #expecting = new WeakSet<IncomingMessage>();
  readonly #limiter: Limiter;
  /** The ports that the servers listened on when the shutdown began. */
  readonly #ports = new Set<number>();
  readonly #endedStreams = new WeakSet<Exchange>();
  #isRetiring = false;
  /** How many event streams and WebSockets the shutdown has ended. */
  streamsEnded = 0;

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
    const arriving = [...this.#servers]
      .flatMap(arrivingOn)
      .filter((socket) => !this.#latestByTransport.has(socket));
    return this.#latestByTransport.size + arriving.length + this.#connections.handshakes;
  }

  /** How many responses the kernel still holds. It loses them when the pod's network is taken away. */
  get undelivered(): number {
    return countUndelivered(this.#ports);
  }

  get hasServers(): boolean {
    return this.#servers.size > 0;
  }

  /** Wraps `emit`, since libraries such as Socket.IO remove every listener to put theirs first. */
  watch(server: Server): void {
    if (this.#servers.has(server)) return;
    this.#servers.add(server);
    const emit: Emit = server.emit.bind(server);
    server.emit = (event: string, ...args: unknown[]) => {
      const exchange = this.#observe(event, args[0], args[1]);
      if (!exchange) return emit(event, ...args);
      if (this.#isRetiring)
        exchange.arriveLate(this.#handle.bind(this, exchange, emit, event, args));
      else this.#handle(exchange, emit, event, args);
      return true;
    };
  }

  /** Forgets finished exchanges. A listener on each would slow every request by a few percent. */
  sweep(): void {
    if (this.#isRetiring && this.#latestByTransport.size > 0) this.#connections.noteActivity();
    for (const [transport, exchange] of this.#latestByTransport)
      if (exchange.isOver) this.#latestByTransport.delete(transport);
    this.#limiter.releaseStreams();
    if (this.settings.concurrency === Infinity && this.#servers.size > 0)
      this.vitals[VITAL.inFlight] = this.#latestByTransport.size;
  }

  /** From now on every response moves its client to another connection. */
  retireConnections(): void {
    this.sweep();
    this.#isRetiring = true;
    for (const server of this.#servers) {
      const address = server.address();
      if (typeof address === 'object' && address) this.#ports.add(address.port);
    }
    this.#connections.noteActivity();
    for (const exchange of this.#latestByTransport.values()) exchange.retire();
  }

  /** Stops listening, and waits until no request is left and the idle connections have had their chance. */
  async drain(idleMs: number, outOfTime: AbortSignal): Promise<void> {
    const connections = this.#connections;
    for (const server of this.#servers) {
      // http.Server's own close destroys idle sockets under their next request, and cuts a response that is not yet flushed.
      if (server.listening) Server.prototype.close.call(server);
      // The application's own `close` must still succeed, when the last connection has gone.
      const close = server.close.bind(server);
      server.close = (callback) => close(() => callback?.());
    }
    while (!outOfTime.aborted) {
      this.#endStreams();
      const isQuiet = connections.isQuietFor(idleMs);
      if (isQuiet) connections.closeSessions();
      await sleep(POLL_MS);
      const isDone =
        this.unfinished === 0 &&
        (connections.size === 0 || (isQuiet && connections.isQuietFor(idleMs)));
      // A handshake that was answered during the sleep has yet to get its close frame.
      if (this.#endStreams() || !isDone) continue;
      if (this.undelivered === 0) return;
      await sleep(KERNEL_POLL_MS);
    }
  }

  destroyConnections(): void {
    this.#connections.destroyAll();
  }

  /** Ends the streams that never end by themselves, in the way that tells their clients to reconnect, and returns whether there were any. */
  #endStreams(): boolean {
    const before = this.streamsEnded;
    this.streamsEnded += this.#connections.closeWebSockets();
    for (const exchange of this.#latestByTransport.values()) {
      if (!exchange.isEndless || this.#endedStreams.has(exchange)) continue;
      this.#endedStreams.add(exchange);
      this.streamsEnded++;
      exchange.end();
    }
    return this.streamsEnded > before;
  }

  /** @returns The exchange that an event of a server begins, if any. */
  // oxlint-disable-next-line typescript/no-explicit-any -- each event has arguments of its own
  #observe(event: string, first: any, second: any): Exchange | undefined {
    if (event === 'request' && isHttp1(first) && !this.#expecting.has(first))
      return new Http1Exchange(first, second);
    if (event === 'stream') return new Http2Exchange(first, second);
    if ((event === 'checkContinue' || event === 'checkExpectation') && isHttp1(first)) {
      this.#expecting.add(first);
      return new Http1Exchange(first, second);
    }
    const connections = this.#connections;
    if (event === 'connection' || event === 'secureConnection') connections.add(first);
    else if (event === 'session') connections.addSession(first);
    else if (event === 'upgrade' || event === 'connect') connections.addUpgrade(first, second);
    return undefined;
  }

  #handle(exchange: Exchange, emit: Emit, event: string, args: unknown[]): void {
    const { vitals, settings } = this;
    // A loop that is too busy for its timers must not look as if it had lost its listener.
    vitals[VITAL.progressAt] = vitals[VITAL.listeningAt] = now();
    this.#latestByTransport.set(exchange.transport, exchange);
    this.onRequest();
    const probe = settings.probesOnAppPort && answerProbe(exchange.url, vitals);
    if (probe) return exchange.answer(probe);
    vitals[VITAL.requests] = (vitals[VITAL.requests] ?? 0) + 1;
    if (settings.concurrency === Infinity) emit(event, ...args);
    else this.#limiter.admit(exchange, emit.bind(undefined, event, ...args), settings);
  }
}

/** Returns the sockets on which only part of a request has come. Node alone knows, for its timeouts. */
function arrivingOn(server: Server): Socket[] {
  const key = Object.getOwnPropertySymbols(server).find(
    ({ description }) => description === 'http.server.connections',
  );
  const parsers: { socket?: Socket }[] = (key && Reflect.get(server, key)?.active?.()) ?? [];
  return parsers.flatMap(({ socket }) => (socket?.writable && socket.bytesRead > 0 ? socket : []));
}

/** An HTTP/2 request has already been seen as a stream. */
function isHttp1(request: Partial<IncomingMessage> | undefined): boolean {
  return request?.httpVersionMajor === 1;
}
