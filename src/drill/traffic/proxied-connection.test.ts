import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { connectTo } from '../networks/sockets.ts';
import { ProxiedConnection } from './proxied-connection.ts';

/** Stands for a busy machine, on which the drill learns late of what has happened. */
const standStill = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);

async function leavesUnread(request: string, serve: (socket: Socket) => unknown) {
  const server = createServer({ pauseOnConnect: true }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const connecting = connectTo((server.address() as AddressInfo).port, ['127.0.0.1']);
  const connection = new ProxiedConnection(connecting, 0).resume();
  const closed = new Promise((resolve) => connection.on('close', resolve));
  const [[socket]] = await Promise.all([once(server, 'connection'), connecting]);
  connection.expectRequest();
  connection.write(request);
  serve(socket);
  await closed;
  return connection.leftRequestUnread;
}

it('knows of a close that came before the request, however late it sees it', async () => {
  const closeFirst = (socket: Socket) => {
    socket.destroy();
    queueMicrotask(standStill);
  };
  expect(await leavesUnread('order', closeFirst)).toBe(true);
});

it('knows of a request that lay unread until the close', async () => {
  expect(await leavesUnread('order', (socket) => setTimeout(() => socket.destroy(), 20))).toBe(
    true,
  );
});

it('takes a request that was read for one in flight', async () => {
  const read = (socket: Socket) =>
    socket.resume().once('data', () => setTimeout(() => socket.destroy(), 20));
  expect(await leavesUnread('order', read)).toBe(false);
});

it('takes an upload for one in flight, although its reset shows unread bytes', async () => {
  const close = (socket: Socket) => setTimeout(() => socket.destroy(), 20);
  expect(await leavesUnread('x'.repeat(10_000), close)).toBe(false);
});
