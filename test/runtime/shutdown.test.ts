import { describe, expect, it, vi } from 'vitest';
import { ask, LONG_DELAY, PATIENTLY, plain, PRELOADED, run, SOON_CUT, start } from './service.ts';

const entry = (details: object) => expect.objectContaining(details);
/** Something that the application never stops, so that the process does not end by itself. */
const LEAK = 'setInterval(() => {}, 1000);';

describe('signals', () => {
  it('changes nothing at a second SIGTERM', async () => {
    const service = await start(plain('{}', `runtime.onShutdown(() => say('hook'));`));
    const held = await service.hold();
    await service.stop();
    service.signal('SIGTERM');
    await service.untilClosed();

    expect((await held.finish()).body).toBe('held');
    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['hook']);
    expect(service.log().filter(({ message }) => message === 'stopping')).toHaveLength(1);
  });

  it('skips the delay at Ctrl-C, and quits at the second', async () => {
    const service = await start(plain(LONG_DELAY));
    await service.hold();
    await service.stop('SIGINT');
    await service.untilClosed();
    await vi.waitUntil(() => !service.signal('SIGINT'), PATIENTLY);

    expect(await service.exit).toBe(1);
  });

  it('takes a Ctrl-C that npm passes on as well for one', async () => {
    const twice = `runtime.onShutdown(() => say('hook'));
      server.on('request', () => { for (const _ of [1, 2]) process.kill(process.pid, 'SIGINT'); });`;
    const service = await start(plain(LONG_DELAY, twice));
    await ask(service.port);

    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['hook']);
  });

  it('keeps the delay for SIGINT in a pod, where it is the stop signal', async () => {
    const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1' };
    const service = await start(plain(LONG_DELAY), { env });
    await service.hold();
    await service.stop('SIGINT');

    expect(service.log()).toContainEqual(entry({ signal: 'SIGINT', delayMs: 60_000 }));
    expect((await ask(service.port)).body).toBe('ok');
  });

  it('stops when the application asks', async () => {
    const stop = `server.on('request', () => { say(runtime.phase); runtime.stop(); say(runtime.phase); });`;
    const service = await start(plain('{}', stop + LEAK));

    expect((await ask(service.port)).body).toBe('ok');
    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['serving', 'draining']);
  });
});

describe('hooks and tracked work', () => {
  it('runs the hooks after both requests and work, one at a time, the last added first', async () => {
    const service = await start(
      plain(
        '{}',
        `runtime.signal.addEventListener('abort', () => say('told'));
        runtime.track(allowed('work').then(() => { runtime.track(allowed('more').then(() => say('more work'))); say('work'); }));
        runtime.onShutdown(() => say('first, ' + runtime.phase));
        runtime.onShutdown(async () => { await new Promise(setImmediate); say('second'); });`,
      ),
    );
    const held = await service.hold();
    await service.stop();
    await service.said('told');
    await held.finish();
    service.allow('work');
    await service.said('work');
    service.allow('more');

    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual([
      'told',
      'work',
      'more work',
      'second',
      'first, cleaning-up',
    ]);
  });

  it('runs the other hooks when one fails, and exits 1', async () => {
    const hooks = `runtime.onShutdown(() => say('first'));
      runtime.onShutdown(async function closePool() { throw new Error('gone'); });`;
    const service = await start(plain('{}', hooks));
    await ask(service.port);
    await service.stop();

    expect(await service.exit).toBe(1);
    expect(service.sayings()).toEqual(['first']);
    expect(service.log().slice(-1)).toEqual([entry({ message: 'stopped', clean: false })]);
    expect(service.log()).toContainEqual(entry({ hook: 'closePool', error: 'gone' }));
  });

  it('cuts requests and work that do not end, so that the hooks have their time', async () => {
    const rest = `runtime.track(new Promise(() => {}));
      runtime.onShutdown(async (outOfTime) => { await allowed('hook'); say('out of time: ' + outOfTime.aborted); });`;
    const service = await start(plain(SOON_CUT, rest));
    const held = await service.hold();
    await service.stop();
    await expect(held.answer).rejects.toThrow('socket hang up');
    service.allow('hook');

    expect(await service.exit).toBe(1);
    expect(service.sayings()).toEqual(['out of time: false']);
    expect(service.log()).toContainEqual(entry({ level: 'error', requests: 1 }));
    expect(service.log()).toContainEqual(entry({ level: 'error', tasks: 1 }));
  });

  it('logs work that fails, but not work that stops because it was told to', async () => {
    const work = `runtime.track(Promise.reject(new Error('no invoices')));
      runtime.track(require('node:timers/promises').setTimeout(60_000, 0, { signal: runtime.signal }));`;
    const service = await start(plain('{}', work));
    await ask(service.port);
    await service.stop();

    expect(await service.exit).toBe(0);
    expect(service.log().filter(({ level }) => level !== 'info')).toEqual([
      entry({ message: 'background work failed', error: 'no invoices' }),
    ]);
  });
});

describe('the deadline', () => {
  it('tells a hook that hangs, and exits 1', async () => {
    const hook = `runtime.onShutdown((outOfTime) => new Promise(() => outOfTime.addEventListener('abort', () => say('told'))));`;
    const service = await start(plain('{ deadlineMs: 1000 }', hook));
    await service.untilProbe('/readyz', 200);
    await service.stop();

    expect(await service.exit).toBe(1);
    expect(service.sayings()).toEqual(['told']);
  });

  it.each(['0', 'false'])('ends a blocked event loop, with probePort %s', async (probePort) => {
    const block = `runtime.signal.addEventListener('abort', () => blockUntil('never'));`;
    const service = await start(plain(`{ deadlineMs: 50, probePort: ${probePort} }`, block));
    await ask(service.port);
    await service.stop();

    expect(await service.exit).toBe(1);
    expect(service.log()).toContainEqual(
      entry({ message: 'the event loop is stuck at the deadline' }),
    );
  });

  it('kills a process that is blocked outside JavaScript', async () => {
    const block = `require('node:child_process').execSync('mkfifo pipe');
      runtime.signal.addEventListener('abort', () => require('node:fs').readFileSync('pipe'));`;
    const service = await start(plain('{ deadlineMs: 50 }', block));
    await ask(service.port);
    await service.stop();

    expect(await service.exit).toBe('SIGKILL');
  });
});

describe("an application's own handler", () => {
  const HANDLERS = {
    'the textbook one': `${LEAK} process.on('SIGTERM', () =>
      server.close((error) => { say('handler'); process.exit(error ? 9 : 0); }));`,
    'one that exits at once': `process.on('SIGTERM', () => { say('handler'); process.exit(); });`,
    'one that leaves nothing to do': `process.once('SIGTERM', () => server.close(() => say('handler')));`,
    'one that raises the signal again': `${LEAK} process.once('SIGTERM', (signal) =>
      setImmediate(() => { say('handler'); process.kill(process.pid, signal); }));`,
    'one that acts only if it is alone, as signal-exit does': `${LEAK}
      process.on('SIGTERM', function alone() {
        if (process.listeners('SIGTERM').length > 1) return;
        say('handler');
        process.off('SIGTERM', alone).kill(process.pid, 'SIGTERM');
      });`,
  };

  it.each(Object.entries(HANDLERS))('is called once, after the requests: %s', async (_, own) => {
    const service = await start(
      `${own} const server = listen(http.createServer(handle));`,
      PRELOADED,
    );
    const held = await service.hold();
    await service.stop();
    service.signal('SIGTERM');
    await service.untilClosed();
    expect(service.sayings()).toEqual([]);

    expect((await held.finish()).body).toBe('held');
    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['handler']);
  });

  it('runs after the hooks, outlives another SIGTERM with `once`, and keeps its exit code', async () => {
    const own = `runtime.onShutdown(() => say('hook'));
      process.once('SIGTERM', () => { say('handler'); allowed('exit').then(() => process.exit(7)); });`;
    const service = await start(plain('{}', own));
    await ask(service.port);
    await service.stop();
    await service.said('handler');
    service.signal('SIGTERM');
    service.allow('exit');

    expect(await service.exit).toBe(7);
    expect(service.sayings()).toEqual(['hook', 'handler']);
    expect(service.log().at(-1)).toMatchObject({ message: 'stopped', clean: false });
  });

  it('can close Fastify, whose own hooks then run', async () => {
    const service = await start(
      `const app = require('fastify')().addHook('onClose', async () => say('onClose'));
      app.listen({ port: 0, host: '127.0.0.1' }).then(() => say('listening on ' + app.server.address().port));
      process.on('SIGTERM', () => app.close().then(() => say('closed')));`,
      PRELOADED,
    );
    await service.stop();

    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['onClose', 'closed']);
  });

  it('is not called once it has been removed, and cannot remove the runtime', async () => {
    const own = `const removed = () => say('removed');
      process.removeAllListeners('SIGTERM').once('SIGTERM', () => say('handler'));
      process.on('SIGTERM', removed).once('SIGTERM', removed).off('SIGTERM', removed).off('SIGTERM', removed);`;
    const service = await start(plain('{}', own));
    const held = await service.hold();
    await service.stop();

    expect((await held.finish()).connection).toBe('close');
    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['handler']);
  });

  it('gets a signal that came while the application was loading', async () => {
    const service = run(
      `process.on('SIGTERM', () => say('handler')); blockUntil('go'); ${plain()}`,
    );
    await service.said('blocking');
    service.signal('SIGTERM');
    service.allow('go');

    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['blocking', 'handler']);
  });

  it('ends the process as usual if it throws', async () => {
    const own = `process.on('SIGTERM', () => { throw new Error('no pool'); });`;
    const service = await start(plain('{}', own));
    await service.stop();

    expect(await service.exit).toBe(1);
    expect(service.sayings()).toContain('Error: no pool');
  });

  it('is ended at the deadline if it never ends the process', async () => {
    const own = `${LEAK} process.on('SIGTERM', () => {});`;
    const service = await start(plain('{ deadlineMs: 200 }', own));
    await ask(service.port);
    await service.stop();

    expect(await service.exit).toBe(1);
  });

  it('is called at once with appHandlers "now"', async () => {
    const own = `process.on('SIGTERM', () => say('handler'));`;
    const service = await start(plain(`{ appHandlers: 'now' }`, own));
    const held = await service.hold();
    await service.stop();
    await service.said('handler');

    expect((await held.finish()).body).toBe('held');
    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['handler']);
  });

  it('cannot exit 0 from under a request', async () => {
    const own = `process.on('SIGTERM', () => process.exit(0));`;
    const service = await start(plain(`{ appHandlers: 'now' }`, own));
    await service.hold();
    await service.stop();

    expect(await service.exit).toBe(1);
  });
});

describe('the log', () => {
  it("goes to the application's logger, even one that throws", async () => {
    const log = `{ probePort: false, log({ level, message }) { say(level + ' ' + message); throw new Error(); } }`;
    const service = await start(plain(log));
    await ask(service.port);
    service.signal('SIGTERM');

    expect(await service.exit).toBe(0);
    expect(service.sayings()).toEqual(['info stopping', 'info stopped']);
    expect(service.log()).toEqual([]);
  });

  it('can be turned off', async () => {
    const service = await start(plain(), { env: { SEATRIAL_LOG: 'false' } });
    await ask(service.port);
    service.signal('SIGTERM');

    expect(await service.exit).toBe(0);
    expect(service.log()).toEqual([]);
  });
});
