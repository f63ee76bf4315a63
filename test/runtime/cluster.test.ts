import { expect, it } from 'vitest';
import { ask, keepAlive, type Launch, PRELOADED, start } from './service.ts';

/** The primary says where its workers listen once both do. */
function clustered(inPrimary: string, inWorker = '', launch?: Launch) {
  return start(
    `const cluster = require('node:cluster');
    const { graceful, gracefulCluster } = require('seatrial-runtime');
    if (cluster.isPrimary) {
      let listening = 0;
      cluster.on('listening', (_worker, { port }) => ++listening === 2 && say('listening on ' + port));
      cluster.on('message', () => say('a message for the application'));
      ${inPrimary}
      cluster.fork();
      cluster.fork();
    } else {
      const server = http.createServer(handle).listen(0, '127.0.0.1');
      ${inWorker}
    }`,
    launch,
  );
}

it.each([
  ['called', 'gracefulCluster();', 'graceful(server);', {}],
  ['preloaded', '', '', PRELOADED],
])('answers for its workers, and waits for them: %s', async (_, primary, worker, launch) => {
  const service = await clustered(primary, worker, launch);
  const held = [await service.hold('/hold?1'), await service.hold('/hold?2')];
  await service.untilProbe('/readyz', 200);
  await service.untilMetrics({ requests_in_flight: 2, requests_total: 2 });
  await service.stop();
  await service.untilProbe('/readyz', 503);
  await service.said(/("stopping".*){3}/s);

  for (const each of held)
    expect(await each.finish()).toMatchObject({ body: 'held', connection: 'close' });
  expect(await service.exit).toBe(0);
  expect(service.sayings()).toEqual([]);
});

it('goes on accepting during the delay', async () => {
  const env = { SEATRIAL_DELAY_MS: '60000', SEATRIAL_DEADLINE_MS: '120000' };
  const service = await clustered('', '', { ...PRELOADED, env });
  await service.stop();
  await service.said(/("stopping".*){3}/s);

  expect(await ask(service.port, '/', keepAlive())).toMatchObject({
    body: 'ok',
    connection: 'close',
  });
});

it.each([
  ['forks again', `{ say('forking'); cluster.fork(); }`],
  ['exits', 'process.exit(9)'],
])('does not let a primary that %s take a stop for a crash', async (_, onExit) => {
  const service = await clustered(`cluster.on('exit', () => ${onExit});`, '', PRELOADED);
  const held = await service.hold();
  await service.stop();
  await service.said('"stopped"');

  expect((await held.finish()).body).toBe('held');
  expect(await service.exit).toBe(0);
  expect(service.sayings()).toEqual([]);
});

it("runs the primary's hooks after its workers', and exits 1 if one of theirs fails", async () => {
  const service = await clustered(
    `gracefulCluster().onShutdown(() => say('primary'));`,
    `graceful(server).onShutdown(() => { say('worker'); if (cluster.worker.id === 1) throw new Error(); });`,
  );
  await service.stop();

  expect(await service.exit).toBe(1);
  expect(service.sayings()).toEqual(['worker', 'worker', 'primary']);
});

it("fails liveness for one stuck worker, and kills it in time for the primary's hooks", async () => {
  const service = await clustered(
    `gracefulCluster({ stallMs: 500, deadlineMs: 3000, cleanupMs: 2900 }).onShutdown(() => say('primary'));`,
    'graceful(server);',
  );
  await service.untilProbe('/livez', 200);
  void ask(service.port, '/block');
  await service.said('blocking');
  await service.untilProbe('/livez', 503);
  await service.stop();

  expect(await service.exit).toBe(1);
  expect(service.sayings()).toEqual(['blocking', 'primary']);
});

it('is ready only when the checks of the primary and of the workers pass', async () => {
  const options = (name: string) =>
    `{ checks: { up: () => require('node:fs').existsSync('${name}') }, checkEveryMs: 10 }`;
  const service = await clustered(
    `gracefulCluster(${options('primary')});`,
    `graceful(server, ${options('worker')});`,
  );
  service.allow('primary');
  service.allow('worker');
  for (const [round, name] of ['primary', 'worker'].entries()) {
    await service.untilProbe('/readyz', 200);
    service.forbid(name);
    expect(await service.untilProbe('/readyz', 503)).toMatch(/checks/);
    // It must still say so once the workers' next reports have been summed.
    await ask(service.port);
    await service.untilMetrics({ requests_total: round + 1 });
    expect((await service.probe('/readyz')).status).toBe(503);
    service.allow(name);
  }
});

it('keeps its counters when its workers die', async () => {
  const service = await clustered(
    `gracefulCluster();
    setInterval(() => {}, 1000);
    allowed('kill').then(() => Object.values(cluster.workers).forEach((each) => each.process.kill('SIGKILL')));`,
    'graceful(server, { concurrency: 5 });',
  );
  await ask(service.port);
  await service.untilMetrics({ requests_total: 1, concurrency_limit: 10 });
  service.allow('kill');

  await service.untilMetrics({ requests_total: 1, concurrency_limit: 0 });
  expect((await service.probe('/startupz')).status).toBe(200);
});
