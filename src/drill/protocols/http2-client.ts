import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type OutgoingHttpHeaders,
} from 'node:http2';
import type { TrafficProtocol } from '../limits.ts';
import { Call, type CallBeingRead, NO_ENDPOINT } from './call.ts';
import type { Answer, Attempt, Client, Network, RequestSpec, Route } from './protocol.ts';

/** What a protocol on top of HTTP/2 sends, and how it reads the reply. */
export interface Exchange {
  readonly name: TrafficProtocol;
  readonly headers: OutgoingHttpHeaders;
  readonly body: string | Uint8Array | undefined;
  /** Starts to read a reply. The function that it returns gives the answer, if that was whole. */
  read(stream: ClientHttp2Stream, call: CallBeingRead): () => Answer | undefined;
}

interface Session<Target> {
  readonly route: Route<Target>;
  readonly session: ClientHttp2Session;
  calls: number;
  /** The last stream that the server will answer, once it has given notice with GOAWAY. */
  lastStreamId?: number;
}

/** A server may refuse a stream on a new connection too, and the clients of gRPC then give up. */
const MOST_TRIES = 2;
const RESUMED =
  'Streams were broken off after GOAWAY. That is notice, but their clients must be able to resume them.';

/** Speaks HTTP/2 from the first byte, as clients within a cluster do. */
export class Http2Client<Target> implements Client<Target> {
  #current: Session<Target> | undefined;
  readonly #open = new Set<ClientHttp2Session>();
  #isIdle = false;

  constructor(
    private readonly exchange: Exchange,
    private readonly spec: RequestSpec,
    private readonly network: Network<Target>,
    private readonly keepsAlive: boolean,
  ) {}

  async send(release: AbortSignal): Promise<Attempt<Target>> {
    const call = new Call<Target>(this.spec, release);
    this.#isIdle = false;
    this.#try(call, 1);
    const attempt = await call.ended;
    if (this.keepsAlive && 'status' in attempt) this.#isIdle = true;
    else this.close();
    return attempt;
  }

  close(): void {
    this.#isIdle = false;
    this.#current = undefined;
    for (const session of this.#open) session.destroy();
  }

  #try(call: Call<Target>, tries: number): void {
    const kept = this.#current;
    const isUsable = kept && !kept.session.closed && !kept.session.destroyed;
    const used = (this.#current = isUsable ? kept : this.#connect());
    call.takeRoute(used?.route);
    if (!used) return call.fail(new Error(NO_ENDPOINT));
    call.isReused = used.calls++ > 0;

    const stream = used.session.request(this.exchange.headers, { endStream: false });
    let fault: Error | undefined;
    call.cancel = () => stream.close(constants.NGHTTP2_CANCEL);
    stream.on('response', () => (call.isAnswering = true)).on('error', (error) => (fault = error));
    const wholeAnswer = this.exchange.read(stream, call);
    stream.on('close', () => {
      if (call.isOver) return;
      const answer = wholeAnswer();
      const { lastStreamId } = used;
      const wasNeverRead =
        stream.rstCode === constants.NGHTTP2_REFUSED_STREAM ||
        (lastStreamId !== undefined && (stream.id ?? Infinity) > lastStreamId);
      if (answer) call.answer(answer);
      else if (call.isStream && lastStreamId !== undefined)
        call.answer({ status: 200, wasBrokenOff: true, caveat: RESUMED });
      else if (wasNeverRead && !call.isAnswering && tries < MOST_TRIES) this.#try(call, tries + 1);
      else call.fail(used.route.connection.errored ?? fault ?? new Error('a closed connection'));
    });
    stream.resume().end(this.exchange.body);
  }

  #connect(): Session<Target> | undefined {
    const route = this.network.dial(this.keepsAlive, this.exchange.name);
    if (!route) return undefined;
    const scheme = route.connection.isSecure ? 'https' : 'http';
    const session = connect(`${scheme}://localhost`, { createConnection: () => route.connection });
    const made: Session<Target> = { route, session, calls: 0 };
    this.#open.add(session);
    session.on('error', () => undefined);
    session.on('goaway', (code: number, lastStreamId: number) => {
      if (code === constants.NGHTTP2_NO_ERROR) made.lastStreamId = lastStreamId;
    });
    session.on('close', () => {
      this.#open.delete(session);
      route.connection.destroy();
      if (this.#isIdle && made === this.#current && made.lastStreamId === undefined)
        this.network.onSilentClose(route);
    });
    return made;
  }
}

/** Returns a request's headers for HTTP/2, which has no `Host` and forbids those about connections. */
export function http2HeadersOf({ headers }: RequestSpec): OutgoingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers)
      .map(([name, value]) => [name.toLowerCase().replace(/^host$/, ':authority'), value] as const)
      .filter(
        ([name]) => !/^((proxy-)?connection|keep-alive|te|transfer-encoding|upgrade)$/.test(name),
      ),
  );
}
