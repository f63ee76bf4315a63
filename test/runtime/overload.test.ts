import { expect, it, vi } from 'vitest';
import { ask, begin, keepAlive, open, PATIENTLY, plain, start, stream } from './service.ts';

const limited = (concurrency: number, queue: number) =>
  `{ concurrency: ${concurrency}, queue: ${queue}, queueWaitMs: 60_000 }`;
const EMPTY = { requests_in_flight: 0, requests_queued: 0 };

it('handles some, queues more in order, and refuses the rest at once', async () => {
  const service = await start(plain(limited(2, 2)));
  const held = [await service.hold('/hold?1'), await service.hold('/hold?2')];
  for (const queued of [1, 2]) {
    held.push(begin(service.port, `/hold?${2 + queued}`));
    await service.untilMetrics({ requests_in_flight: 2, requests_queued: queued });
  }

  expect(await ask(service.port)).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
  await service.untilMetrics({ requests_total: 5, requests_shed_total: 1, utilisation_ratio: 2 });
  expect((await service.probe('/readyz')).status).toBe(200);
  for (const each of held) expect((await each.finish()).status).toBe(200);
  await service.untilMetrics(EMPTY);
  expect(service.handled()).toEqual(['/hold?1', '/hold?2', '/hold?3', '/hold?4']);
});

it('refuses a request that has waited too long, and keeps its connection', async () => {
  const service = await start(plain('{ concurrency: 1, queueWaitMs: 20 }'));
  const held = await service.hold();
  const agent = keepAlive();

  expect(await ask(service.port, '/late', agent)).toMatchObject({
    status: 503,
    headers: { 'retry-after': '1' },
  });
  await held.finish();
  await service.untilMetrics(EMPTY);
  expect(await ask(service.port, '/', agent)).toMatchObject({ status: 200, isReused: true });
  expect(service.handled()).not.toContain('/late');
});

it('frees the place of a client that gives up, in the queue or in a slot', async () => {
  const service = await start(plain(limited(1, 1)));
  const holder = await service.hold();
  const impatient = begin(service.port, '/hold?impatient');
  await service.untilMetrics({ requests_queued: 1 });
  impatient.giveUp();
  await service.untilMetrics({ requests_queued: 0 });
  const next = ask(service.port, '/next');
  await service.untilMetrics({ requests_queued: 1 });
  holder.giveUp();

  expect((await next).status).toBe(200);
  await service.said('handling /next');
  expect(service.handled()).toEqual(['/hold', '/next']);
});

it('answers pipelined requests in order, whether handled or refused', async () => {
  const service = await start(plain(limited(1, 1)));
  const client = await open(service.port, '/1', '/2', '/3');

  await vi.waitFor(
    () => expect(client.received().match(/(?<=HTTP\/1\.1 )\d+/g)).toEqual(['200', '200', '503']),
    PATIENTLY,
  );
  await service.untilMetrics(EMPTY);
});

it('frees all the places of a lost pipeline, and starts none of its requests', async () => {
  const service = await start(plain(limited(2, 20)));
  const client = await open(service.port, ...Array<string>(22).fill('/never'));
  await service.untilMetrics({ requests_in_flight: 2, requests_queued: 20 });
  client.socket.destroy();
  await service.untilMetrics(EMPTY);
  await service.hold();

  expect(service.handled()).toEqual(['/never', '/never', '/hold']);
  expect(service.sayings()).toEqual([]);
});

it('takes the slot from an event stream, also for a request that is already waiting', async () => {
  const create = `http.createServer((request, response) => allowed('go').then(() => handle(request, response)))`;
  const service = await start(plain(limited(1, 1), '', create));
  const events = stream(service.port, '/events');
  await service.untilMetrics({ requests_in_flight: 1 });
  const waiting = ask(service.port);
  await service.untilMetrics({ requests_queued: 1 });
  service.allow('go');

  expect((await waiting).status).toBe(200);
  expect((await events).complete).toBe(false);
});

it('gives one slot to a request that a checkContinue listener emits again', async () => {
  const again = `server.on('checkContinue', (request, response) => server.emit('request', request, response));`;
  const service = await start(plain(limited(1, 0), again));
  const client = await open(service.port);
  client.socket.write(
    'GET / HTTP/1.1\r\nHost: t\r\nExpect: 100-continue\r\nConnection: close\r\n\r\n',
  );

  expect(await client.closed).toMatch(/^HTTP\/1\.1 200/);
  await service.untilMetrics({ ...EMPTY, requests_total: 1 });
});

it("does not give a queued request another's AsyncLocalStorage", async () => {
  const create = `http.createServer((request, response) => {
    say(request.url + ' sees ' + user.getStore());
    user.run('alice', () => allowed('go').then(() => response.end()));
  })`;
  const storage = `const user = new (require('node:async_hooks').AsyncLocalStorage)();`;
  const service = await start(plain(limited(1, 1), storage, create));
  void ask(service.port, '/first');
  await service.said('/first sees');
  void ask(service.port, '/second');
  await service.untilMetrics({ requests_queued: 1 });
  service.allow('go');

  expect(await service.said(/second sees (\w+)\n/)).toBe('undefined');
});

it('serves the queue before it stops', async () => {
  const service = await start(plain(limited(1, 1)));
  const held = await service.hold();
  const waiting = ask(service.port, '/', keepAlive());
  await service.untilMetrics({ requests_queued: 1 });
  await service.stop();
  await service.untilClosed();
  await held.finish();

  expect(await waiting).toMatchObject({ status: 200, connection: 'close' });
  expect(await service.exit).toBe(0);
});

it('leaks no slot, however requests end', async () => {
  const create = `require('express')()
    .use('/throw', () => { throw new Error(); })
    .use('/destroy-socket', (request) => request.socket.destroy())
    .use('/destroy-request', (request) => request.destroy())
    .use('/destroy-response', (_request, response) => response.destroy())
    .use(handle)
    .use((_error, _request, response, _next) => response.sendStatus(500))`;
  const service = await start(plain('{ concurrency: 3, queue: 30, queueWaitMs: 50 }', '', create));
  const destroying = ['/destroy-socket', '/destroy-request', '/destroy-response'];
  const paths = ['/', '/throw', '/never', '/events', ...destroying];
  for (const first of paths) {
    const clients = await Promise.all(paths.map((next) => open(service.port, first, next, '/')));
    await ask(service.port);
    for (const [index, { socket }] of clients.entries())
      if (index % 2 || socket.destroyed) socket.destroy();
      else socket.resetAndDestroy();
  }
  await service.untilMetrics(EMPTY);

  for (const slot of [1, 2, 3]) await service.hold(`/hold?${slot}`);
  expect((await ask(service.port)).status).toBe(503);
});
