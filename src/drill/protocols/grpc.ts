import type { ClientHttp2Stream, IncomingHttpHeaders } from 'node:http2';
import type { CallBeingRead } from './call.ts';
import {
  framed,
  grpcHeaders,
  type GrpcStatus,
  grpcStatusIn,
  HEALTH_CHECK,
  isGrpc,
} from './grpc-wire.ts';
import { readReply } from './h2.ts';
import { Http2Client, http2HeadersOf } from './http2-client.ts';
import type { Answer, Protocol, RequestSpec } from './protocol.ts';

/** A call that goes on this long after its first message is a stream. */
const STREAM_AFTER_MS = 500;
/** With these, a server ends a stream on purpose, and its client opens another. */
const ENDS_A_STREAM = new Set(['OK', 'UNAVAILABLE', 'CANCELLED']);
/** With these, a server that is well turns away a health check that it does not offer to us. */
const HAS_NO_HEALTH = new Set([
  'UNIMPLEMENTED',
  'NOT_FOUND',
  'UNAUTHENTICATED',
  'PERMISSION_DENIED',
]);

/** Once one call has proved to be a stream, so is each like it, however soon a stop ends it. */
const knownStreams = new WeakSet<RequestSpec>();

export const grpc: Protocol = {
  name: 'grpc',
  describe: ({ path = HEALTH_CHECK }) => `The gRPC call ${path}`,
  open(spec, network, keepsAlive) {
    const { 'content-length': _unframed, ...own } = http2HeadersOf(spec);
    const headers = { ...own, ...grpcHeaders(spec.path ?? HEALTH_CHECK) };
    const read = (stream: ClientHttp2Stream, call: CallBeingRead) => readCall(stream, call, spec);
    const exchange = { name: grpc.name, headers, body: framed(spec.body), read };
    return new Http2Client(exchange, spec, network, keepsAlive);
  },
};

function readCall(stream: ClientHttp2Stream, call: CallBeingRead, spec: RequestSpec) {
  const plainAnswer = readReply(stream, call);
  let speaksGrpc = false;
  let status: GrpcStatus | undefined;
  const readStatus = (headers: IncomingHttpHeaders) => (status ??= grpcStatusIn(headers));
  stream.on('response', (headers) => (speaksGrpc = isGrpc(headers)));
  stream.on('response', readStatus).on('trailers', readStatus);
  const hold = () => {
    if (!speaksGrpc) return;
    knownStreams.add(spec);
    call.hold({ status: 200 });
  };
  stream.once('data', () => {
    // Node reports the headers on the next tick, which can be after the first data.
    if (knownStreams.has(spec)) return process.nextTick(hold);
    const timer = setTimeout(hold, STREAM_AFTER_MS);
    stream.on('close', () => clearTimeout(timer));
  });
  return (): Answer | undefined => {
    if (status) return answerOfStatus(status, call.isStream, spec);
    const plain = speaksGrpc ? undefined : plainAnswer();
    return plain && { ...plain, caveat: 'The server answered over HTTP/2, but not in gRPC.' };
  };
}

function answerOfStatus(
  [name, status]: GrpcStatus,
  isStream: boolean,
  { path }: RequestSpec,
): Answer {
  if (isStream && ENDS_A_STREAM.has(name)) return { status: 200 };
  if (path !== undefined) return { status, detail: `gRPC status ${name}` };
  const [answered, asked] = HAS_NO_HEALTH.has(name)
    ? [200, `The server answered each health check with ${name}, which counted as good.`]
    : [status, 'The calls were health checks.'];
  return {
    status: answered,
    detail: `gRPC status ${name}`,
    caveat: `${asked} To see whether slower calls finish, name one with --path /package.Service/Method.`,
  };
}
