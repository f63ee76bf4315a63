import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { CheckResult } from '../../src/index.ts';
import { write } from '../support/project.ts';

const root = mkdtempSync(join(tmpdir(), 'seatrial-install-'));
const clone = join(root, 'seatrial');
const gitUrl = `git+${pathToFileURL(clone).href}`;
const MOST_INSTALLED_BYTES = 50e6;
const tarballOf = (folder: string) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return join(clone, `${name}-${version}.tgz`);
};

// What `npm run` exports would point each npm below back at the checkout and its tools.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package_|lifecycle_|config_(local_|global_)?prefix$)/.test(name),
    ),
  ),
  PATH: process.env.PATH?.replace(/[^:]*node_modules\/\.bin:/g, ''),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

async function run(cwd: string, program: string, ...args: string[]) {
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

function emptyProject(name: string) {
  const folder = join(root, name);
  mkdirSync(folder);
  write(folder, { 'package.json': '{}' });
  cpSync('examples/drain-hangs/broken', join(folder, 'k8s'), { recursive: true });
  cpSync('examples/rollout-502s/broken', join(folder, 'checkout'), { recursive: true });
  return folder;
}

async function expectCommand(cwd: string, bin: string) {
  await expect(run(cwd, bin, 'check', '-o', 'report.html')).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/(?=.*budget-selects-unscalable)(?=.*signal-not-delivered)/s),
    stderr: expect.not.stringMatching(/error/i),
  });
  expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toContain('budget-selects-unscalable');
  await expectGoBehindArgo(`${cwd}-gitops`, bin);
}

/** The finding needs the Application, helm, the Dockerfile, and the Go grammar that the package ships. */
async function expectGoBehindArgo(repository: string, bin: string) {
  cpSync('examples/gitops', join(repository, 'examples/gitops'), { recursive: true });
  await run(repository, 'git', 'init', '-q');
  const json = await run(repository, bin, 'check', '--format', 'json', '--fail-on', 'never');
  const { findings }: CheckResult = JSON.parse(json);
  expect(findings.filter(({ rule }) => rule === 'no-signal-handler')).toMatchObject([
    {
      location: { file: 'examples/gitops/services/orders/main.go' },
      environments: ['prod', 'staging'],
    },
  ]);
}

/** Compiles the files against the installed types, and runs what comes out. */
async function outputsOf(cwd: string, files: Record<string, string>) {
  write(cwd, files);
  const names = Object.keys(files);
  const types = ['--types', 'node', '--typeRoots', resolve('node_modules/@types')];
  const tsc = resolve('node_modules/.bin/tsc');
  await run(cwd, tsc, '--strict', '--module', 'nodenext', ...types, ...names);
  return Promise.all(names.map((name) => run(cwd, 'node', name.replace(/ts$/, 'js'))));
}

const LIBRARY = `
import { check, type Finding } from 'seatrial';
const findings: readonly Finding[] = (await check({ paths: ['k8s'], advice: false })).findings;
// @ts-expect-error
const wrong: number | undefined = findings[0]?.rule;
console.log(wrong);
`;

const SERVICE = `
const server = http.createServer((_, response) => response.end('served'));
server.listen(0, '127.0.0.1', async () => {
  const { port } = server.address() as { port: number };
  console.log(await (await fetch('http://127.0.0.1:' + port)).text());
  process.kill(process.pid, 'SIGTERM');
});
runtime.graceful(server, OPTIONS).onShutdown(() => console.log('closed'));
`.replace('OPTIONS', '{ probePort: 0, delayMs: 0 }');

beforeAll(async () => {
  const listed = await run('.', 'git', 'ls-files', '-z', '-co', '--exclude-standard');
  for (const file of listed.split('\0').filter(existsSync)) cpSync(file, join(clone, file));
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  await run(clone, 'git', 'init', '-q');
  await run(clone, 'git', 'add', '.');
  await run(clone, 'git', ...author, 'commit', '-qm', 'Copy');
  await run(clone, 'npm', 'ci', '--ignore-scripts');
  await run(clone, 'npm', 'pack');
  await run(clone, 'npm', 'pack', '--workspace', 'runtime');
});

afterAll(() => rmSync(root, { recursive: true, force: true }));

describe.concurrent.each([
  { from: 'tarball', source: tarballOf('.'), flags: [] },
  { from: 'git', source: gitUrl, flags: ['--install-links'] },
])('installed from $from', ({ from, source, flags }) => {
  it('is a command and a typed library in a project', async () => {
    const app = emptyProject(`${from}-local`);
    await run(app, 'npm', 'install', '--save-dev', source);
    await expectCommand(app, join(app, 'node_modules/.bin/seatrial'));
    expect(await outputsOf(app, { 'main.mts': LIBRARY })).toEqual(['budget-selects-unscalable\n']);
    const bytes = Number.parseInt(await run(app, 'du', '-sb', 'node_modules'));
    console.info(`Installed from ${from}: ${(bytes / 1e6).toFixed(1)} MB`);
    expect(bytes).toBeLessThan(MOST_INSTALLED_BYTES);
  });

  it('is a global command', async () => {
    const app = emptyProject(`${from}-global`);
    const prefix = join(root, `${from}-prefix`);
    await run(app, 'npm', 'install', '--global', '--prefix', prefix, ...flags, source);
    await expectCommand(app, join(prefix, 'bin/seatrial'));
  });
});

it("is a command after the README's `npm link`", async () => {
  const prefix = join(root, 'link-prefix');
  await run(clone, 'env', `npm_config_prefix=${prefix}`, 'npm', 'link');
  await expectCommand(emptyProject('link'), join(prefix, 'bin/seatrial'));
});

it.concurrent('the runtime works from its own tarball, under ESM and CommonJS', async () => {
  const app = emptyProject('runtime');
  await run(app, 'npm', 'install', tarballOf('runtime'));
  const outputs = await outputsOf(app, {
    'main.mts': `import http from 'node:http'; import * as runtime from 'seatrial-runtime';${SERVICE}`,
    'main.cts': `import http = require('node:http'); import runtime = require('seatrial-runtime');${SERVICE}`,
  });
  for (const output of outputs) expect(output).toMatch(/served.*closed/s);
  for (const flag of ['--import', '--require'])
    await run(app, 'node', flag, 'seatrial-runtime/auto', '--eval', '0');
});
