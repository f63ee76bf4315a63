// The same two services under a real kubelet, as commands on the drill's stage, and in Podman.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Kubelet, PORT, startKubelet } from '../support/kubelet.ts';
import { type Podman, podmanIn } from '../support/podman.ts';

const IMAGE = 'lab.local/service:1';
const BIN = resolve('dist/cli/bin.js');

const SERVER = `
  const server = require('node:http')
    .createServer((request, response) => setTimeout(() => response.end('ok'), 300))
    .listen(process.env.PORT);`;

/** Exits with its requests unanswered. */
const ABRUPT = `${SERVER} process.on('SIGTERM', () => process.exit());`;

/** Retires each connection, and listens until no new one can come. */
const CAREFUL = `${SERVER}
  process.on('SIGTERM', () => {
    server.prependListener('request', (request, response) => response.setHeader('Connection', 'close'));
    setTimeout(() => server.close(), 8000);
  });`;

const SERVICES = [
  { name: 'abrupt', source: ABRUPT, outcome: 'fails', code: 1 },
  { name: 'careful', source: CAREFUL, outcome: 'survives', code: 0 },
];

const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
const manifestOf = (name) => join(folder, `${name}.json`);
const urls = {};
let cluster: Kubelet;
let podman: Podman;

beforeAll(async () => {
  cluster = await startKubelet();
  podman = podmanIn(cluster);
  await Promise.all([cluster.loadNodeImage(IMAGE, {}), podman.importNodeImage(IMAGE)]);
  for (const { name, source } of SERVICES) {
    const container = {
      image: IMAGE,
      command: ['node', '-e', source],
      env: [{ name: 'PORT', value: String(PORT) }],
      ports: [{ containerPort: PORT }],
      readinessProbe: { httpGet: { port: PORT }, periodSeconds: 1, timeoutSeconds: 10 },
    };
    urls[name] = await cluster.deploy(name, container, { replicas: 1 });
    const objects = [`deployment/${name}`, `service/${name}`];
    writeFileSync(manifestOf(name), await cluster.kubectl(['get', ...objects, '-o', 'json']));
  }
}, 300_000);

afterAll(async () => {
  await cluster?.down();
  podman?.remove();
  rmSync(folder, { recursive: true });
});

async function drill(...args: string[]) {
  const command = [process.execPath, BIN, 'drill', 'deploy', '--format=json', ...args];
  const { code, stdout, stderr } = await podman.exec(command);
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

describe.concurrent.each(SERVICES)('the $name service $outcome', (service) => {
  const { name, source, outcome, code } = service;

  function expectOutcome(result) {
    expect(result).toMatchObject({ outcome, code });
    expect(result.requests.lost > 0).toBe(outcome === 'fails');
  }

  it('a rollout on a real kubelet', async () => {
    expectOutcome(
      await drill('--cluster', '--yes', `--url=${urls[name]}`, `--workload=deployment/${name}`),
    );
  });

  it('the drill of its command', async () => {
    expectOutcome(await drill(`--manifest=${manifestOf(name)}`, '--', 'node', '-e', source));
  });
});

describe('in Podman', () => {
  it.each(SERVICES)(
    'the $name service $outcome, and no container is left',
    async ({ name, outcome, code }) => {
      const result = await drill(
        `--manifest=${manifestOf(name)}`,
        '--engine=podman',
        `--image=${IMAGE}`,
      );
      expect(result).toMatchObject({ outcome, code });
      expect(await podman.containers()).toBe('');
    },
  );
});

describe('a drill of a cluster', () => {
  it('restarts nothing without a yes', async () => {
    const generation = () =>
      cluster.kubectl(['get', 'deployment/abrupt', '-o', 'jsonpath={.metadata.generation}']);
    const before = await generation();
    const { code, stderr } = await drill(
      '--cluster',
      `--url=${urls.abrupt}`,
      '--workload=deployment/abrupt',
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining('--yes')]);
    expect(await generation()).toBe(before);
  });
});
