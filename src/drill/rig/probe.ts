import { get as getHttp } from 'node:http';
import { get as getHttps } from 'node:https';
import { connect } from 'node:net';
import type { Field } from '../../base/field.ts';
import { DEFAULT_TIMING, type Probe } from '../../kube/pods/probe.ts';
import type { RunningContainer, Sandbox } from '../runners/runner.ts';
import { pause } from '../waiting.ts';

const HOST = '127.0.0.1';
/** A proxy that has nothing behind it hangs up within this. */
const HANG_UP_MS = 100;

/** Runs one probe as the kubelet does, except that a gRPC probe only opens a TCP connection. */
export function passes(
  { handler, timing = DEFAULT_TIMING, field }: Probe,
  sandbox: Sandbox,
  running: RunningContainer,
): Promise<boolean> {
  const signal = AbortSignal.timeout(timing.timeoutSeconds * 1000);
  if (handler?.type === 'exec') return running.exec(handler.command, signal);
  const port = sandbox.portOf(handler?.port ?? 0);
  return handler?.type === 'http'
    ? httpGetSucceeds(field.get('httpGet'), port, signal)
    : accepts(port, sandbox.isBehindProxy, signal);
}

/** Sends the `httpGet` of a probe or hook. It ignores `host`, so that only the pod is contacted. */
export function httpGetSucceeds(
  httpGet: Field,
  port: number,
  signal: AbortSignal,
): Promise<boolean> {
  const given = httpGet
    .get('httpHeaders')
    .items()
    .map((header) => [header.get('name').text() ?? '', header.get('value').text() ?? ''] as const);
  const writtenPath = (httpGet.get('path').text() ?? '').replace(/^\/?/, '/');
  const path = encodeURI(writtenPath).replaceAll('%25', '%');
  const headers = {
    'User-Agent': 'kube-probe/seatrial',
    Accept: '*/*',
    ...Object.fromEntries(given),
  };
  // Like the kubelet, it does not verify a pod's certificate.
  const options = {
    host: HOST,
    port,
    path,
    headers,
    signal,
    agent: false,
    rejectUnauthorized: false,
  };
  const get = httpGet.get('scheme').value === 'HTTPS' ? getHttps : getHttp;
  return new Promise<boolean>((resolve) => {
    get(options, (response) => {
      const { statusCode = 0 } = response;
      response
        .on('error', () => resolve(false))
        .on('end', () => resolve(statusCode >= 200 && statusCode < 400))
        .resume();
    }).on('error', () => resolve(false));
  }).catch(() => false);
}

export function accepts(
  port: number,
  isBehindProxy: boolean,
  signal: AbortSignal,
): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: HOST, port, signal });
    const settle = (isOpen: boolean) => {
      resolve(isOpen);
      socket.destroy();
    };
    socket
      .on('error', () => settle(false))
      .on('end', () => settle(false))
      .resume();
    socket.on('connect', () =>
      isBehindProxy ? setTimeout(settle, HANG_UP_MS, true) : settle(true),
    );
  });
}

export interface Schedule {
  /** When the container started, on the clock of `performance.now`. */
  readonly startedAt: number;
  /** While this is true, probes run as often as possible instead of waiting for their periods. */
  isSettingUp?(): boolean;
  readonly signal: AbortSignal;
}

/** Repeats a probe serially, like the kubelet, and yields each result that meets its threshold. */
export async function* probeResults(
  probe: Probe,
  runProbe: () => Promise<boolean>,
  schedule: Schedule,
): AsyncGenerator<boolean> {
  const { initialDelaySeconds, periodSeconds, failureThreshold } = probe.timing ?? DEFAULT_TIMING;
  const successThreshold = probe.field.get('successThreshold').count() || 1;
  const { startedAt, signal } = schedule;
  const run = { result: false, length: 0 };
  if (!schedule.isSettingUp?.())
    await pause(Math.max(0, initialDelaySeconds - (performance.now() - startedAt) / 1000), signal);
  while (!signal.aborted) {
    const tick = pause(schedule.isSettingUp?.() ? 0.1 : periodSeconds, signal);
    const result = await runProbe();
    Object.assign(run, { result, length: result === run.result ? run.length + 1 : 1 });
    if (!signal.aborted && run.length >= (result ? successThreshold : failureThreshold))
      yield result;
    await tick;
  }
}
