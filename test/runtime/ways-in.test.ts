import { describe, expect, it } from 'vitest';
import {
  ask,
  begin,
  EVERYWHERE,
  keepAlive,
  type Launch,
  plain,
  PRELOADED,
  run,
  start,
} from './service.ts';

const FASTIFY = `
  app.post('/hold', (request, reply) => handle(request.raw, reply.hijack().raw));
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  app.listen({ port: 0, host: '127.0.0.1' }).then(() => say('listening on ' + app.server.address().port));`;
const IMPORT = `import { graceful } from 'seatrial-runtime';`;

const WAYS: Record<string, [string, Launch?]> = {
  'node:http, called from CommonJS': [plain()],
  'node:http, called from ESM before listen': [
    `${IMPORT} const server = http.createServer(handle); graceful(server); listen(server);`,
    { format: 'mjs' },
  ],
  'node:http, preloaded into CommonJS': ['listen(http.createServer(handle))', PRELOADED],
  'node:http, preloaded by its path in NODE_OPTIONS': [
    'listen(http.createServer(handle))',
    { format: 'mjs', ...EVERYWHERE },
  ],
  'node:http, both preloaded and called': [plain(), PRELOADED],
  'Express, called': [plain('{}', '', `require('express')().use(handle)`)],
  'Express, preloaded into ESM': [
    `import express from 'express'; listen(express().use(handle));`,
    { ...PRELOADED, format: 'mjs' },
  ],
  'Fastify, called': [
    `${IMPORT} import fastify from 'fastify'; const app = fastify(); graceful(app.server); ${FASTIFY}`,
    { format: 'mjs' },
  ],
  'Fastify, preloaded': [`const app = require('fastify')(); ${FASTIFY}`, PRELOADED],
};

it.each(Object.entries(WAYS))('finishes a request and exits 0: %s', async (_, [source, launch]) => {
  const service = await start(source, launch);
  const held = await service.hold();
  await service.untilMetrics({ requests_total: 1, requests_in_flight: 1 });
  await service.stop();
  await service.untilClosed();

  expect(await held.finish()).toMatchObject({ status: 200, body: 'held', connection: 'close' });
  expect(await service.exit).toBe(0);
  expect(service.log().map(({ message }) => message)).toEqual([
    'answering probes',
    'stopping',
    'stopped',
  ]);
  expect(service.sayings()).toEqual([]);
});

it('drains every server of the process', async () => {
  const second = `const other = http.createServer(handle).listen(0, '127.0.0.1', () => say('also on ' + other.address().port));`;
  const service = await start(`listen(http.createServer(handle)); ${second}`, PRELOADED);
  const held = begin(Number(await service.said(/also on (\d+)\n/)));
  await service.said('handling /hold');
  await service.stop();
  await service.untilClosed();

  expect(await held.finish()).toMatchObject({ body: 'held', connection: 'close' });
  expect(await service.exit).toBe(0);
});

describe('the preload', () => {
  it('is inert in a script with no HTTP server, whatever the variables say', async () => {
    const script = run(
      `require('node:net').createServer().listen(0, '127.0.0.1', () =>
        say('listeners: ' + (process.listenerCount('SIGTERM') + process.listenerCount('SIGINT'))));`,
      { ...PRELOADED, env: { SEATRIAL_DELAY_MS: 'soon' } },
    );
    await script.said('listeners: 0');
    script.signal('SIGTERM');

    expect(await script.exit).toBe('SIGTERM');
    expect(script.log()).toEqual([]);
  });

  it('does not keep a process alive that has closed its server', async () => {
    const script = await start(
      `const server = listen(http.createServer(handle));
      allowed('close').then(() => { server.close(); process.exitCode = 7; });`,
      PRELOADED,
    );
    await script.untilProbe('/readyz', 200);
    script.allow('close');

    expect(await script.exit).toBe(7);
  });

  it('delays in Kubernetes, and not elsewhere', async () => {
    const source = 'listen(http.createServer(handle))';
    const [inPod, onLaptop] = await Promise.all([
      start(source, { ...PRELOADED, env: { KUBERNETES_SERVICE_HOST: '127.0.0.1' } }),
      start(source, PRELOADED),
    ]);
    await Promise.all([inPod.stop(), onLaptop.stop()]);

    expect(inPod.log()).toContainEqual(expect.objectContaining({ delayMs: 5000 }));
    expect(inPod.log().filter((entry) => 'deadlineMs' in entry)).toEqual([]);
    expect(onLaptop.log()).toContainEqual(expect.objectContaining({ delayMs: 0 }));
  });

  it('takes variables that make sense only with the options in the code', async () => {
    const service = await start(plain('{ concurrency: 3 }'), {
      ...PRELOADED,
      env: { SEATRIAL_QUEUE: '7', SEATRIAL_CONCURRENCY: '' },
    });

    expect((await ask(service.port, '/', keepAlive())).status).toBe(200);
    await service.untilMetrics({ concurrency_limit: 3 });
  });

  it('moves the probes when a later call gives them another port', async () => {
    const service = await start(
      `const server = listen(http.createServer(handle));
      allowed('call').then(() => require('seatrial-runtime').graceful(server, { probePort: 0 }));`,
      { ...PRELOADED, env: { SEATRIAL_PROBE_PORT: 'false' } },
    );
    await ask(service.port);
    service.allow('call');

    expect(await service.untilProbe('/readyz', 200)).toBe('ok\n');
  });
});
