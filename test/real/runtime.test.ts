import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  ask,
  EVERYWHERE,
  type Launch,
  plain,
  PRELOADED,
  run,
  type Service,
  start,
} from '../runtime/service.ts';
import { type Kubelet, PORT, startKubelet } from '../support/kubelet.ts';
import { IS_WHOLE } from '../support/sample.ts';

describe('as PID 1', () => {
  const FIRST: Launch = { under: ['unshare', '--pid', '--fork', '--kill-child'] };
  const SAY_PID = `say('pid ' + process.pid);`;

  async function terminate({ pid, said }: Service) {
    await said('pid 1\n');
    process.kill(
      Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')),
      'SIGTERM',
    );
  }

  it('finishes a request and exits 0', async () => {
    const source = `${SAY_PID} listen(http.createServer(handle))`;
    const service = await start(source, { ...FIRST, ...PRELOADED });
    const held = await service.hold();
    await terminate(service);
    await service.untilClosed();

    expect(await held.finish()).toMatchObject({ body: 'held', connection: 'close' });
    expect(await service.exit).toBe(0);
  });

  it.each([
    ['a hook fails', 1, `runtime.onShutdown(() => Promise.reject(new Error()));`],
    ['a hook hangs', 1, `runtime.onShutdown(() => new Promise(() => {}));`],
    ['the event loop is blocked', 1, `runtime.onShutdown(() => { for (;;); });`],
    [
      'the event loop waits for a lock',
      1,
      `runtime.onShutdown(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));`,
    ],
    [
      'a handler raises the signal again, which PID 1 would ignore',
      0,
      `setInterval(() => {}, 1000); process.once('SIGTERM', () => process.kill(process.pid));`,
    ],
  ])('when %s, exits %i', async (_, code, rest) => {
    const service = await start(plain('{ deadlineMs: 1500 }', SAY_PID + rest), FIRST);
    await ask(service.port);
    await terminate(service);

    expect(await service.exit).toBe(code);
  });

  it('does not report success for a preloaded job that is told to stop', async () => {
    const source = `${SAY_PID} allowed('go').then(() => process.exit(7));`;
    const job = run(source, { ...FIRST, ...PRELOADED });
    await terminate(job);
    job.allow('go');

    expect(await job.exit).toBe(7);
  });

  it.each([
    ['waiting', `allowed('go').then(() => setTimeout(serve, 10))`],
    ['loading its modules', `blockUntil('go'); serve()`],
  ])('stops a preloaded server that was told to while it was %s', async (_, boot) => {
    const source = `${SAY_PID} const serve = () => listen(http.createServer(handle)); ${boot}`;
    const service = run(source, { ...FIRST, ...PRELOADED });
    await terminate(service);
    service.allow('go');

    expect(await service.exit).toBe(0);
  });
});

it.runIf(IS_WHOLE)('lets an upload of 29 s finish, with no deadline set', async () => {
  const env = { ...EVERYWHERE.env, KUBERNETES_SERVICE_HOST: '127.0.0.1' };
  const textbook = `process.on('SIGTERM', () => server.close(() => process.exit()));`;
  await Promise.all(
    ['', textbook].map(async (handler) => {
      const service = await start(`const server = listen(http.createServer(handle)); ${handler}`, {
        env,
      });
      const held = await service.hold();
      await service.stop();
      await sleep(29_000);

      expect((await held.finish()).body).toBe('held');
      expect(await service.exit).toBe(0);
    }),
  );
});

describe('promtool', () => {
  function promtool(args: string[], input?: string) {
    const { status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
    return { status, output: stdout + stderr };
  }

  it('finds nothing wrong with the metrics', async () => {
    const service = await start(plain('{ concurrency: 2 }'));
    await service.hold();
    const { body } = await service.probe('/metrics');

    expect(body).toContain('seatrial_utilisation_ratio 0.5\n');
    expect(promtool(['check', 'metrics'], body)).toEqual({ status: 0, output: '' });
  });

  it('accepts the alert rules, and the examples name only metrics that exist', async () => {
    const { body } = await (await start(plain())).probe('/metrics');
    const [alerts, autoscaler] = ['alerts', 'autoscaler'].map(
      (name) => `runtime/examples/${name}.yaml`,
    );

    expect(promtool(['check', 'rules', alerts])).toEqual({
      status: 0,
      output: expect.stringContaining('SUCCESS: 2 rules found'),
    });
    const named = [alerts, autoscaler].flatMap((file) =>
      readFileSync(file, 'utf8').match(/seatrial_\w+/g),
    );
    for (const name of named) expect(body).toContain(`# TYPE ${name} `);
  });
});

describe('on a real kubelet with kube-proxy', () => {
  const IMAGE = 'seatrial.test/service:1';
  const INSTALLED = '/usr/local/lib/node_modules/seatrial-runtime';

  /** The same application with and without the runtime. It has the textbook handler either way. */
  const APPLICATION = `
    let isStopping = false;
    const server = require('node:http').createServer((request, response) => {
      const { pathname, searchParams } = new URL(request.url, 'http://any');
      if (pathname === '/readyz' && isStopping) response.statusCode = 503;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(searchParams.get('blockMs')));
      request.resume().on('end', () => setTimeout(() => response.end('ok'), Number(searchParams.get('waitMs'))));
    }).listen(${PORT});
    process.on('SIGTERM', () => {
      isStopping = true;
      server.close(() => process.exit(0));
      setTimeout(() => process.exit(1), 5000).unref();
    });`;

  function container(probePort: number, variables: Record<string, string> = {}) {
    const probe = (path: string, failureThreshold: number) => ({
      httpGet: { path, port: probePort },
      periodSeconds: 1,
      failureThreshold,
    });
    return {
      image: IMAGE,
      command: ['node', '-e', APPLICATION],
      env: Object.entries(variables).map(([name, value]) => ({ name, value })),
      startupProbe: probe('/startupz', 60),
      readinessProbe: probe('/readyz', 3),
      livenessProbe: probe('/livez', 3),
    };
  }
  const textbook = () => container(PORT);
  const withRuntime = (variables = {}) =>
    container(9810, { NODE_OPTIONS: `--require ${INSTALLED}/dist/auto.js`, ...variables });

  let node: Kubelet;
  beforeAll(async () => {
    node = await startKubelet();
    await node.loadNodeImage(IMAGE, { [INSTALLED]: 'runtime' });
  });
  afterAll(() => node?.down());

  it('loses no request in a rollout, where the textbook handler loses some', async () => {
    async function rollOut(app: string, spec: object) {
      const url = `${await node.deploy(app, spec)}/?waitMs=30`;
      const load = { url, keepAlive: 8, fresh: 8, pauseMs: 20, timeoutMs: 10_000 };
      const { 200: answered, ...lost } = await node.underTraffic(load, () => node.rollOut(app));
      console.log(`${app}: answered ${answered}, lost ${JSON.stringify(lost)}`);
      await node.kubectl(['delete', 'deployment', app]);
      return { answered, lost };
    }

    expect((await rollOut('textbook', textbook())).lost).not.toEqual({});
    expect(await rollOut('runtime', withRuntime())).toEqual({
      answered: expect.any(Number),
      lost: {},
    });
  });

  describe.runIf(IS_WHOLE)('the soak', () => {
    const REQUESTS = Number(process.env.SOAK_REQUESTS ?? 1_000_000);
    /** Enough for a machine that manages only 250 requests a second. */
    const TIMEOUT_MS = 300_000 + REQUESTS * 4;

    /** Rolls out without a pause until that many requests have ended since the first rollout began. */
    async function soak(app: string, spec: object, requests: number) {
      const url = `${await node.deploy(app, spec)}/?waitMs=5`;
      // More fresh clients would run out of ports, since each connection keeps one for a minute.
      const load = {
        url,
        keepAlive: 30,
        fresh: 2,
        pauseMs: 5,
        timeoutMs: 10_000,
        giveUpMs: TIMEOUT_MS,
      };
      const startedAt = Date.now();
      let [rollouts, restarts] = [0, 0];
      const { 200: answered = 0, ...lost } = await node.underTraffic(load, async (countEnded) => {
        const goal = countEnded() + requests;
        for (; rollouts < 2 || countEnded() < goal; rollouts++) {
          await node.rollOut(app);
          restarts += await node.restartsOf(app);
        }
      });
      const result = {
        answered,
        lost,
        rollouts,
        restarts,
        seconds: Math.round((Date.now() - startedAt) / 1000),
      };
      console.log(`${app}: ${JSON.stringify(result)}`);
      await node.kubectl(['delete', 'deployment', app]);
      return result;
    }

    it('counts the losses of the textbook handler', async () => {
      expect((await soak('soaked-textbook', textbook(), 0)).lost).not.toEqual({});
    });

    it(`loses none of ${REQUESTS} requests`, { timeout: TIMEOUT_MS }, async () => {
      const { answered, lost, restarts } = await soak('soaked', withRuntime(), REQUESTS);

      expect({ lost, restarts }).toEqual({ lost: {}, restarts: 0 });
      expect(answered).toBeGreaterThanOrEqual(REQUESTS);
    });
  });

  it('is not restarted at five times its capacity, where probes on the main thread are', async () => {
    // Either kind of work lets a pod answer ten clients a second.
    const services = [
      { app: 'blocked-textbook', spec: textbook(), work: 'blockMs=100' },
      { app: 'blocked', spec: withRuntime(), work: 'blockMs=100' },
      { app: 'limited', spec: withRuntime({ SEATRIAL_CONCURRENCY: '10' }), work: 'waitMs=1000' },
    ];
    const urls = await Promise.all(
      services.map(({ app, spec }) => node.deploy(app, spec, { replicas: 1 })),
    );
    // Longer than stallMs and three failed probes, and until the kubelet has shown that it does restart.
    const overload = Promise.all([
      sleep(20_000),
      expect
        .poll(() => node.restartsOf('blocked-textbook'), { timeout: 60_000, interval: 1000 })
        .toBeGreaterThan(0),
    ]);

    const [, blocked, limited] = await Promise.all(
      services.map(async ({ app, work }, index) => {
        const load = {
          url: `${urls[index]}/?${work}`,
          keepAlive: 50,
          fresh: 0,
          pauseMs: 100,
          timeoutMs: 120_000,
        };
        const outcomes = await node.underTraffic(load, () => overload);
        const restarts = await node.restartsOf(app);
        console.log(`${app}: ${restarts} restarts, ${JSON.stringify(outcomes)}`);
        return { restarts, outcomes: Object.keys(outcomes) };
      }),
    );

    expect(blocked).toEqual({ restarts: 0, outcomes: ['200'] });
    expect(limited).toEqual({ restarts: 0, outcomes: ['200', '503'] });
  });
});
