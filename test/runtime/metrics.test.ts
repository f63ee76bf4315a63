import { expect, it } from 'vitest';
import { ask, LONG_DELAY, plain, samplesIn, start } from './service.ts';

it('gives Prometheus text that follows the requests and the phase', async () => {
  const service = await start(plain(LONG_DELAY));
  await ask(service.port);
  const held = await service.hold();
  await service.untilMetrics({ requests_in_flight: 1 });
  const { headers, body } = await service.probe('/metrics');

  expect(headers['content-type']).toBe('text/plain; version=0.0.4; charset=utf-8');
  expect(samplesIn(body)).toEqual({
    requests_in_flight: expect.any(Number),
    requests_queued: 0,
    requests_total: 2,
    requests_shed_total: 0,
    concurrency_limit: 0,
    utilisation_ratio: expect.any(Number),
    event_loop_delay_seconds: expect.any(Number),
    'phase{phase="starting"}': 0,
    'phase{phase="serving"}': 1,
    'phase{phase="draining"}': 0,
    'phase{phase="cleaning-up"}': 0,
  });
  await service.stop();
  await held.finish();
  await service.untilMetrics({ requests_in_flight: 0, 'phase{phase="draining"}': 1 });
});

it.each([
  ['its own text', '', 'runtime.metrics()'],
  ["prom-client's global registry", 'runtime.registerMetrics(client)', 'client.register.metrics()'],
  ["a registry of the application's", 'runtime.registerMetrics(client, own)', 'own.metrics()'],
])('is up to date at each scrape of %s', async (_, register, scrape) => {
  const service = await start(
    plain(
      '{}',
      `const client = require('prom-client'), own = new client.Registry(); ${register}`,
      `http.createServer(async (_request, response) => response.end(await ${scrape}))`,
    ),
  );

  for (const scrapes of [1, 2]) {
    const { body } = await ask(service.port);
    expect(body).toContain('# TYPE seatrial_requests_total counter\n');
    expect(samplesIn(body)).toMatchObject({
      requests_total: scrapes,
      requests_in_flight: 1,
      'phase{phase="serving"}': 1,
    });
  }
});
