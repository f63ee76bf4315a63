// The same services under a real kubelet and a real Traefik, as commands on the drill's stage, and in Podman.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { copyLibraries, objectsOf, type Service, SOURCES } from '../support/drilled-services.ts';
import { type Kubelet, startKubelet } from '../support/kubelet.ts';
import { type Podman, podmanIn } from '../support/podman.ts';
import { IS_WHOLE, sampled } from '../support/sample.ts';

const IMAGE = 'lab.local/service:1';
const BIN = resolve('dist/cli/bin.js');
const TRAEFIK = '127.0.0.1:8000';
const PATIENTLY = { timeout: 90_000, interval: 500 };

interface Case extends Service {
  readonly outcome: 'survives' | 'fails';
  /** The rule that both drills name. */
  readonly rule?: string;
  readonly isKilled?: boolean;
}

const survives = (name, source, more = {}): Case => ({
  name,
  source,
  outcome: 'survives',
  ...more,
});
const fails = (name, source, rule, more = {}): Case => ({
  name,
  source,
  outcome: 'fails',
  rule,
  ...more,
});

const GRPC = { protocol: 'grpc', sleepSeconds: 5 };
const WS = { protocol: 'websocket', sleepSeconds: 5 };
const KILLED = { graceSeconds: 8, isKilled: true };
const PROXIED = { isBehindTraefik: true };
const GAP = { hasGap: true, sleepSeconds: 15 };

const ABRUPT = fails('abrupt', SOURCES.abrupt, 'abrupt-shutdown');
const CAREFUL = survives('careful', SOURCES.careful);
const CASES = sampled(
  [
    ABRUPT,
    CAREFUL,
    survives('grpc-careful', SOURCES.grpcCareful, GRPC),
    fails('ws-hung', SOURCES.wsHung, 'shutdown-deadline', { ...WS, ...KILLED }),
    // On a machine that is short of CPU, Traefik can lag by more than the usual sleep of 5 s.
    survives('traefik-sleeps', SOURCES.abrupt, { ...PROXIED, sleepSeconds: 10 }),
  ],
  [
    fails('grpc-abrupt', SOURCES.grpcAbrupt, 'abrupt-shutdown', GRPC),
    survives('ws-careful', SOURCES.wsCareful, WS),
    fails('ws-abrupt', SOURCES.wsAbrupt, 'abrupt-shutdown', WS),
    fails('traefik-abrupt', SOURCES.abrupt, 'no-drain-delay', PROXIED),
    // Traefik takes in at most one change in 2 s, and the new pod's readiness was the last.
    fails('traefik-naps', SOURCES.abrupt, 'no-drain-delay', { ...PROXIED, sleepSeconds: 1 }),
    fails('sleeps', SOURCES.abrupt, 'abrupt-shutdown', { sleepSeconds: 5 }),
    // While no pod is ready, kube-proxy falls back on a terminating one, and Traefik does not.
    survives('gap', SOURCES.careful, GAP),
    fails('traefik-gap', SOURCES.careful, 'rollout-downtime', { ...GAP, ...PROXIED }),
    fails('lingers', SOURCES.exitsAfter(60), 'shutdown-deadline', KILLED),
    survives('just-in-time', SOURCES.exitsAfter(7.5), { graceSeconds: 8 }),
  ],
);

const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
const libraries = join(folder, 'libraries');
let cluster: Kubelet;
let podman: Podman;
let manifests = 0;

beforeAll(async () => {
  cluster = await startKubelet();
  podman = podmanIn(cluster);
  // It ends with the cluster.
  void cluster.exec([
    'traefik',
    `--entrypoints.web.address=${TRAEFIK}`,
    '--providers.kubernetesingress',
    '--global.checknewversion=false',
    '--global.sendanonymoususage=false',
  ]);
  copyLibraries(libraries);
  await Promise.all([
    cluster.loadNodeImage(IMAGE, { node_modules: libraries }),
    podman.importNodeImage(IMAGE),
  ]);
}, 300_000);

afterAll(async () => {
  await cluster?.down();
  podman?.remove();
  rmSync(folder, { recursive: true });
});

async function run(kind: string, ...args: string[]) {
  const command = [process.execPath, BIN, 'drill', kind, '--format=json', ...args];
  const { code, stdout, stderr } = await podman.exec([`NODE_PATH=${libraries}`, ...command]);
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

function manifestFlag(service: Service, edit = (_container: any) => {}): string {
  const path = join(folder, `${++manifests}.json`);
  const items: any[] = objectsOf(service, IMAGE);
  edit(items[0].spec.template.spec.containers[0]);
  writeFileSync(path, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  return `--manifest=${path}`;
}

/** Returns the flags that drill the service on the cluster, once it answers there. */
async function deploy(service: Service): Promise<string[]> {
  const { name, isBehindTraefik } = service;
  await cluster.apply(...objectsOf(service, IMAGE));
  await cluster.untilRolledOut(name);
  const url = isBehindTraefik ? `http://${TRAEFIK}/${name}/` : await cluster.untilReachable(name);
  const get = ['busybox', 'wget', '-Y', 'off', '-qO-', url];
  if (isBehindTraefik)
    await vi.waitUntil(async () => (await cluster.exec(get)).code === 0, PATIENTLY);
  return ['--cluster', `--url=${url}`, `--workload=deployment/${name}`];
}

const rulesOf = ({ diagnoses }) => diagnoses.map(({ rule }) => rule);

function expectVerdict(result, { outcome, rule, isKilled = false, protocol }: Case) {
  const story = JSON.stringify({ ...result, traffic: undefined, timeline: undefined });
  expect(result, story).toMatchObject({
    outcome,
    code: outcome === 'fails' ? 1 : 0,
    protocol: protocol ?? 'http',
  });
  expect(
    result.events.some(({ type }) => type === 'killed'),
    story,
  ).toBe(isKilled);
  if (isKilled) expect(rulesOf(result), story).not.toContain('abrupt-shutdown');
  if (rule) expect(rulesOf(result), story).toContain(rule);
}

describe.concurrent.each(CASES)('the $name service $outcome', (service) => {
  it('a rollout on a real kubelet', async () => {
    // A request that is sent to the address of a pod that has gone waits for the whole timeout.
    const result = await run('deploy', '--yes', '--timeout=10', ...(await deploy(service)));
    await cluster.kubectl(['delete', `deployment/${service.name}`, '--wait=false']);
    expectVerdict(result, service);
  });

  it('the drill of its command', async () => {
    const result = await run('deploy', manifestFlag(service), '--', 'node', '-e', service.source);
    expectVerdict(result, service);
    expect(result.front.name).toBe(service.isBehindTraefik ? 'Traefik' : 'kube-proxy');
  });
});

describe.concurrent('a drill of a cluster', () => {
  it('restarts nothing without a yes', async () => {
    await cluster.apply(...objectsOf({ ...ABRUPT, name: 'unasked' }, IMAGE));
    const flags = ['--cluster', `--url=http://${TRAEFIK}`, '--workload=deployment/unasked'];
    const { code, stderr } = await run('deploy', ...flags);
    expect([code, stderr]).toEqual([2, expect.stringContaining('--yes')]);
    const generation = ['get', 'deployment/unasked', '-o', 'jsonpath={.metadata.generation}'];
    expect(await cluster.kubectl(generation)).toBe('1');
  });

  it.runIf(IS_WHOLE)('agrees that NOT_SERVING fails a gRPC probe', async () => {
    const service = { name: 'unwell', source: SOURCES.grpcNotServing, protocol: 'grpc' } as const;
    await cluster.apply(...objectsOf(service, IMAGE));
    const command = ['--', 'node', '-e', service.source];
    const { code, stderr } = await run(
      'deploy',
      manifestFlag(service),
      '--start-timeout=10',
      ...command,
    );
    expect([code, stderr]).toEqual([2, expect.stringMatching(/readiness.*NOT_SERVING/s)]);
    const events = () => cluster.kubectl(['get', 'events', '--field-selector=reason=Unhealthy']);
    await vi.waitUntil(async () => /unwell.*NOT_SERVING/.test(await events()), PATIENTLY);
  });
});

describe.concurrent('in Podman', () => {
  const inPodman = (kind: string, ...args: string[]) =>
    run(kind, '--engine=podman', `--image=${IMAGE}`, ...args);

  it.each([ABRUPT, CAREFUL])('the $name service $outcome', async (service) => {
    expectVerdict(await inPodman('deploy', manifestFlag(service)), service);
  });

  it('finds that a shell as PID 1 keeps the signal from the server', async () => {
    const flag = manifestFlag({ ...CAREFUL, graceSeconds: 2 }, (container) => {
      container.command = ['sh', '-c', 'node -e "$0"; echo ended', CAREFUL.source];
    });
    expect((await inPodman('deploy', flag)).diagnoses).toMatchObject([
      {
        rule: 'signal-not-delivered',
        message: expect.stringContaining('never arrived at node: sh'),
      },
    ]);
  });

  it('supplies the variables of a file, and shows their values nowhere', async () => {
    const [value, file] = ['only-in-the-file', join(folder, 'service.env')];
    writeFileSync(file, `TOKEN=${value}\n`);
    const source = `
      console.log('got', process.env.TOKEN, process.env.TOKEN.length, process.env.HOSTNAME);
      setTimeout(() => process.exit(3), 2000);`;
    const flag = manifestFlag({ name: 'variables', source }, ({ env }) =>
      env.push(
        { name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'keys', key: 'token' } } },
        { name: 'HOSTNAME', value: '0.0.0.0' },
      ),
    );
    const drilled = inPodman('deploy', flag, `--env-file=${file}`);
    const processes = await vi.waitUntil(
      async () => {
        const listed = await cluster.succeed(['ps', '-eww', '-o', 'args']);
        return /podman run.*TOKEN/.test(listed) && listed;
      },
      { ...PATIENTLY, interval: 250 },
    );
    const { code, stderr } = await drilled;
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^\W*got .+ 16 0\.0\.0\.0$/m)]);
    expect(`${processes}${stderr}`).not.toContain(value);
  });

  const withLiveness = (handler: string) => (container) => {
    const timing = { periodSeconds: 1, timeoutSeconds: 1, failureThreshold: 2 };
    const probe = { [handler]: { port: container.ports[0].containerPort }, ...timing };
    container.startupProbe = { ...probe, failureThreshold: 60 };
    container.readinessProbe = container.livenessProbe = probe;
  };

  it.each(sampled([['tcpSocket', ['zombie-blind-probes']]], [['httpGet', []]]))(
    'restart freezes a container with %s probes',
    async (handler: any, rules) => {
      const result = await inPodman('restart', manifestFlag(ABRUPT, withLiveness(handler)));
      expect(rulesOf(result), result.summary).toEqual(rules);
    },
  );

  it('peak passes a server that has room', async () => {
    const result = await inPodman('peak', manifestFlag(ABRUPT), '--concurrency=4');
    expect(result).toMatchObject({ outcome: 'survives', requests: { lost: 0 }, restarts: 0 });
  });

  it.runIf(IS_WHOLE)('peak fails a server whose probes wait in its one queue', async () => {
    const source = `
      let free = 0;
      require('node:http').createServer((request, response) => {
        free = Math.max(free, Date.now()) + 200;
        setTimeout(() => response.end('ok'), free - Date.now());
      }).listen(process.env.PORT);
      process.on('SIGTERM', () => process.exit());`;
    const flag = manifestFlag({ name: 'queue', source }, (container) => {
      withLiveness('httpGet')(container);
      delete container.readinessProbe;
    });
    expect(rulesOf(await inPodman('peak', flag, '--concurrency=32'))).toContain(
      'probe-shares-workers',
    );
  });
});

it('leaves no container in Podman', async () => {
  expect(await podman.containers()).toBe('');
});
