// Compares what `check` predicts of a server with what the real one does as PID 1. Needs root.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { check } from '../../src/index.ts';
import { filesOf, imageOf } from './images.ts';
import { freePorts } from './ports.ts';
import { write } from './project.ts';

export interface StoppingCase {
  /**
   * A Dockerfile and the source, as `filesOf` splits them. The work creates the file `started`, takes
   * a second, and creates `finished`. A server does that for `GET /work`, on the port in PORT.
   */
  readonly files: string;
  /** `stays` means that the process outlives the signal. */
  readonly outcome: 'finishes' | 'cuts' | 'stays';
  /** The rule that warns of any other outcome than `finishes`. */
  readonly rule?: string;
  /** A shell command that builds the program in the folder of the files. */
  readonly build?: string;
  /** What to run, where the image's own command has paths that exist only in the image. */
  readonly argv?: readonly string[];
  readonly variables?: Record<string, string>;
  /** Whether it starts its work without a request. */
  readonly isWorker?: boolean;
}

const STOPPING_RULES =
  /^(no-signal-handler|abrupt-shutdown|wrong-stop-signal|signal-not-delivered)$/;
/** Only a wait shows that a process stays, so the wait is short only where the case says that it does. */
const BRIEFLY = 2500;
const PATIENTLY = 60_000;

const MANIFEST = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers: [{name: app, image: registry.example/app:1}]
`;

/** Returns a PATH with the programs of some folders of `.tools`, such as `go`, ahead of Debian's. */
export function pathWith(...tools: string[]): string {
  const folders = tools.map((name) => resolve(process.env.SEATRIAL_TOOLS ?? '.tools', name, 'bin'));
  return [...folders, '/usr/sbin:/usr/bin:/sbin:/bin'].join(':');
}

// Compiling the standard library takes most of the time, so its cache outlives the run.
export const GO_VARIABLES = {
  PATH: pathWith('go'),
  GOCACHE: join(tmpdir(), 'seatrial-go-cache'),
  GOFLAGS: '-buildvcs=false',
  GOPROXY: 'off',
  CGO_ENABLED: '0',
};
/** Debian has gRPC's source, in the layout from before modules. */
export const WITH_GO_GRPC = { ...GO_VARIABLES, GO111MODULE: 'off', GOPATH: '/usr/share/gocode' };

export async function expectStopping(given: StoppingCase, expect): Promise<void> {
  const files = filesOf(given.files);
  delete files[''];
  const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
  try {
    write(folder, { ...files, 'app.yaml': MANIFEST });
    const { findings, coverage } = await check({ cwd: folder, confirmFixes: false });
    const warnings = findings.filter(
      ({ rule, severity }) => STOPPING_RULES.test(rule) && severity !== 'advice',
    );
    expect(coverage.containers).toEqual({ read: 1, total: 1 });
    expect(warnings.map(({ rule }) => rule)).toEqual(
      given.outcome === 'finishes' ? [] : [given.rule],
    );
    if (given.rule === 'no-signal-handler')
      expect(warnings[0].message).toContain(given.outcome === 'stays' ? 'ignores' : 'dies');
    expect(await outcomeOf(given, imageOf(files), folder)).toBe(given.outcome);
  } finally {
    rmSync(folder, { recursive: true, maxRetries: 5 });
  }
}

async function outcomeOf(given: StoppingCase, image, cwd: string) {
  const [port] = await freePorts(1);
  const ofImage = image.environment.entries().map(([name, { value }]) => [name, value]);
  const env = {
    ...Object.fromEntries(ofImage),
    PATH: pathWith(),
    HOME: cwd,
    PORT: String(port),
    ...given.variables,
  };
  if (given.build) await promisify(execFile)('bash', ['-c', given.build], { cwd, env });
  const argv = given.argv ?? [...image.entrypoint, ...image.command].map(({ value }) => value);
  const namespaces = ['--pid', '--fork', '--kill-child', '--mount-proc'];
  const unshare = spawn('unshare', [...namespaces, ...argv], { cwd, env, detached: true });
  let output = '';
  for (const stream of [unshare.stdout, unshare.stderr])
    stream.on('data', (data) => (output += data));
  const closed = once(unshare, 'close');
  try {
    const hasStarted = () => existsSync(join(cwd, 'started'));
    const isOver = () => unshare.exitCode !== null || unshare.signalCode !== null;
    const answered = given.isWorker || askForWork(port, () => hasStarted() || isOver());
    for (let waited = 0; !hasStarted(); waited += 20) {
      if (isOver() || waited > PATIENTLY) throw new Error(`The work did not start: ${output}`);
      await sleep(20);
    }
    const first = readFileSync(`/proc/${unshare.pid}/task/${unshare.pid}/children`, 'utf8');
    process.kill(Number(first), `SIG${image.stopSignal?.value ?? 'TERM'}`);
    const patience = given.outcome === 'stays' ? BRIEFLY : PATIENTLY;
    if (!(await Promise.race([closed, sleep(patience, false, { ref: false })]))) return 'stays';
    return (await answered) && existsSync(join(cwd, 'finished')) ? 'finishes' : 'cuts';
  } finally {
    unshare.kill('SIGKILL');
    await closed;
  }
}

/** Asks until the server has taken the request, and returns whether it answered in full. */
async function askForWork(port: number, isTaken: () => boolean): Promise<boolean> {
  while (!isTaken()) {
    try {
      const response = await fetch(`http://127.0.0.1:${port}/work`);
      await response.arrayBuffer();
      return response.ok;
    } catch {
      await sleep(50);
    }
  }
  return false;
}
