import { createServer } from 'node:net';
import { describe, expect, it } from 'vitest';
import { graceful } from '../../runtime/src/index.ts';
import { type Options, settingsOf } from '../../runtime/src/options.ts';
import { plain, PRELOADED, run } from './service.ts';

describe('settings', () => {
  it('come from the code, then the variables, then the defaults', () => {
    const env = {
      SEATRIAL_DELAY_MS: '1',
      SEATRIAL_DEADLINE_MS: ' 10000 ',
      SEATRIAL_PROBES_ON_APP_PORT: 'true',
      SEATRIAL_APP_HANDLERS: 'now',
      SEATRIAL_IDLE_MS: '',
    };
    const calls = [
      { delayMs: 2, concurrency: 3 },
      { delayMs: undefined, concurrency: 4 },
    ];

    expect(settingsOf(calls, env)).toMatchObject({
      delayMs: 2,
      deadlineMs: 10_000,
      cleanupMs: 2000,
      idleMs: 2000,
      probesOnAppPort: true,
      appHandlers: 'now',
      concurrency: 4,
      queue: 4,
    });
  });

  it.each([
    [5000, 'the options must be an object, and is 5000'],
    [null, 'the options must be an object, and is null'],
    [{ delay: 1 }, 'there is no option delay. There are delayMs, '],
    [{ delayMs: '5s' }, /delayMs must be a whole number of milliseconds .*, and is "5s"/],
    [{ delayMs: -1 }, 'delayMs must be'],
    [{ idleMs: Number.NaN }, 'idleMs must be'],
    [{ deadlineMs: 2 ** 31 - 1 }, 'deadlineMs must be'],
    [{ stallMs: 10 }, 'stallMs must be a whole number of milliseconds from 500'],
    [{ concurrency: 0 }, 'concurrency must be a whole number, at least 1'],
    [{ concurrency: 1.5 }, 'concurrency must be'],
    [{ probePort: 70_000 }, 'probePort must be a port, or false'],
    [{ checks: { database: true } }, 'checks must be an object of functions'],
    [{ log: console }, 'log must be a function, or false'],
    [{ appHandlers: 'before' }, 'appHandlers must be "after" or "now"'],
    [{ queue: 5 }, 'do nothing without concurrency'],
    [
      { delayMs: 20_000, deadlineMs: 25_000 },
      'deadlineMs (25000) must be more than delayMs (20000) and cleanupMs',
    ],
  ])('cannot be made from case %#', (options, message) => {
    expect(() => settingsOf([options as Options], {})).toThrow(message);
  });
});

it('refuses what is not an HTTP server, and says what to pass', () => {
  expect(() => graceful(createServer())).toThrow("Fastify's `app.server`");
});

it.each([
  ['an option', plain('{ delayMs: true }'), 'delayMs must be'],
  ['a hook', plain('{}', 'runtime.onShutdown(Promise.resolve())'), 'onShutdown() takes a function'],
  ['tracked work', plain('{}', 'runtime.track(async () => {})'), 'track() takes a promise'],
])('stops the process at start for %s of the wrong kind', async (_, source, message) => {
  const service = run(source);

  expect(await service.exit).toBe(1);
  expect(service.sayings().join('\n')).toContain(`TypeError: seatrial-runtime: ${message}`);
});

it('stops a preloaded server for a wrong variable, with one line that names it', async () => {
  const env = { SEATRIAL_CONCURRENCY: 'ten' };
  const service = run('listen(http.createServer(handle))', { ...PRELOADED, env });

  expect(await service.exit).toBe(1);
  expect(service.sayings()).toEqual([
    'seatrial-runtime: SEATRIAL_CONCURRENCY must be a whole number, at least 1, and is "ten".',
  ]);
});
