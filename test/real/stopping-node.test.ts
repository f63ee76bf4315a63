import { beforeAll, describe, it } from 'vitest';
import { NEXT_SOURCE, nextStandalone, NODE_PACKAGES } from '../support/node-servers.ts';
import { IS_WHOLE } from '../support/sample.ts';
import { expectStopping } from '../support/stopping.ts';

const server = (handler) => `
  # Dockerfile
  FROM node:22-slim
  COPY . .
  CMD ["node", "server.js"]
  # server.js
  const { writeFileSync } = require('node:fs');
  const server = require('node:http').createServer((_, response) => {
    writeFileSync('started', '');
    response.setHeader('Connection', 'close');
    setTimeout(() => response.end(writeFileSync('finished', '')), 1000);
  });
  server.listen(process.env.PORT, '127.0.0.1');
  ${handler}`;

it.concurrent.for([
  ['no handler', '', 'stays', 'no-signal-handler'],
  [
    'a handler that exits',
    "process.on('SIGTERM', () => process.exit());",
    'cuts',
    'abrupt-shutdown',
  ],
  ['a handler that closes', "process.on('SIGTERM', () => server.close());", 'finishes'],
])('Node with %s', ([, handler, outcome, rule], { expect }) =>
  expectStopping(
    { files: server(handler), argv: [process.execPath, 'server.js'], outcome, rule },
    expect,
  ),
);

const whole = it.runIf(IS_WHOLE).concurrent;

const application = (source) => ({
  files: `
  # Dockerfile
  FROM node:22-slim
  COPY . .
  CMD ["node", "main.js"]
  # main.js
  const { writeFileSync } = require('node:fs');
  const begin = () => (writeFileSync('started', ''), new Promise((done) => setTimeout(done, 1000)));
  const finish = () => writeFileSync('finished', '');
  ${source}`,
  argv: [process.execPath, 'main.js'],
  variables: { NODE_PATH: NODE_PACKAGES },
});

const nest = (options, hooks) => `
  const { NestFactory } = require('@nestjs/core');
  NestFactory.create(class AppModule {}, { logger: false, ${options} }).then((app) => {
    app.use((_, response) => begin().then(() => response.set('Connection', 'close').end(finish())));
    ${hooks}
    return app.listen(process.env.PORT, '127.0.0.1');
  });`;
const HOOKS = 'app.enableShutdownHooks();';

it.concurrent.for([
  ['no hooks', nest('', ''), 'stays', 'no-signal-handler'],
  ['hooks', nest('', HOOKS), 'finishes'],
  ['a forced close', nest('forceCloseConnections: true', HOOKS), 'cuts', 'abrupt-shutdown'],
])('NestJS with %s', ([, source, outcome, rule], { expect }) =>
  expectStopping({ ...application(source), outcome, rule }, expect),
);

const GRPC = `
  const grpc = require('@grpc/grpc-js');
  const same = (bytes) => bytes;
  const insecure = grpc.ServerCredentials.createInsecure();
  const server = new grpc.Server();
  server.register('/work', (_, reply) => begin().then(() => reply(null, Buffer.of())), same, same, 'unary');
  server.bindAsync('127.0.0.1:0', insecure, (_, port) =>
    new grpc.Client('127.0.0.1:' + port, grpc.credentials.createInsecure())
      .makeUnaryRequest('/work', same, same, Buffer.of(), (error) => error || finish()));`;
const LOOP = '(async () => { for (;;) { await begin(); finish(); } })();';
const BULLMQ = `
  const { Queue, Worker } = require('bullmq');
  const connection = { path: 'redis.sock' };
  new Queue('mail', { connection }).add('one', {});
  const worker = new Worker('mail', begin, { connection }).on('completed', finish);`;

const worker = (source, handler, outcome) => ({
  ...application(`${source}\n  process.on('SIGTERM', async () => { ${handler} });`),
  isWorker: true,
  outcome,
  rule: 'abrupt-shutdown',
});

it.concurrent.for([
  ['grpc-js', 'server.forceShutdown();', 'cuts', GRPC],
  ['grpc-js', 'server.tryShutdown(() => {});', 'finishes', GRPC],
  ['a loop', 'process.exit();', 'cuts', LOOP],
])('%s with %s', ([, handler, outcome, source], { expect }) =>
  expectStopping(worker(source, handler, outcome), expect),
);

whole.for([
  ['worker.close(); process.exit();', 'cuts'],
  ['await worker.close(true); process.exit();', 'cuts'],
  ['await worker.close(); process.exit();', 'finishes'],
])('BullMQ with %s', ([handler, outcome], { expect }) => {
  // Redis ends with the worker, since it runs in the worker's namespace.
  const redis =
    'redis-server --port 0 --unixsocket redis.sock & until [ -S redis.sock ]; do sleep 0.1; done';
  const argv = ['sh', '-c', `${redis}; exec ${process.execPath} main.js`];
  return expectStopping({ ...worker(BULLMQ, handler, outcome), argv }, expect);
});

describe.runIf(IS_WHOLE)('Next.js standalone', () => {
  const variables = { HOSTNAME: '127.0.0.1' };
  let built: string;
  beforeAll(async () => void (built = await nextStandalone()), 600_000);

  it.concurrent.for([
    ['', 'finishes'],
    ['true', 'stays', 'no-signal-handler'],
  ])('with NEXT_MANUAL_SIG_HANDLE=%s', ([manual, outcome, rule], { expect }) => {
    const files = `
      # Dockerfile
      FROM node:22-slim
      COPY . .
      RUN npx next build
      ENV NEXT_MANUAL_SIG_HANDLE="${manual}"
      CMD ["node", ".next/standalone/server.js"]${NEXT_SOURCE}`;
    const argv = [process.execPath, built];
    return expectStopping({ files, argv, variables, outcome, rule }, expect);
  });
});
