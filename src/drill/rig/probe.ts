import { get as getHttp } from 'node:http';
import { get as getHttps } from 'node:https';
import { connect } from 'node:net';
import type { Field } from '../../base/field.ts';
import { DEFAULT_TIMING, type Probe } from '../../kube/pods/probe.ts';
import type { Running, Sandbox } from '../runners/runner.ts';
import { pause } from '../waiting.ts';

const HOST = '127.0.0.1';
/** A proxy that has nothing behind it hangs up within this. */
const HANG_UP_MS = 100;

/** One probe as the kubelet makes it. A gRPC probe is made as a TCP one. */
export function passes(
  { handler, timing = DEFAULT_TIMING, field }: Probe,
  sandbox: Sandbox,
  running: Running,
): Promise<boolean> {
  const signal = AbortSignal.timeout(timing.timeoutSeconds * 1000);
  if (handler?.type === 'exec') return running.exec(handler.command, signal);
  const port = sandbox.portOf(handler?.port ?? 0);
  return handler?.type === 'http'
    ? answersWell(field.get('httpGet'), port, signal)
    : accepts(port, sandbox.isBehindProxy, signal);
}

/** An `httpGet` of a probe or a hook. Its `host` is not used, so that nothing is sent anywhere but to the pod. */
export function answersWell(httpGet: Field, port: number, signal: AbortSignal): Promise<boolean> {
  const given = httpGet
    .get('httpHeaders')
    .items()
    .map((header) => [header.get('name').text() ?? '', header.get('value').text() ?? ''] as const);
  const path = encodeURI((httpGet.get('path').text() ?? '').replace(/^\/?/, '/')).replaceAll(
    '%25',
    '%',
  );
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
  return new Promise<boolean>((resolve) => {
    const request = (httpGet.get('scheme').value === 'HTTPS' ? getHttps : getHttp)(
      options,
      (response) => {
        const { statusCode = 0 } = response;
        response
          .on('error', () => resolve(false))
          .on('end', () => resolve(statusCode >= 200 && statusCode < 400))
          .resume();
      },
    );
    request.on('error', () => resolve(false));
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
  /** Probe as often as possible, to set the stage without waiting for periods. */
  isHurried?(): boolean;
  readonly signal: AbortSignal;
}

/** The verdicts of a probe: each time that enough results in a row agree. The kubelet makes one at a time. */
export async function* verdictsOf(
  probe: Probe,
  ask: () => Promise<boolean>,
  schedule: Schedule,
): AsyncGenerator<boolean> {
  const { initialDelaySeconds, periodSeconds, failureThreshold } = probe.timing ?? DEFAULT_TIMING;
  const successThreshold = probe.field.get('successThreshold').count() || 1;
  const { startedAt, signal } = schedule;
  const run = { result: false, length: 0 };
  if (!schedule.isHurried?.())
    await pause(Math.max(0, initialDelaySeconds - (performance.now() - startedAt) / 1000), signal);
  while (!signal.aborted) {
    const tick = pause(schedule.isHurried?.() ? 0.1 : periodSeconds, signal);
    const result = await ask();
    Object.assign(run, { result, length: result === run.result ? run.length + 1 : 1 });
    if (!signal.aborted && run.length >= (result ? successThreshold : failureThreshold))
      yield result;
    await tick;
  }
}
