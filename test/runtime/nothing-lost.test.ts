// The runtime loses nothing that the application alone would finish, and calls no loss clean.
import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { EVERYWHERE, open, OVERDUE, plain, PRELOADED, start } from './service.ts';

const STILL_WAITING = 'still waiting for work';
const LEFTOVERS = 'waiting for child processes and other connections';

describe('when the time for clean-up comes', () => {
  it.each([
    ['there is none', ''],
    [
      'a handler waits for it',
      `process.on('SIGTERM', () => server.close((error) => process.exit(error ? 9 : 0)));`,
    ],
  ])('a request goes on if %s', async (_, handler) => {
    const service = await start(plain(OVERDUE, handler));
    const held = await service.hold();
    await service.stop();
    await service.said(STILL_WAITING);

    expect((await held.finish()).body).toBe('held');
    expect(await service.exit).toBe(0);
  });

  it('a handler can end a response that would never end', async () => {
    const handler = `server.on('request', (_, response) => process.on('SIGTERM', () => response.end('bye')));`;
    const service = await start(plain(OVERDUE, handler));
    const held = await service.hold('/never');
    await service.stop();

    expect((await held.answer).body).toBe('bye');
    expect(await service.exit).toBe(0);
  });

  it('a request is cut for a hook, and that is not clean', async () => {
    const service = await start(plain(OVERDUE, `runtime.onShutdown(() => say('hook'));`));
    await service.hold();
    await service.stop();

    expect(await service.exit).toBe(1);
    expect(service.sayings()).toEqual(['hook']);
  });

  it('a request whose headers are still arriving goes on', async () => {
    const service = await start(plain(OVERDUE));
    const client = await open(service.port, '/first');
    await once(client.socket, 'data');
    client.socket.write('GET /second HTTP/1.1\r\n');
    await service.stop();
    await service.said(STILL_WAITING);
    client.socket.write('Host: test\r\n\r\n');

    expect(await client.closed).toMatch(/Connection: close.*ok$/s);
    expect(await service.exit).toBe(0);
  });

  it.runIf(process.platform === 'linux')(
    'a response that only the kernel holds goes on',
    async () => {
      const create = `http.createServer((_, response) => response.end(Buffer.alloc(2 ** 19), () => say('written')))`;
      const service = await start(plain(OVERDUE, '', create));
      const client = await open(service.port);
      client.socket.pause();
      client.pipeline('/');
      await service.said('written');
      await service.stop();
      await service.said(STILL_WAITING);
      client.socket.resume();

      expect((await client.closed).length).toBeGreaterThan(2 ** 19);
      expect(await service.exit).toBe(0);
    },
  );
});

it('does not call it clean when a handler exits from under tracked work', async () => {
  const rest = `runtime.track(allowed('never')); process.on('SIGTERM', () => process.exit());`;
  const service = await start(plain(OVERDUE, rest));
  await service.stop();

  expect(await service.exit).toBe(1);
  expect(service.log()).toContainEqual(expect.objectContaining({ level: 'error', tasks: 1 }));
});

describe('a connection to a server that is not HTTP', () => {
  async function connected(rest = '') {
    const service = await start(
      `http.createServer().listen(0, '127.0.0.1');
      listen(require('node:net').createServer((socket) => { say('accepted'); socket.pipe(socket); })); ${rest}`,
      PRELOADED,
    );
    const client = await open(service.port);
    await service.said('accepted');
    await service.stop();
    return { service, client };
  }

  it('is waited for', async () => {
    const { service, client } = await connected();
    await service.untilClosed();
    client.socket.end('late');

    expect(await client.closed).toBe('late');
    expect(await service.exit).toBe(0);
    expect(service.log().at(-1)).toMatchObject({ clean: true });
  });

  it("is not called clean if the application's handler exits, whose code is kept", async () => {
    const { service } = await connected(`process.on('SIGTERM', () => process.exit());`);

    expect(await service.exit).toBe(0);
    expect(service.log().slice(-2)).toMatchObject([{ connections: 1 }, { clean: false }]);
  });
});

describe('a child process', () => {
  const withChild = (child: string, rest = '') =>
    start(
      `require('node:child_process').fork('child.cjs')${rest}; listen(http.createServer(handle));`,
      {
        ...EVERYWHERE,
        files: { 'child.cjs': child },
      },
    );

  it.each([0, 3])(
    'is waited for while it works, and not for its next message: exit %i',
    async (code) => {
      const service = await withChild(
        `process.on('message', () => {}); allowed('finish').then(() => { say('finished'); process.exitCode = ${code}; });`,
      );
      await service.stop();
      await service.said(LEFTOVERS);
      service.allow('finish');

      expect(await service.exit).toBe(code && 1);
      expect(service.sayings()).toEqual(['finished']);
    },
  );

  it('is not waited for after unref()', async () => {
    const service = await withChild(`allowed('finish');`, '.unref()');
    await service.stop();
    await service.said('"clean":true');
    service.allow('finish');

    expect(await service.exit).toBe(0);
  });
});

it("leaves a cluster's worker with no server to the primary's handler", async () => {
  const service = await start(
    `const cluster = require('node:cluster');
    if (cluster.isPrimary) {
      const jobs = cluster.fork({ JOBS: '1' }).on('message', () => cluster.fork());
      process.on('SIGTERM', () => jobs.send('finish'));
    } else if (process.env.JOBS) process.on('message', () => { say('finished'); process.exit(); }).send('ready');
    else listen(http.createServer(handle));`,
    PRELOADED,
  );
  await service.stop();

  expect(await service.exit).toBe(0);
  expect(service.sayings()).toEqual(['finished']);
});
