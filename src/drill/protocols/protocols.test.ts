import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { connectTo } from '../networks/sockets.ts';
import { loadOf } from '../traffic/load.ts';
import { ProxiedConnection } from '../traffic/proxied-connection.ts';
import { tryProtocols } from '../traffic/trial.ts';
import { framed, healthRequest } from './grpc-wire.ts';

const NEVER = new AbortController().signal;

/** Serves on loopback, and returns a kept-alive client with what its network has seen. */
async function clientOf(server, options = {}) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket)).on('sessionError', () => undefined);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { protocols, request } = await loadOf({ drill: 'deploy', ...options });
  const silentCloses = [];
  const connections = [];
  const network = {
    dial() {
      connections.push(new ProxiedConnection(connectTo(server.address().port), 1));
      return { target: 'pod', connection: connections.at(-1) };
    },
    onSilentClose: (route) => silentCloses.push(route),
  };
  const client = protocols[0].open(request, network, true);
  const cut = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    client.close();
    cut();
    server.close();
  });
  return {
    send: (release = NEVER) => client.send(release),
    tryAll: () => tryProtocols(protocols, request, network, NEVER),
    silentCloses,
    connections,
    cut,
  };
}

const http2Server = (onStream) =>
  createHttp2Server().on('stream', (stream, headers) =>
    onStream(stream.on('error', () => undefined).resume(), headers),
  );

function grpcReply(stream, status) {
  stream.respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': status }));
  stream.write(framed());
  return stream;
}

const later = (act, ms = 50) => setTimeout(() => act(), ms);
const CUT_STREAM = { isStream: true, error: 'a stream that was cut' };
const CLOSED_STREAM = { isStream: true, status: 200 };

describe('an event stream', () => {
  const events = (then) =>
    createServer((_request, response) => {
      response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: 1\n\n');
      then(response);
    });

  it('outlasts the timeout, and is good once the server ends it', async () => {
    const server = events((response) => later(() => response.end(), 2500));
    const { send } = await clientOf(server, { timeoutSeconds: 2 });
    expect(await send()).toMatchObject(CLOSED_STREAM);
  });

  it('is lost when it is cut', async () => {
    const { send } = await clientOf(events((response) => later(() => response.destroy())));
    expect(await send()).toMatchObject(CUT_STREAM);
  });

  it('is good when the client leaves it', async () => {
    const { send } = await clientOf(events(() => undefined));
    expect(await send(AbortSignal.abort())).toMatchObject(CLOSED_STREAM);
  });
});

describe('a WebSocket', () => {
  function serving(onMessage) {
    const server = createServer((_request, response) => response.end());
    new WebSocketServer({ server, path: '/ws' }).on('connection', (peer) =>
      peer.on('message', (message) => onMessage(peer, Buffer.concat([message].flat()).toString())),
    );
    return server;
  }
  const options = { protocol: 'websocket', path: '/ws', body: 'hello' };

  it('sends the body, and is good after a close frame', async () => {
    const server = serving((peer, message) => message === 'hello' && peer.close(1001));
    expect(await (await clientOf(server, options)).send()).toMatchObject(CLOSED_STREAM);
  });

  it.each([
    [1008, { status: 400, detail: 'close code 1008' }],
    [4401, { status: 200, caveat: expect.stringContaining('4401') }],
  ])('does not pass over the close code %d', async (code, answer) => {
    const server = serving((peer) => peer.close(code));
    expect(await (await clientOf(server, options)).send()).toMatchObject(answer);
  });

  it('is lost when it ends with none', async () => {
    const { send } = await clientOf(
      serving((peer) => peer.terminate()),
      options,
    );
    expect(await send()).toMatchObject(CUT_STREAM);
  });

  it('does not take a page for a handshake', async () => {
    const { send } = await clientOf(
      createServer((_request, response) => response.end()),
      options,
    );
    expect(await send()).toMatchObject({ status: 404, detail: 'status 200' });
  });
});

describe('HTTP/2', () => {
  const answer = (stream) => stream.respond({ ':status': 200 }, { endStream: true });
  const closed = async (connection) => {
    if (!connection.closed) await new Promise((resolve) => connection.on('close', resolve));
    await new Promise((resolve) => later(resolve));
  };

  it('takes GOAWAY as notice, and goes on over a new connection', async () => {
    const server = http2Server((stream) => {
      stream.session.close();
      answer(stream);
    });
    const { send, connections, silentCloses } = await clientOf(server, { protocol: 'h2' });
    expect([await send(), await send()]).toMatchObject([{ status: 200 }, { status: 200 }]);
    await closed(connections[1]);
    expect(silentCloses).toEqual([]);
  });

  it('reports a connection that is closed without it', async () => {
    const client = await clientOf(http2Server(answer), { protocol: 'h2' });
    await client.send();
    client.cut();
    await closed(client.connections[0]);
    expect(client.silentCloses).toHaveLength(1);
  });

  it('repeats a request that the server refused unread', async () => {
    let streams = 0;
    const server = http2Server((stream) => (streams++ === 0 ? stream.close(7) : answer(stream)));
    expect(await (await clientOf(server, { protocol: 'h2' })).send()).toMatchObject({
      status: 200,
    });
  });

  it('loses a reply that is cut short', async () => {
    const server = http2Server((stream) => {
      stream.respond();
      stream.write('part', () => later(client.cut));
    });
    const client = await clientOf(server, { protocol: 'h2' });
    expect(await client.send()).toMatchObject({ error: 'a reply that was cut short' });
  });
});

describe('gRPC', () => {
  const call = { protocol: 'grpc', path: '/shop.Orders/Watch' };

  it.each([
    [0, call, { status: 200 }],
    [14, call, { status: 503, detail: 'gRPC status UNAVAILABLE' }],
    [12, call, { status: 404 }],
    [12, { protocol: 'grpc' }, { status: 200, caveat: expect.stringContaining('UNIMPLEMENTED') }],
  ])('reads status %i of %j', async (status, options, answer) => {
    const server = http2Server((stream) => grpcReply(stream, status).end());
    expect(await (await clientOf(server, options)).send()).toMatchObject(answer);
  });

  it.each([
    ['ends it as unavailable', (stream) => stream.end(), CLOSED_STREAM],
    ['cuts it', (_stream, cut) => cut(), CUT_STREAM],
    [
      'cuts it after GOAWAY',
      (stream, cut) => stream.session.close(void later(cut, 200)),
      CLOSED_STREAM,
    ],
  ])('holds a stream until the server %s', async (_title, end, outcome) => {
    const server = http2Server((stream) => {
      grpcReply(stream, 14);
      later(() => end(stream, client.cut), 2000);
    });
    const client = await clientOf(server, call);
    expect(await client.send()).toMatchObject(outcome);
  });

  it('takes a call that ends at once for a stream, if an earlier one was', async () => {
    const delays = [2000, 0];
    const server = http2Server((stream) => {
      grpcReply(stream, 14);
      later(() => stream.end(), delays.shift());
    });
    const client = await clientOf(server, call);
    await client.send();
    expect(await client.send()).toMatchObject(CLOSED_STREAM);
  });

  it('encodes the name of a service of any length', () => {
    expect([...healthRequest('a')]).toEqual([0, 0, 0, 0, 3, 0x0a, 1, 0x61]);
    expect([...healthRequest('a'.repeat(300)).subarray(5, 8)]).toEqual([0x0a, 0xac, 0x02]);
  });
});

describe('with no protocol given', () => {
  const onlyGrpc = (stream, headers) =>
    headers['content-type']
      ? grpcReply(stream, 0).end()
      : stream.respond({ ':status': 415 }, { endStream: true });

  it.each([
    ['http', () => createServer((_request, response) => response.end())],
    ['h2', () => createHttp2Server((_request, response) => response.end())],
    ['grpc', () => http2Server(onlyGrpc)],
  ])('finds that a server speaks %s', async (name, server) => {
    const { tryAll } = await clientOf(server());
    expect(await tryAll()).toMatchObject({ protocol: { name }, attempt: { status: 200 } });
  });
});
