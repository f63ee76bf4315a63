// Shows with the real programs what the rules about data, quorums and locks predict.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { freePorts } from '../support/ports.ts';
import { IS_WHOLE } from '../support/sample.ts';

const PATIENT = { timeout: 120_000, interval: 100 };
const NOBODY = 65_534;

function folder(): string {
  const path = mkdtempSync(join(tmpdir(), 'seatrial-data-'));
  chmodSync(path, 0o777);
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** Starts a program, and returns the function that kills it as an OOM kill would. */
function start(program: string, args: string[]) {
  const child = spawn(program, args, { stdio: 'ignore' });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  return kill;
}

/** Does what the image's entrypoint does: makes a database if PGDATA has none, and then runs the server. */
async function postgres(directory: string, sql: string): Promise<string> {
  const [version] = readdirSync('/usr/lib/postgresql');
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const run = (program: string, args: string[]) =>
    promisify(execFile)(`/usr/lib/postgresql/${version}/bin/${program}`, args, {
      ...user,
      cwd: '/',
      env: { PGDATA: directory },
    });
  if (!existsSync(join(directory, 'PG_VERSION'))) await run('initdb', ['--no-sync']);
  const server = run('postgres', ['--single', '-F', 'postgres']);
  server.child.stdin.on('error', () => undefined).end(`${sql}\n`);
  const { stdout, stderr } = await server.catch((error) => error);
  return stdout + stderr;
}

it('PostgreSQL comes back empty, and without complaint, if PGDATA was not on the claim', async () => {
  const [claim, container] = [join(folder(), 'db'), join(folder(), 'db')];
  for (const each of [claim, container])
    await postgres(each, 'create table orders as select 4711 as id');
  rmSync(container, { recursive: true });
  expect(await postgres(claim, 'select * from orders')).toContain('id = "4711"');
  expect(await postgres(container, 'select * from orders')).toContain('"orders" does not exist');

  // This is what a tag that has moved to another major version finds.
  writeFileSync(join(claim, 'PG_VERSION'), '11\n');
  expect(await postgres(claim, 'select 1')).toContain('database files are incompatible');
});

it('the first member of etcd is not ready after a full stop until a second one runs', async () => {
  const root = folder();
  const urls = (await freePorts(6)).map((port) => `http://127.0.0.1:${port}`);
  const [clients, peers] = [urls.slice(0, 3), urls.slice(3)];
  const member = (at: number) =>
    start('etcd', [
      `--name=m${at}`,
      `--data-dir=${root}/${at}`,
      `--listen-client-urls=${clients[at]}`,
      `--advertise-client-urls=${clients[at]}`,
      `--listen-peer-urls=${peers[at]}`,
      `--initial-advertise-peer-urls=${peers[at]}`,
      `--initial-cluster=${peers.map((url, index) => `m${index}=${url}`).join()}`,
    ]);
  const answers = (url: string) =>
    fetch(url, { signal: AbortSignal.timeout(2000) }).then(
      ({ ok }) => ok,
      () => false,
    );
  const isReady = () => answers(`${clients[0]}/health`);

  const all = [0, 1, 2].map(member);
  await expect.poll(isReady, PATIENT).toBe(true);
  await Promise.all(all.map((kill) => kill()));

  member(0);
  await expect.poll(() => answers(`${peers[0]}/version`), PATIENT).toBe(true);
  for (let probe = 0; probe < (IS_WHOLE ? 10 : 2); probe++) expect(await isReady()).toBe(false);
  member(1);
  await expect.poll(isReady, PATIENT).toBe(true);
});

it('nginx does not start over the socket that it left when it was killed', async () => {
  const root = folder();
  const socket = join(root, 'web.sock');
  mkdirSync(join(root, 'logs'));
  writeFileSync(
    join(root, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
     http { access_log off; server { listen unix:${socket}; } }`,
  );
  const args = ['-e', 'stderr', '-p', root, '-c', 'nginx.conf'];
  const kill = start('nginx', args);
  await expect.poll(() => existsSync(socket), PATIENT).toBe(true);
  await kill();
  await expect(promisify(execFile)('nginx', args)).rejects.toThrow('Address already in use');
  rmSync(socket);
  start('nginx', args);
  await expect.poll(() => existsSync(socket), PATIENT).toBe(true);
});

it('rackup takes its own pid in the file for a running server', async () => {
  const cwd = folder();
  writeFileSync(join(cwd, 'config.ru'), 'run ->(_) { [200, {}, []] }');
  const [port] = await freePorts(1);
  const script = `echo $$ > server.pid; exec rackup -o 127.0.0.1 -p ${port} --pid server.pid`;
  await expect(
    promisify(execFile)('sh', ['-c', script], { cwd, timeout: PATIENT.timeout }),
  ).rejects.toThrow('A server is already running');
});
