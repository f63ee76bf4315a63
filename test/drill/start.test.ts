import { once } from 'node:events';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { describe, expect, it } from 'vitest';
import { mapPorts } from '../../src/drill/networks/ports.ts';
import { drillCommand, manifestWith, nodeRunning, SERVING } from '../support/drill.ts';
import { project } from '../support/project.ts';

const answering = (status, address = "process.env.PORT, '127.0.0.1'") =>
  `require('http').createServer((_, response) => response.writeHead(${status}).end()).listen(${address})`;
const printing = (expression) => nodeRunning(`console.log(${expression}); process.exitCode = 1`);
const conclusionOfFailedTrial = (...given) =>
  drillCommand(...given).then(
    () => ({}),
    (error) => error,
  );
const freePort = async () => (await mapPorts([1])).get(1);

describe.skipIf(process.platform === 'win32').concurrent('a drill', { timeout: 180_000 }, () => {
  it('keeps replicas apart that insist on a port, and lets them reach loopback', async ({
    onTestFinished,
  }) => {
    const database = createServer((_request, response) => response.end());
    await once(database.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => database.close());
    const port = await freePort();
    const script = `
      const http = require('http');
      const server = http.createServer((_, response) =>
        http.get('http://127.0.0.1:${database.address().port}', { agent: false }, (row) =>
          row.resume().on('end', () => response.setHeader('Connection', 'close').end())));
      server.listen(${port}, '127.0.0.1');
      process.on('SIGTERM', () => setTimeout(() => server.close(() => process.exit()), 5000));`;
    const readinessProbe = { httpGet: { port }, periodSeconds: 1, timeoutSeconds: 30 };
    const manifest = manifestWith(
      { ports: [{ containerPort: port }], readinessProbe },
      { replicas: 2 },
    );
    const { outcome, noted, timeline } = await drillCommand(nodeRunning(script), manifest);
    expect(outcome).toBe('survives');
    expect(timeline).toHaveLength(noted.includes('a network of its own') ? 4 : 1);
  });

  it('finds a fixed port that no manifest names', async () => {
    const script = `${answering(200, await freePort())}; process.on('SIGTERM', () => process.exit())`;
    expect((await drillCommand(nodeRunning(script))).rules).toContain('no-drain-delay');
  });

  it.each([
    [
      'that of the manifest',
      { env: [{ name: 'HOSTNAME', value: 'mine' }] },
      { HOSTNAME: hostname() },
      'mine',
    ],
    [
      "the caller's",
      { env: [{ name: 'HOSTNAME', value: 'mine' }] },
      { HOSTNAME: '0.0.0.0' },
      '0.0.0.0',
    ],
    ['one that resolves', {}, { HOSTNAME: hostname() }, '127.0.0.1'],
  ])('sets HOSTNAME to %s', async (_title, container, env, output) => {
    const manifest = manifestWith({ ...SERVING, ...container });
    const given = { env: { ...env, PATH: process.env['PATH'] } };
    expect(
      await conclusionOfFailedTrial(printing('process.env.HOSTNAME'), manifest, given),
    ).toMatchObject({
      output,
    });
  });

  it.sequential(
    'names the variables that it lacks, and hides the values of --env-file',
    async () => {
      const fromSecret = (name) => ({
        name,
        valueFrom: { secretKeyRef: { name: 'db', key: name } },
      });
      const manifest = manifestWith({
        ...SERVING,
        env: [fromSecret('DATABASE'), fromSecret('QUEUE'), { name: 'MODE', value: 'live' }],
        envFrom: [{ secretRef: { name: 'more' } }],
      });
      const cwd = project({
        '.env': '\uFEFFexport QUEUE="long and secret"\r\n# a remark\r\nMODE=test\r\n',
      });
      const command = printing('process.env.MODE, process.env.QUEUE.length, process.env.QUEUE');
      const { message, output } = await conclusionOfFailedTrial(command, manifest, {
        cwd,
        envFile: '.env',
      });
      expect(message).toContain('no value: DATABASE and the variables of Secret more.');
      expect(output).toMatch(/^test 15 /);
      expect(output).not.toContain('long and secret');
    },
  );

  it("names a failing probe's path and status", async () => {
    const readinessProbe = { httpGet: { path: '/healthz', port: 8080 }, timeoutSeconds: 30 };
    const manifest = manifestWith({ ...SERVING, readinessProbe });
    const { message } = await conclusionOfFailedTrial(nodeRunning(answering(400)), manifest, {
      startSeconds: 8,
    });
    expect(message).toContain('readiness probe, GET /healthz on port 8080, got status 400');
  });

  it('gives no verdict on a path that is not there', async () => {
    const { message } = await conclusionOfFailedTrial(nodeRunning(answering(404)), undefined, {
      path: '/nope',
    });
    expect(message).toContain('GET /nope gave status 404');
  });
});
