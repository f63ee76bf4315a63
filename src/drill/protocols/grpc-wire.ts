import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http2';

export const HEALTH_CHECK = '/grpc.health.v1.Health/Check';

/** gRPC's status codes in order, each with the HTTP status that means the same to a drill. */
const STATUSES = [
  ['OK', 200],
  ['CANCELLED', 499],
  ['UNKNOWN', 500],
  ['INVALID_ARGUMENT', 400],
  ['DEADLINE_EXCEEDED', 504],
  ['NOT_FOUND', 404],
  ['ALREADY_EXISTS', 409],
  ['PERMISSION_DENIED', 403],
  ['RESOURCE_EXHAUSTED', 429],
  ['FAILED_PRECONDITION', 400],
  ['ABORTED', 409],
  ['OUT_OF_RANGE', 400],
  ['UNIMPLEMENTED', 404],
  ['INTERNAL', 500],
  ['UNAVAILABLE', 503],
  ['DATA_LOSS', 500],
  ['UNAUTHENTICATED', 401],
] as const;

export type GrpcStatus = (typeof STATUSES)[number];

/** Returns the status in a reply's trailers, or in its headers if it has nothing else. */
export function grpcStatusIn(headers: IncomingHttpHeaders): GrpcStatus | undefined {
  const code = headers['grpc-status'];
  return code === undefined ? undefined : (STATUSES[Number(code)] ?? STATUSES[2]);
}

export function isGrpc(headers: IncomingHttpHeaders): boolean {
  return headers['content-type']?.startsWith('application/grpc') === true;
}

export function grpcHeaders(path: string): OutgoingHttpHeaders {
  return { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers' };
}

const PREFIX_BYTES = 5;

/** Puts a message behind its prefix: a byte that says "not compressed", and its length. */
export function framed(message: string | Uint8Array = ''): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(Buffer.byteLength(message), 1);
  return Buffer.concat([prefix, Buffer.from(message)]);
}

/** Encodes `HealthCheckRequest`, whose field 1 is the name of the service. */
export function healthRequest(service: string): Buffer {
  const name = Buffer.from(service);
  const length: number[] = [];
  for (let rest = name.length; rest > 0; rest >>= 7) length.push(rest > 127 ? rest | 128 : rest);
  return framed(name.length > 0 ? Buffer.concat([Buffer.from([0x0a, ...length]), name]) : '');
}

/** Whether a framed `HealthCheckResponse` has SERVING, which is 1, in its field 1. */
export function isServing(reply: Buffer): boolean {
  return reply[PREFIX_BYTES] === 0x08 && reply[PREFIX_BYTES + 1] === 1;
}
