// Drills real servers, faulty and sound, for the verdict and the cause. RUNS=5 repeats each drill.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { mapPorts } from '../../src/drill/networks/ports.ts';
import { isOpen } from '../../src/drill/networks/sockets.ts';
import { until } from '../../src/drill/waiting.ts';
import { drill, type DrillOptions, type DrillResult } from '../../src/index.ts';
import { SERVER_FILES } from '../support/drilled-servers.ts';
import { nextStandalone, NODE_PACKAGES } from '../support/node-servers.ts';
import { write } from '../support/project.ts';
import { IS_WHOLE, RUNS, sampled } from '../support/sample.ts';
import { GO_VARIABLES, pathWith, WITH_GO_GRPC } from '../support/stopping.ts';

const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
const [REDIS_PORT, FIXED_PORT] = (await mapPorts([1, 2])).values();
const RUNTIME = resolve('runtime/dist/auto.js');

/** What the manifest says. The drill must find the protocol in it, as it would for a user. */
interface Pod {
  readonly speaks?: 'grpc' | 'ws' | 'nothing';
  readonly port?: number;
  readonly preStop?: number;
  /** It is short only where the pod is to be killed, so that a busy machine kills no other. */
  readonly grace?: number;
  readonly liveness?: object;
}

interface Case extends Pod, Pick<DrillOptions, 'path' | 'body' | 'front' | 'concurrency' | 'env'> {
  readonly run: string | readonly string[];
  readonly folder?: string;
  /** Every diagnosis, as "rule: message Fix: fix". A case with none survives. */
  readonly causes?: readonly RegExp[];
  /** A true diagnosis that hangs on what the clients happen to be doing at the moment of the stop. */
  readonly byChance?: RegExp;
  readonly also?: object;
  readonly note?: RegExp;
}

const REFUSES = /^no-drain-delay: The server stopped listening too soon.* Fix: add a preStop sleep/;
const CUTS = /^abrupt-shutdown: The server went away too soon, in the middle of \d+ request/;
const CLOSES = /^abrupt-shutdown: The server closed (\d+ connections? without notice|kept-alive)/;
const closes = (section: string) =>
  new RegExp(
    `${CLOSES.source}.*\`Connection: close\`.*\\. seatrial's docs/stopping.md#${section} has the lines`,
  );
const hangs = (fix: string) =>
  new RegExp(
    `^shutdown-deadline: The server hung until SIGKILL with \\d+ streams? open.* Fix: ${fix}`,
  );
const cutsStreams = (fix: string) =>
  new RegExp(`^abrupt-shutdown: The server cut \\d+ open streams? without closing.* Fix: ${fix}`);
const ignores = (name: string) =>
  new RegExp(
    `^no-signal-handler: The process, ${name}, ignores SIGTERM as PID 1.* More grace cannot help`,
  );
const keptByShell = (name: string) =>
  new RegExp(
    `^signal-not-delivered: SIGTERM never arrived at ${name}: sh, the first process, did not pass it on`,
  );
const LEFT_BY_NPM =
  /^signal-not-delivered: SIGTERM never arrived at node: npm, the first process, exited without waiting/;
const GOAWAY = 'send GOAWAY, and end each stream.*#grpc-streams has';
const GOING_AWAY = 'close each WebSocket with the code 1001.*#websockets has';

const UVICORN = 'uvicorn main:app --port $PORT --no-access-log';
// With the default of 2 s, a stalled client's connection would expire under its next request.
const GUNICORN = 'gunicorn -b 127.0.0.1:$PORT wsgi:app --keep-alive 60';
const PUMA = 'puma -b tcp://127.0.0.1:$PORT';
// Its http-socket closes each connection after one reply, and by default does not say so.
const UWSGI =
  'uwsgi --plugin python3 --master --die-on-term --module wsgi:app --http-socket 127.0.0.1:$PORT --add-header Connection:close';
const NEXT = 'node next/server.js';
const ORDER = { body: 'an order' };
const SLEEPS = { preStop: 2 };
const UNARY = { speaks: 'grpc', path: '/shop.Orders/Get', ...SLEEPS } as const;
const STREAM = { speaks: 'grpc', path: '/shop.Orders/Watch', ...SLEEPS } as const;
const SOCKETS = { speaks: 'ws', ...SLEEPS } as const;
const WORKER = { speaks: 'nothing' } as const;

const USUAL: Record<string, Case> = {
  'Go with the recipe': { run: 'go/server recipe' },
  'Go with no handler, on a hard-coded port': {
    run: `go/server no-handler 127.0.0.1:${FIXED_PORT}`,
    port: FIXED_PORT,
    path: '/slow',
    causes: [REFUSES, CUTS],
    byChance: CLOSES,
    note: /each replica had a network of its own/,
  },
  'Go with Shutdown and a sleep': { run: 'go/server shutdown', ...SLEEPS, causes: [closes('go')] },
  'Go with Shutdown and a sleep, behind a proxy': {
    run: 'go/server shutdown',
    ...SLEEPS,
    front: 'proxy',
  },
  'uvicorn with the recipe': { run: 'python3 serve.py' },
  'uvicorn as it comes': { run: UVICORN, causes: [REFUSES, closes('uvicorn')] },
  'uvicorn with event streams': {
    run: UVICORN,
    path: '/events',
    ...SLEEPS,
    grace: 4,
    causes: [hangs('end each event stream')],
  },
  'gunicorn with the recipe and threads': { run: `${GUNICORN} -c recipe.py --threads 4`, ...ORDER },
  'puma with the recipe': { run: `${PUMA} -t 16:16 recipe.ru`, ...ORDER },
  'puma with the recipe, under a shell': {
    run: ['sh', '-c', `echo starting && ${PUMA} -t 16:16 recipe.ru`],
    grace: 3,
    causes: [keptByShell('puma')],
  },
  'grpc-js calls with tryShutdown': {
    run: 'node grpc.cjs try',
    ...UNARY,
    also: { protocol: 'grpc' },
  },
  'grpc-js calls with an exit': {
    run: 'node grpc.cjs exit',
    ...UNARY,
    causes: [CUTS],
    byChance: CLOSES,
  },
  'grpc-js streams with the recipe': { run: 'node grpc.cjs recipe', ...STREAM },
  'grpc-js streams with tryShutdown': {
    run: 'node grpc.cjs try',
    ...STREAM,
    grace: 4,
    causes: [hangs(GOAWAY)],
  },
  'grpc-js streams with an exit': {
    run: 'node grpc.cjs exit',
    ...STREAM,
    causes: [cutsStreams(GOAWAY)],
  },
  'ws with the recipe': { run: 'node ws.cjs recipe', ...SOCKETS, also: { protocol: 'websocket' } },
  'ws with the recipe, under npm start': {
    run: 'npm start',
    folder: 'ws',
    ...SOCKETS,
    causes: [LEFT_BY_NPM],
  },
  'ws with server.close': {
    run: 'node ws.cjs close',
    ...SOCKETS,
    grace: 4,
    causes: [hangs(GOING_AWAY)],
  },
  'ws with no handler': { run: 'node ws.cjs', speaks: 'ws', grace: 2, causes: [ignores('node')] },
  'BullMQ with the recipe': {
    run: 'node worker.cjs recipe',
    ...WORKER,
    also: { worker: { gotSignal: true, ending: 'code 0' } },
  },
  'BullMQ with an exit': {
    run: 'node worker.cjs exit',
    ...WORKER,
    causes: [/^abrupt-shutdown: It exited too soon, in the middle of 1 job/],
    also: { worker: { gotSignal: true, ending: 'code 0' } },
  },
};

const MORE: Record<string, Case> = {
  'Go with the recipe, under a shell': {
    run: ['sh', '-c', 'go/server recipe; echo stopped'],
    grace: 3,
    causes: [keptByShell('server')],
  },
  'uvicorn that a script starts': { run: 'python3 run.py', ...SLEEPS, causes: [closes('uvicorn')] },
  'gunicorn with the recipe and gevent': { run: `${GUNICORN} -c recipe.py -k gevent`, ...ORDER },
  'gunicorn with sync workers and a sleep': { run: `${GUNICORN} -w 2`, ...SLEEPS, ...ORDER },
  'gunicorn with threads and a sleep': {
    run: `${GUNICORN} --threads 4`,
    ...SLEEPS,
    causes: [closes('gunicorn')],
  },
  'puma with the recipe and workers': { run: `${PUMA} -w 2 -t 16:16 recipe.ru`, ...ORDER },
  'puma as it comes': { run: `${PUMA} -t 16:16`, causes: [REFUSES, closes('puma')] },
  'puma with requests that outlast the grace period': {
    run: `${PUMA} -t 32:32`,
    path: '/report',
    front: 'proxy',
    ...SLEEPS,
    grace: 3,
    causes: [
      /^shutdown-deadline: The grace period ended with \d+ requests? in flight. Fix: raise terminationGracePeriodSeconds to (9|1\d),/,
    ],
  },
  'grpc-js calls with tryShutdown and no sleep': {
    run: 'node grpc.cjs try',
    ...UNARY,
    preStop: 0,
    causes: [REFUSES],
  },
  'grpc-js calls with forceShutdown': {
    run: 'node grpc.cjs force',
    ...UNARY,
    causes: [CUTS],
    byChance: CLOSES,
  },
  'grpc-js health checks with an exit': {
    run: 'node grpc.cjs exit',
    speaks: 'grpc',
    ...SLEEPS,
    causes: [new RegExp(`${CLOSES.source}.* Fix: send GOAWAY`)],
    byChance: CUTS,
  },
  'grpc-js with no handler': {
    run: 'node grpc.cjs',
    ...UNARY,
    preStop: 0,
    grace: 2,
    causes: [ignores('node')],
  },
  'grpc-js streams with the recipe and no sleep': {
    run: 'node grpc.cjs recipe',
    ...STREAM,
    preStop: 0,
    causes: [REFUSES],
  },
  'grpc-js streams that are cut after GOAWAY': {
    run: 'node grpc.cjs deadline',
    ...STREAM,
    note: /broken off after GOAWAY/,
  },
  'grpc-go calls with GracefulStop': { run: 'grpc-go/server graceful', ...UNARY },
  'grpc-go calls with Stop': {
    run: 'grpc-go/server stop',
    ...UNARY,
    causes: [CUTS],
    byChance: CLOSES,
  },
  'grpc-go streams with the recipe': { run: 'grpc-go/server recipe', ...STREAM },
  'grpc-go streams with GracefulStop': {
    run: 'grpc-go/server graceful',
    ...STREAM,
    grace: 4,
    causes: [hangs(GOAWAY)],
  },
  'grpc-go streams with Stop': {
    run: 'grpc-go/server stop',
    ...STREAM,
    causes: [cutsStreams(GOAWAY)],
  },
  'ws with an exit': { run: 'node ws.cjs exit', ...SOCKETS, causes: [cutsStreams(GOING_AWAY)] },
  'ws with the runtime': { run: `node --import ${RUNTIME} ws.cjs`, speaks: 'ws' },
  'Next.js with the runtime': { run: NEXT, env: { NODE_OPTIONS: `--import ${RUNTIME}` } },
  'Next.js with a sleep, behind a proxy': { run: NEXT, ...SLEEPS, front: 'proxy' },
  'Next.js as it comes': {
    run: NEXT,
    // With slow requests, some connection is sure to be busy when the server closes the idle ones.
    path: '/?ms=2000',
    grace: 15,
    causes: [
      /^shutdown-deadline: The server stopped listening, but took new requests.*`Connection: close`.*#node/,
      REFUSES,
    ],
  },
  'Next.js with its handler turned off': {
    run: NEXT,
    env: { NEXT_MANUAL_SIG_HANDLE: 'true' },
    grace: 2,
    causes: [ignores('next-server')],
  },
  'BullMQ with no handler': {
    run: 'node worker.cjs',
    ...WORKER,
    grace: 5,
    causes: [ignores('node')],
    also: { worker: { ending: 'SIGKILL' } },
  },
  'BullMQ with a handler that only logs': {
    run: 'node worker.cjs log',
    ...WORKER,
    grace: 5,
    causes: [/^shutdown-deadline: It went on taking new jobs after the signal/],
  },
  'BullMQ with the recipe, under npm start': {
    run: 'npm start',
    folder: 'worker',
    ...WORKER,
    causes: [LEFT_BY_NPM],
    also: { worker: { gotSignal: false } },
  },
};

const starves = (remedy: string) => [
  new RegExp(`^probe-shares-workers: .* Fix: keep the probes out of that queue: ${remedy}`),
];
const OVER_HTTP = { liveness: { httpGet: { path: '/', port: 'main' } }, concurrency: 32 };
const OVER_TCP = { ...OVER_HTTP, liveness: { tcpSocket: { port: 'main' } } };
const BUSY_GUNICORN = { run: GUNICORN, path: '/slow' };
const BUSY_PUMA = { run: `${PUMA} -t 1:1`, path: '/slow' };
const BUSY_GO = { run: 'go/server recipe', path: '/pool' };

/** Each fault is followed by the same server with the remedy that the drill gives it. */
const PEAKS: Record<string, Case> = {
  gunicorn: { ...BUSY_GUNICORN, ...OVER_HTTP, causes: starves('probe its TCP port.* --threads') },
  'gunicorn with a TCP probe': { ...BUSY_GUNICORN, ...OVER_TCP },
  'gunicorn with threads': { ...BUSY_GUNICORN, ...OVER_HTTP, run: `${GUNICORN} -w 2 --threads 16` },
  puma: { ...BUSY_PUMA, ...OVER_HTTP, causes: starves('probe its TCP port.* control app') },
  'puma with a TCP probe': { ...BUSY_PUMA, ...OVER_TCP },
  'puma with a probe of its control app': {
    ...BUSY_PUMA,
    ...OVER_HTTP,
    run: `${BUSY_PUMA.run} --control-url tcp://127.0.0.1:$PORT_9293 --control-token probe`,
    liveness: { httpGet: { path: '/stats?token=probe', port: 9293 } },
  },
  uWSGI: {
    run: UWSGI,
    path: '/slow',
    ...OVER_HTTP,
    causes: starves('probe its TCP port.* stats server'),
  },
  'uWSGI with a probe of its stats server': {
    run: `${UWSGI} --stats 127.0.0.1:$PORT_9191 --stats-http`,
    path: '/slow',
    ...OVER_HTTP,
    liveness: { httpGet: { path: '/', port: 9191 } },
  },
  uvicorn: {
    run: UVICORN,
    path: '/blocking',
    ...OVER_HTTP,
    causes: starves('.*keep blocking calls out'),
  },
  'uvicorn with no blocking call': { run: UVICORN, path: '/threaded', ...OVER_HTTP },
  Go: {
    ...BUSY_GO,
    ...OVER_HTTP,
    liveness: { httpGet: { path: '/pool', port: 'main' } },
    causes: starves('give them a handler'),
  },
  'Go with a probe that waits for nothing': { ...BUSY_GO, ...OVER_HTTP },
};

function manifestOf({ speaks, port = 8080, preStop, grace = 30, liveness }: Pod): string {
  const asked = speaks === 'grpc' ? { grpc: { port } } : { httpGet: { path: '/', port } };
  // A peak is about liveness alone, so its readiness probe does not wait for a worker.
  const check = liveness ? { tcpSocket: { port } } : { ...asked, timeoutSeconds: 30 };
  const container = {
    name: 'app',
    image: 'app',
    ...(speaks !== 'nothing' && {
      ports: [{ name: speaks ?? 'main', containerPort: port }],
      readinessProbe: { ...check, periodSeconds: 1 },
    }),
    ...(liveness && { livenessProbe: { ...liveness, periodSeconds: 1 } }),
    ...(preStop && { lifecycle: { preStop: { sleep: { seconds: preStop } } } }),
  };
  const labels = { app: 'app' };
  const spec = { terminationGracePeriodSeconds: grace, containers: [container] };
  return JSON.stringify({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'app' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

async function expectDrill(name: DrillResult['drill'], given: Case, expect): Promise<void> {
  const { run, path, body, front, concurrency, causes = [], byChance, also, note } = given;
  const result = await drill({
    drill: name,
    cwd: join(folder, given.folder ?? ''),
    manifest: '-',
    stdin: manifestOf(given),
    command: typeof run === 'string' ? run.split(' ') : run,
    env: {
      PATH: `${pathWith('python')}:${dirname(process.execPath)}`,
      HOME: folder,
      NODE_PATH: `${NODE_PACKAGES}:${resolve('node_modules')}`,
      NPM_CONFIG_UPDATE_NOTIFIER: 'false',
      REDIS: String(REDIS_PORT),
      ...given.env,
    },
    path,
    body,
    front,
    concurrency,
    startSeconds: 120,
  });
  const said = result.diagnoses.map(({ rule, message, fix }) => `${rule}: ${message} Fix: ${fix}`);
  const story = [
    result.summary,
    ...said,
    JSON.stringify(result.losses),
    ...result.notes,
    ...result.events.map(({ atSeconds, message }) => `${atSeconds} ${message}`),
  ].join('\n');
  expect(
    said.filter((each) => !byChance?.test(each)),
    story,
  ).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect(result, story).toMatchObject({
    outcome: causes.length > 0 ? 'fails' : 'survives',
    ...also,
  });
  if (note) expect(result.notes).toContainEqual(expect.stringMatching(note));
}

let redis: ChildProcess;

beforeAll(async () => {
  write(folder, SERVER_FILES);
  const address = ['--bind', '127.0.0.1', '--port', String(REDIS_PORT)];
  redis = spawn('redis-server', [...address, '--save', ''], { cwd: folder, stdio: 'ignore' });
  const build = (name: string, variables: object) =>
    promisify(execFile)('go', ['build', '-o', 'server', 'main.go'], {
      cwd: join(folder, name),
      env: { ...variables, HOME: folder },
    });
  await build('go', GO_VARIABLES);
  if (IS_WHOLE) {
    await build('grpc-go', WITH_GO_GRPC);
    symlinkSync(dirname(await nextStandalone()), join(folder, 'next'));
  }
  await until(() => isOpen(REDIS_PORT), 30, new AbortController().signal);
}, 900_000);

afterAll(async () => {
  if (redis.kill('SIGKILL')) await once(redis, 'close');
  rmSync(folder, { recursive: true, maxRetries: 5 });
});

describe.each(RUNS)('run %i', () => {
  it.concurrent.for(sampled(Object.entries(USUAL), Object.entries(MORE)))(
    'a deploy of %s',
    ([, given], { expect }) => expectDrill('deploy', given, expect),
  );
  it.concurrent.for(sampled([], Object.entries(PEAKS)))('a peak of %s', ([, given], { expect }) =>
    expectDrill('peak', given, expect),
  );
});
