// Under NODE_OPTIONS every process has the runtime, and the probes must describe only one of them.
import { describe, expect, it } from 'vitest';
import { ask, EVERYWHERE, PRELOADED, run, start } from './service.ts';

const SERVER = { 'server.cjs': 'listen(http.createServer(handle));' };
const CHILD = {
  'child.cjs': `http.createServer(handle).listen(0, '127.0.0.1', function () { say('child on ' + this.address().port); });`,
};
const STANDS_BACK = 'leaving the probes to a parent process';
const SPAWN = `const { fork, spawn, spawnSync } = require('node:child_process');`;

describe('a child that listens first', () => {
  it.each([
    ['forked', `fork('child.cjs')`],
    [
      'behind a shell, with an environment of its own',
      `spawn('sh', ['-c', process.execPath + ' child.cjs; exit'], {
        stdio: 'inherit', env: { NODE_OPTIONS: process.env.NODE_OPTIONS, SEATRIAL_PROBE_PORT: '0' },
      })`,
    ],
  ])('leaves the probes to the application, and stops after it: %s', async (_, child) => {
    const service = run(
      `${SPAWN} ${child}; allowed('listen').then(() => listen(http.createServer(handle)));`,
      { env: { ...EVERYWHERE.env, SEATRIAL_STALL_MS: '500' }, files: CHILD },
    );
    await service.said(STANDS_BACK);
    service.allow('listen');
    const port = Number(await service.said(/listening on (\d+)\n/));
    await service.untilProbe('/readyz', 200);
    void ask(port, '/block');
    await service.untilProbe('/livez', 503);
    service.allow('unblock');

    expect((await ask(Number(await service.said(/child on (\d+)\n/)))).body).toBe('ok');
    await service.stop();
    expect(await service.exit).toBe(0);
    const messages = service.log().map(({ message }) => message);
    expect(messages.filter((each) => each === 'answering probes')).toHaveLength(1);
    expect(service.log().filter(({ clean }) => clean)).toHaveLength(2);
  });

  it('gives the port up if its parent only seemed to be a launcher', async () => {
    const service = run(
      `${SPAWN} fork('child.cjs'); process.on('SIGUSR2', () => listen(http.createServer(handle)));`,
      { ...EVERYWHERE, files: CHILD },
    );
    await service.untilProbe('/readyz', 200);
    service.signal('SIGUSR2');
    await service.said(STANDS_BACK);

    await expect.poll(() => service.probe('/readyz').catch(() => 'closed')).toBe('closed');
    await service.said(/("answering probes".*){2}/s);
  });

  it('answers on a probe port that is not its parent’s', async () => {
    const service = await start(
      `${SPAWN} listen(http.createServer(handle));
      fork('child.cjs', { env: { ...process.env, SEATRIAL_PROBE_PORT: '0' } });`,
      { env: { ...EVERYWHERE.env, SEATRIAL_PROBE_PORT: 'false' }, files: CHILD },
    );

    expect(await service.untilProbe('/readyz', 200)).toBe('ok\n');
  });
});

describe('behind a launcher, the server answers the probes', () => {
  const LAUNCH = `(process.execPath, ['server.cjs'], { stdio: 'inherit' })`;

  it.each([
    ['a script that only waits', `spawn${LAUNCH}`, {}],
    ['a script that blocks', `spawnSync${LAUNCH}`, {}],
    [
      'a busy script, if it is told to',
      `spawn${LAUNCH}; setInterval(() => {}, 1000);`,
      { SEATRIAL_MAIN_PROCESS: 'true' },
    ],
  ])('%s', async (_, launcher, env) => {
    const service = await start(SPAWN + launcher, {
      env: { ...EVERYWHERE.env, ...env },
      files: SERVER,
    });
    await ask(service.port);

    await service.untilMetrics({ requests_total: 1 });
  });

  it('npm', async () => {
    const service = await start('', {
      env: { ...EVERYWHERE.env, npm_config_update_notifier: 'false', npm_config_logs_max: '0' },
      files: { ...SERVER, 'package.json': '{ "scripts": { "start": "node server.cjs" } }' },
      under: ['npm', 'start', '--'],
    });

    expect(await service.untilProbe('/readyz', 200)).toBe('ok\n');
    expect(service.log()).toHaveLength(1);
  });
});

describe('a server in a worker thread', () => {
  const THREAD = `const thread = new (require('node:worker_threads').Worker)('./server.cjs');`;
  const launch = { ...EVERYWHERE, files: SERVER };

  it('is described by the probes and drained, and its end is not taken for a crash', async () => {
    const service = await start(`${THREAD} thread.on('exit', () => process.exit(9));`, launch);
    const held = await service.hold();
    await service.untilMetrics({ requests_in_flight: 1 });
    await service.stop();
    await service.untilClosed();

    expect(await held.finish()).toMatchObject({ body: 'held', connection: 'close' });
    expect(await service.exit).toBe(0);
  });

  it("is drained before the main thread's handler exits", async () => {
    const main = `const server = http.createServer().listen(0, '127.0.0.1');
      process.on('SIGTERM', () => server.close(() => process.exit())); ${THREAD}`;
    const service = await start(main, launch);
    const held = await service.hold();
    await service.stop();
    await service.untilClosed();

    expect((await held.finish()).body).toBe('held');
    expect(await service.exit).toBe(0);
  });

  it('is drained when the preload is given with --import', async () => {
    const service = await start(THREAD, { ...PRELOADED, files: SERVER });
    await service.untilProbe('/livez', 200);
    const held = await service.hold();
    await service.stop();
    await service.untilClosed();

    expect((await held.finish()).body).toBe('held');
    expect(await service.exit).toBe(0);
  });

  it('is not called clean if it is terminated under a request', async () => {
    const service = await start(`${THREAD} allowed('end').then(() => thread.terminate());`, launch);
    await service.hold();
    await service.stop();
    service.allow('end');

    expect(await service.exit).toBe(1);
    expect(service.log().at(-1)).toMatchObject({ clean: false });
  });

  it.runIf(process.platform === 'linux')('is waited for even if it has no runtime', async () => {
    // The thread starts last, or its server could be stopped before the runtime has a handler.
    const main = `require('seatrial-runtime').graceful(http.createServer().listen(0, '127.0.0.1')); ${THREAD}`;
    const service = await start(main, { files: SERVER });
    const held = await service.hold();
    await service.stop();
    await service.said('waiting for child processes and other connections');

    expect((await held.finish()).body).toBe('held');
    service.signal('SIGKILL');
  });
});
