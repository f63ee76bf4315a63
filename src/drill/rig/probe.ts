import { get } from 'node:http';
import { connect as connectHttp2, type IncomingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { Field } from '../../base/field.ts';
import { systemCodeOf } from '../../base/problem.ts';
import { redactAddress } from '../../base/redaction/addresses.ts';
import { DEFAULT_TIMING, type Probe } from '../../kube/pods/probe.ts';
import type { Log } from '../log.ts';
import {
  grpcHeaders,
  type GrpcStatus,
  grpcStatusIn,
  HEALTH_CHECK,
  healthRequest,
  isGrpc,
  isServing,
} from '../protocols/grpc-wire.ts';
import type { RunningContainer, Sandbox } from '../runners/runner.ts';
import { unlessAborted } from '../waiting.ts';

/** A proxy that has nothing behind it hangs up within this. */
const HANG_UP_MS = 100;
const HUNG_UP = 'a closed connection';

/** What a probe or hook got instead of a good answer, such as "status 400". It is `undefined` for a pass. */
export type ProbeFault = string | undefined;

/** Runs one probe as the kubelet does. */
export async function runProbe(
  { handler, timing = DEFAULT_TIMING, field }: Probe,
  { sandbox, log }: { readonly sandbox: Sandbox; readonly log: Log },
  running: RunningContainer,
): Promise<ProbeFault> {
  const signal = AbortSignal.timeout(timing.timeoutSeconds * 1000);
  if (handler?.type === 'exec') {
    if (await running.exec(handler.command, signal)) return undefined;
    return signal.aborted ? 'no answer in time' : 'an exit code other than 0';
  }
  const port = handler?.port ?? 0;
  if (handler?.type === 'http') return httpGet(field.get('httpGet'), sandbox, port, signal);
  return handler?.type === 'grpc'
    ? overSocket(sandbox, port, signal, (socket) => checkHealth(socket, handler.service, log))
    : probeTcp(sandbox, port, signal);
}

/** Names what a probe does, such as "GET /healthz on port 8080". */
export function describeProbe({ handler }: Probe): string {
  if (handler?.type === 'exec') return `the command ${handler.command[0]}`;
  const call = handler?.type === 'grpc' ? 'a gRPC health check' : 'a connection';
  const what = handler?.type === 'http' ? `GET ${redactAddress(handler.path)}` : call;
  return `${what} on port ${handler?.port}`;
}

async function overSocket(
  sandbox: Sandbox,
  port: number,
  signal: AbortSignal,
  ask: (socket: Socket) => Promise<ProbeFault>,
): Promise<ProbeFault> {
  const connecting = sandbox.connect(port);
  try {
    return await unlessAborted(connecting.then(ask), signal);
  } catch (error) {
    return signal.aborted ? 'no answer in time' : (systemCodeOf(error) ?? HUNG_UP);
  } finally {
    void connecting.then(
      (socket) => socket.destroy(),
      () => undefined,
    );
  }
}

export function probeTcp(sandbox: Sandbox, port: number, signal: AbortSignal): Promise<ProbeFault> {
  return overSocket(
    sandbox,
    port,
    signal,
    (socket) =>
      new Promise((resolve) => {
        socket.on('close', () => resolve(HUNG_UP)).resume();
        if (sandbox.isBehindProxy) setTimeout(resolve, HANG_UP_MS, undefined);
        else resolve(undefined);
      }),
  );
}

/** Sends the `httpGet` of a probe or hook. It ignores `host`, so that only the pod is contacted. */
export function httpGet(
  action: Field,
  sandbox: Sandbox,
  port: number,
  signal: AbortSignal,
): Promise<ProbeFault> {
  const given = action
    .get('httpHeaders')
    .items()
    .map((header) => [header.get('name').text() ?? '', header.get('value').text() ?? ''] as const);
  const writtenPath = (action.get('path').text() ?? '').replace(/^\/?/, '/');
  const path = encodeURI(writtenPath).replaceAll('%25', '%');
  const headers = {
    Host: `127.0.0.1:${sandbox.portOf(port)}`,
    'User-Agent': 'kube-probe/seatrial',
    Accept: '*/*',
    Connection: 'close',
    ...Object.fromEntries(given),
  };
  const isSecure = action.get('scheme').value === 'HTTPS';
  const ask = (socket: Socket) =>
    new Promise<ProbeFault>((resolve, reject) => {
      // Like the kubelet, it does not verify a pod's certificate.
      const createConnection = () =>
        isSecure ? connectTls({ socket, rejectUnauthorized: false }) : socket;
      get({ path, headers, createConnection }, (response) => {
        const { statusCode: status = 0 } = response;
        response
          .on('error', reject)
          .on('end', () => resolve(status >= 200 && status < 400 ? undefined : `status ${status}`))
          .resume();
      }).on('error', reject);
    });
  return overSocket(sandbox, port, signal, ask);
}

function checkHealth(socket: Socket, service: string, log: Log): Promise<ProbeFault> {
  return new Promise((resolve, reject) => {
    const session = connectHttp2('http://localhost', { createConnection: () => socket });
    const stream = session.on('error', reject).request(grpcHeaders(HEALTH_CHECK));
    const chunks: Buffer[] = [];
    let status: GrpcStatus | undefined;
    let plainStatus: number | undefined;
    const readStatus = (headers: IncomingHttpHeaders) => (status ??= grpcStatusIn(headers));
    stream.on(
      'response',
      (headers) => (plainStatus = isGrpc(headers) ? undefined : headers[':status']),
    );
    stream.on('response', readStatus).on('trailers', readStatus).on('error', reject);
    stream.on('data', (chunk: Buffer) => chunks.length < 8 && chunks.push(chunk));
    stream.on('close', () => {
      session.destroy();
      if (status && status[0] !== 'OK') return resolve(`gRPC status ${status[0]}`);
      if (status) return resolve(isServing(Buffer.concat(chunks)) ? undefined : 'NOT_SERVING');
      if (plainStatus !== 200) return resolve(plainStatus ? `status ${plainStatus}` : HUNG_UP);
      log.notes.add(
        'The gRPC probe was answered over HTTP/2, but not in gRPC. It passed here, and a kubelet would fail it.',
      );
      return resolve(undefined);
    });
    stream.end(healthRequest(service));
  });
}
