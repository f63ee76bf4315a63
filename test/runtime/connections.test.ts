import { once } from 'node:events';
import { createRequire } from 'node:module';
import { buffer, text } from 'node:stream/consumers';
import { describe, expect, it, vi } from 'vitest';
import {
  ask,
  keepAlive,
  LONG_DELAY,
  LONG_IDLE,
  open,
  OVERDUE,
  PATIENTLY,
  plain,
  SOON_CUT,
  start,
  stream,
} from './service.ts';

const { WebSocket } = createRequire(import.meta.url)('ws');

describe.each([
  ['http', 'http.createServer(handle)'],
  ['https', `require('node:https').createServer(tls, handle)`],
] as const)('%s', (protocol, create) => {
  it('fails readiness, retires connections and goes on accepting during the delay', async () => {
    const service = await start(plain(LONG_DELAY, '', create));
    const agent = keepAlive(protocol);
    const held = await service.hold('/hold', keepAlive(protocol));
    expect((await ask(service.port, '/', agent)).connection).toBe('keep-alive');
    await service.stop();

    expect(await service.untilProbe('/readyz', 503)).toBe('draining\n');
    expect((await service.probe('/livez')).status).toBe(200);
    const retired = { status: 200, connection: 'close' };
    expect(await held.finish()).toMatchObject(retired);
    expect(await ask(service.port, '/', agent)).toMatchObject({ ...retired, isReused: true });
    expect(await ask(service.port, '/', agent)).toMatchObject({ ...retired, isReused: false });
  });

  it('answers one more request on an idle connection, and exits once none is left', async () => {
    const service = await start(plain(LONG_IDLE, 'server.keepAliveTimeout = 0;', create));
    const agent = keepAlive(protocol);
    await ask(service.port, '/', agent);
    await service.stop();
    await service.untilClosed();

    expect(await ask(service.port, '/', agent)).toMatchObject({
      body: 'ok',
      isReused: true,
      connection: 'close',
    });
    expect(await service.exit).toBe(0);
  });

  it('sends all of 32 MiB to a reader that begins only after the listener has closed', async () => {
    const service = await start(plain('{ idleMs: 0 }', '', create));
    const response = await stream(service.port, '/large', keepAlive(protocol));
    await service.stop();
    await service.untilClosed();

    expect((await buffer(response)).length).toBe(32 * 2 ** 20);
    expect(await service.exit).toBe(0);
  });

  it('does not wait for a socket that sent nothing, or for an idle one', async () => {
    const service = await start(plain('{}', 'server.keepAliveTimeout = 0;', create));
    const silent = await open(service.port);
    await ask(service.port, '/', keepAlive(protocol));
    await service.stop();

    expect(await silent.closed).toBe('');
    expect(await service.exit).toBe(0);
  });

  it('ends an event stream properly, although the application goes on writing', async () => {
    const service = await start(plain('{}', '', create));
    const events = await stream(service.port, '/events', keepAlive(protocol));
    await service.stop();

    expect(await text(events)).toMatch(/^(data: tick\n\n)+$/);
    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual([]);
  });
});

it('retires a connection with its next response if the one in flight has begun', async () => {
  const service = await start(plain(LONG_DELAY));
  const agent = keepAlive();
  const held = await service.hold('/begun', agent);
  await service.stop();

  expect(await held.finish()).toMatchObject({ body: 'begun, held', connection: 'keep-alive' });
  expect(await ask(service.port, '/', agent)).toMatchObject({ body: 'ok', connection: 'close' });
});

it('says close over any Connection header of the application, and keeps its others', async () => {
  const create = `http.createServer((request, response) => {
    const pairs = [['Connection', 'keep-alive'], ['Set-Cookie', 'a'], ['Set-Cookie', 'b']];
    ({
      '/set': () => response.setHeader('connection', 'keep-alive').setHeader('Set-Cookie', ['a', 'b']),
      '/object': () => response.writeHead(200, 'Fine', { connection: 'keep-alive', 'Set-Cookie': ['a', 'b'] }),
      '/pairs': () => response.writeHead(200, pairs),
      '/flat': () => response.writeHead(200, pairs.flat()),
    })[request.url]().end();
  })`;
  const service = await start(plain(LONG_DELAY, '', create));
  await service.stop();

  for (const path of ['/set', '/object', '/pairs', '/flat'])
    expect((await ask(service.port, path, keepAlive())).headers, path).toMatchObject({
      connection: 'close',
      'set-cookie': ['a', 'b'],
    });
});

it('lets an event stream that answers a POST finish by itself', async () => {
  const create = `http.createServer((request, response) =>
    handle(request, response.setHeader('Content-Type', 'text/event-stream')))`;
  const service = await start(plain('{}', '', create));
  const held = await service.hold('/begun');
  await service.stop();
  await service.untilClosed();

  expect((await held.finish()).body).toBe('begun, held');
});

it('answers the pipelined requests that it has, and does not act on one behind the last', async () => {
  const create = `http.createServer((request, response) => {
    say('handling ' + request.url);
    allowed('answer').then(() => response.end(request.url));
  })`;
  const service = await start(plain(LONG_DELAY, '', create));
  const client = await open(service.port, '/first', '/second');
  await service.said('handling /second');
  await service.stop();
  client.pipeline('/third');
  // It is read no later than a request on a connection that is made after it.
  await open(service.port, '/other');
  await service.said('handling /other');
  service.allow('answer');

  expect(await client.closed).toMatch(/keep-alive.*\/first.*Connection: close.*\/second$/s);
  expect(service.handled()).toEqual(['/first', '/second', '/other']);
});

it('waits for a request with an Expect header', async () => {
  const listener = `server.on('checkExpectation', handle);`;
  const service = await start(plain('{}', listener));
  const client = await open(service.port);
  client.socket.write(
    'POST /hold HTTP/1.1\r\nHost: t\r\nExpect: more\r\nContent-Length: 1\r\n\r\n',
  );
  await service.said('handling /hold');
  await service.stop();
  await service.untilClosed();
  client.socket.write('.');

  expect(await client.closed).toMatch(/Connection: close.*held$/s);
});

it('cuts a response that nobody reads, and exits 1', async () => {
  const service = await start(plain(SOON_CUT));
  await stream(service.port, '/large');
  await service.stop();

  expect(await service.exit).toBe(1);
  expect(service.log()).toContainEqual(
    expect.objectContaining({ message: 'requests were cut at the deadline', requests: 1 }),
  );
});

describe('upgraded connections', () => {
  const CHATTY = `new (require('ws').WebSocketServer)({ server }).on('connection', (peer) => {
    const timer = setInterval(() => peer.send('tick'), 1);
    peer.on('message', (data) => peer.send('echo ' + data));
    peer.on('close', (code) => { clearInterval(timer); say('closed with ' + code); });
  });`;
  const upgrade = (protocol: string) =>
    `GET / HTTP/1.1\r\nHost: test\r\nConnection: Upgrade\r\nUpgrade: ${protocol}\r\n` +
    'Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n';

  it('closes a WebSocket with 1001, as both ends see it', async () => {
    const hook = `runtime.onShutdown(() => allowed('exit'));`;
    const service = await start(plain(LONG_IDLE, CHATTY + hook));
    const client = new WebSocket(`ws://127.0.0.1:${service.port}`);
    await once(client, 'message');
    const closed = once(client, 'close');
    await service.stop();

    expect((await closed)[0]).toBe(1001);
    expect(await service.said(/closed with (\d+)\n/)).toBe('1001');
    service.allow('exit');
    expect(await service.exit).toBe(0);
  });

  it('leaves a WebSocket open during the delay', async () => {
    const service = await start(plain(LONG_DELAY, CHATTY));
    const client = new WebSocket(`ws://127.0.0.1:${service.port}`).on('error', () => {});
    const messages: string[] = [];
    await once(
      client.on('message', (data: Buffer) => messages.push(String(data))),
      'open',
    );
    await service.stop();
    client.send('still there');

    await vi.waitFor(() => expect(messages).toContain('echo still there'), PATIENTLY);
  });

  it('sends no frame after the close, which a browser would report as 1006', async () => {
    const service = await start(plain(LONG_IDLE, CHATTY));
    const client = await open(service.port);
    client.socket.write(upgrade('websocket'));
    await once(client.socket, 'data');
    await service.stop();
    const goingAway = '\x88\x02\x03\xe9';
    await vi.waitUntil(() => client.received().includes(goingAway), PATIENTLY);
    client.socket.end(Buffer.from('\x88\x82\0\0\0\0\x03\xe9', 'latin1'));

    expect((await client.closed).split(goingAway).slice(1)).toEqual(['']);
    expect(await service.exit).toBe(0);
  });

  it('answers a handshake that the application is still checking, and then closes', async () => {
    const slow = `new (require('ws').WebSocketServer)({
      server, verifyClient: (_, accept) => { say('checking'); allowed('accept').then(() => accept(true)); },
    });`;
    const service = await start(plain(OVERDUE, slow));
    const closed = once(new WebSocket(`ws://127.0.0.1:${service.port}`), 'close');
    await service.said('checking');
    await service.stop();
    await service.said('still waiting');
    service.allow('accept');

    expect((await closed)[0]).toBe(1001);
    expect(await service.exit).toBe(0);
    expect(service.log().at(-1)).toMatchObject({ clean: true, streamsEnded: 1 });
  });

  it('leaves any other protocol open until it ends', async () => {
    const tunnel = `server.on('upgrade', (_request, socket) => {
      socket.write('HTTP/1.1 101 Switching Protocols\\r\\n\\r\\n');
      socket.pipe(socket);
    });`;
    const service = await start(plain('{}', tunnel));
    const client = await open(service.port);
    client.socket.write(upgrade('echo'));
    await once(client.socket, 'data');
    await service.stop();
    await service.said('waiting for child processes and other connections');
    client.socket.end('late');

    expect(await client.closed).toMatch(/\r\n\r\nlate$/);
    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual([]);
  });
});
