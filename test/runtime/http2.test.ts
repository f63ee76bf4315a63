import { once } from 'node:events';
import { type ClientHttp2Session, connect } from 'node:http2';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  ask,
  CERTIFICATE,
  keepAlive,
  LONG_DELAY,
  LONG_IDLE,
  plain,
  PRELOADED,
  start,
} from './service.ts';

const CLEAR = `require('node:http2').createServer(handle)`;
const SECURE = `require('node:http2').createSecureServer({ ...tls, allowHTTP1: true }, handle)`;
/** The core API, which unlike the compatible one throws at a stream that is gone. */
const CORE = `require('node:http2').createServer().on('stream', (stream, { ':path': path }) => {
  stream.respond({ 'Content-Type': path === '/events' ? 'text/event-stream' : 'text/plain' });
  if (path === '/events') setInterval(() => stream.destroyed || stream.write('data: tick\\n\\n'), 1);
  else stream.on('error', () => {}).resume().on('end', () => stream.end('held'));
  say('handling ' + path);
})`;

function sessionTo(port: number, protocol = 'http') {
  const session = connect(`${protocol}://127.0.0.1:${port}`, { ca: CERTIFICATE });
  onTestFinished(() => session.destroy());
  return session.on('error', () => {});
}

function send(session: ClientHttp2Session, path = '/', method = 'GET') {
  const stream = session.request({ ':path': path, ':method': method }).setEncoding('latin1');
  const seen = { status: 0, body: '' };
  stream
    .on('response', (headers) => (seen.status = Number(headers[':status'])))
    .on('data', (data) => (seen.body += data))
    .on('error', () => {});
  const answer = new Promise<typeof seen & { reset: number }>((resolve) =>
    stream.on('close', () => resolve({ ...seen, reset: stream.rstCode })),
  );
  return { stream, answer };
}

describe.each([
  ['http', CLEAR],
  ['https', SECURE],
])('over %s', (protocol, create) => {
  it('sends GOAWAY and finishes the open streams', async () => {
    const service = await start(`listen(${create})`, PRELOADED);
    const session = sessionTo(service.port, protocol);
    const held = send(session, '/hold', 'POST');
    await service.said('handling /hold');
    const goaway = once(session, 'goaway');
    await service.stop();
    expect((await goaway)[0]).toBe(0);
    await service.untilClosed();
    held.stream.end();

    expect(await held.answer).toEqual({ status: 200, body: 'held', reset: 0 });
    expect(await service.exit).toBe(0);
  });

  it('answers a whole burst of streams during the delay, and then retires the session', async () => {
    const service = await start(plain(LONG_DELAY, '', create));
    const session = sessionTo(service.port, protocol);
    await send(session).answer;
    await service.untilMetrics({ requests_total: 1, requests_in_flight: 0 });
    const goaway = once(session, 'goaway');
    await service.stop();
    const answers = await Promise.all(Array.from({ length: 10 }, () => send(session).answer));

    expect(answers.map(({ body }) => body)).toEqual(Array(10).fill('ok'));
    await goaway;
    expect((await send(sessionTo(service.port, protocol)).answer).body).toBe('ok');
  });

  it('does not wait for an idle session', async () => {
    const service = await start(plain('{}', '', create));
    const session = sessionTo(service.port, protocol);
    await send(session).answer;
    const goaway = once(session, 'goaway');
    await service.stop();

    expect((await goaway)[0]).toBe(0);
    expect(await service.exit).toBe(0);
  });
});

it('retires HTTP/1 connections of an HTTP/2 server', async () => {
  const service = await start(plain(LONG_DELAY, '', SECURE));
  await service.stop();

  expect(await ask(service.port, '/', keepAlive('https'))).toMatchObject({
    body: 'ok',
    connection: 'close',
  });
});

it('sends all of 32 MiB to a slow reader', async () => {
  const service = await start(plain(LONG_IDLE, '', CLEAR));
  const { stream, answer } = send(sessionTo(service.port), '/large');
  await once(stream.pause(), 'response');
  await service.stop();
  await service.untilClosed();
  stream.resume();

  expect((await answer).body.length).toBe(32 * 2 ** 20);
  expect(await service.exit).toBe(0);
});

it.each([
  ['compatible', CLEAR],
  ['core', CORE],
])('ends an event stream of the %s API, although the application writes on', async (_, create) => {
  const service = await start(plain('{}', '', create));
  const { stream, answer } = send(sessionTo(service.port), '/events');
  await once(stream, 'data');
  await service.stop();

  expect(await answer).toMatchObject({ reset: 0, body: expect.stringMatching(/tick\n\n$/) });
  expect(await service.exit).toBe(0);
  expect(service.sayings()).toEqual([]);
});

it('limits streams, and frees every place when their session is lost', async () => {
  const service = await start(plain('{ concurrency: 1, queue: 2, queueWaitMs: 60_000 }', '', CORE));
  const session = sessionTo(service.port);
  for (const path of ['/first', '/second', '/third']) send(session, path, 'POST');
  expect(await send(session).answer).toMatchObject({ status: 503, body: 'overloaded\n' });
  session.destroy();
  await service.untilMetrics({ requests_in_flight: 0, requests_queued: 0, requests_total: 4 });

  expect((await send(sessionTo(service.port), '/next').answer).body).toBe('held');
  expect(service.sayings()).toEqual([]);
});
