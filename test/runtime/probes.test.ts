import { describe, expect, it, vi } from 'vitest';
import { ask, keepAlive, open, PATIENTLY, plain, samplesIn, start } from './service.ts';

describe('on their own port', () => {
  it('pass while the main thread is blocked, until that has lasted for stallMs', async () => {
    const service = await start(plain('{ stallMs: 60_000 }'));
    await service.untilProbe('/readyz', 200);
    void ask(service.port, '/block');
    await service.said('blocking');

    for (const path of ['/livez', '/readyz?verbose', '/startupz'])
      expect(await service.probe(path)).toMatchObject({ status: 200, body: 'ok\n' });
    expect((await service.probe('/other')).status).toBe(404);
    await vi.waitFor(async () => {
      const samples = samplesIn((await service.probe('/metrics')).body);
      expect(samples.event_loop_delay_seconds).toBeGreaterThan(0.1);
    }, PATIENTLY);
  });

  it('fail while the event loop is stuck, and pass when it turns again', async () => {
    const service = await start(plain('{ stallMs: 500 }'));
    await service.untilProbe('/readyz', 200);
    void ask(service.port, '/block');
    await service.said('blocking');

    expect(await service.untilProbe('/livez', 503)).toMatch(/event loop has made no progress/);
    expect((await service.probe('/readyz')).status).toBe(503);
    expect((await service.probe('/startupz')).status).toBe(200);
    service.allow('unblock');
    await service.untilProbe('/livez', 200);
  });

  it('count requests as progress when they leave no time for timers', async () => {
    // Pipelined requests are all handled in one turn of the loop.
    const create = `http.createServer((request, response) => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      handle(request, response);
    })`;
    const service = await start(plain('{ stallMs: 1500 }', '', create));
    await service.untilProbe('/readyz', 200);
    await open(service.port, ...Array.from({ length: 1000 }, (_, index) => `/${index}`));
    await service.said('handling /85\n');

    expect((await service.probe('/livez')).status).toBe(200);
  });

  it('fail when the application has closed its server and lives on', async () => {
    const close = `setInterval(() => {}, 1000); allowed('close').then(() => server.close());`;
    const service = await start(plain('{ stallMs: 500 }', close));
    await service.untilProbe('/livez', 200);
    service.allow('close');

    await vi.waitFor(
      async () => expect(await service.untilProbe('/livez', 503)).toMatch(/no server has been/),
      PATIENTLY,
    );
  });

  it('leave the process running if the port is taken, and take it when it comes free', async () => {
    const other = await start(plain());
    const taken = await other.said(/"port":(\d+)\}/);
    const service = await start(plain(`{ probePort: ${taken} }`));
    await service.said('EADDRINUSE');
    expect((await ask(service.port)).body).toBe('ok');
    other.signal('SIGKILL');

    await service.untilProbe('/readyz', 200);
    expect(service.log()).toMatchObject([{ level: 'error' }, { port: Number(taken) }]);
  });
});

describe('checks', () => {
  it.each([
    ['gives false', 'false', 'it gave false'],
    ['throws', `JSON.parse('')`, 'Unexpected end of JSON input'],
    ['rejects', `Promise.reject(new Error('refused'))`, 'refused'],
    ['hangs', 'new Promise(() => {})', 'no answer in 30 ms'],
  ])('fail readiness alone while one %s', async (_, failure, error) => {
    const checks = `{ cache() {}, database: () => require('node:fs').existsSync('up') || ${failure} }`;
    const service = await start(
      plain(`{ checks: ${checks}, checkEveryMs: 10, checkTimeoutMs: 30 }`),
    );
    await service.said('a readiness check fails');

    expect(await service.untilProbe('/readyz', 503)).toBe('1 of its checks is not passing\n');
    expect((await service.probe('/livez')).status).toBe(200);
    expect(service.log().filter(({ level }) => level === 'warn')).toMatchObject([
      { check: 'database', error },
    ]);
    service.allow('up');
    await service.untilProbe('/readyz', 200);
    service.forbid('up');
    await service.untilProbe('/readyz', 503);
  });

  it('are not ready before the first answer', async () => {
    const options = `{ checks: { database: () => allowed('up') }, checkTimeoutMs: 60_000 }`;
    const service = await start(plain(options));

    expect((await service.probe('/readyz')).status).toBe(503);
    service.allow('up');
    await service.untilProbe('/readyz', 200);
  });

  it('are told when they are out of time', async () => {
    const check = `(signal) => new Promise(() => signal.addEventListener('abort', () => say('told')))`;
    const service = await start(plain(`{ checks: { slow: ${check} }, checkTimeoutMs: 10 }`));

    expect(await service.said('told')).toBe('told');
  });
});

describe("on the application's port", () => {
  it('are left to the application by default', async () => {
    const service = await start(plain());
    await ask(service.port, '/readyz');

    expect(await service.said(/handling (.*)\n/)).toBe('/readyz');
  });

  it('bypass the limit, are not counted, and follow the shutdown', async () => {
    const options = `{ probesOnAppPort: true, concurrency: 1, queue: 0, delayMs: 60_000, deadlineMs: 120_000 }`;
    const service = await start(plain(options));
    await service.hold();

    for (const path of ['/livez', '/readyz', '/startupz'])
      expect(await ask(service.port, path)).toMatchObject({ status: 200, body: 'ok\n' });
    await service.untilMetrics({ requests_total: 1, requests_shed_total: 0 });
    await service.stop();
    expect(await ask(service.port, '/readyz', keepAlive())).toMatchObject({
      status: 503,
      body: 'draining\n',
      connection: 'close',
    });
    expect(service.handled()).toEqual(['/hold']);
  });
});
