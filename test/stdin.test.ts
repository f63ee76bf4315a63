import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { check, InputError } from '../src/index.ts';
import {
  blocked,
  BLOCKED,
  budget,
  checked,
  deployment,
  linesOf,
  project,
  seatrial,
  sound,
} from './support/project.ts';

const render = [
  `---\n# Source: shop/templates/web.yaml\n${deployment()}`,
  `---\n# Source: shop/templates/budget.yaml\n${budget(2)}`,
].join('');
const chartAt = (folder: string) => ({
  [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: shop\nversion: 1.0.0',
  [`${folder}/templates/web.yaml`]: `{{- /* The shop. */}}\n${deployment()}`,
  [`${folder}/templates/budget.yaml`]: budget(2).replace(': 2', ': {{ .Values.min }}'),
});

describe('standard input', () => {
  it('is read for -, and nothing else is', async () => {
    const { findings, workloads, code } = await checked(project({ 'a.yaml': sound('a') }), ['-'], {
      stdin: blocked(),
    });
    expect({ code, workloads }).toEqual({ code: 1, workloads: ['<stdin>: Deployment/web'] });
    const line = blocked().split('\n').indexOf('  minAvailable: 2') + 1;
    expect(findings[0].location).toEqual({ file: '<stdin>', line, column: 3 });
  });

  it('may be UTF-16, as PowerShell writes it', async () => {
    const stdin = Buffer.from(`\ufeff${blocked()}`, 'utf16le');
    expect((await checked(project({}), ['-'], { stdin })).found).toEqual([BLOCKED]);
  });

  it('is a unit of its own beside other paths', async () => {
    const root = project({ 'web.yaml': deployment() });
    expect((await checked(root, ['-', '.'], { stdin: budget(2) })).found).not.toContain(BLOCKED);
  });

  it('applies two renders of one app as one', async () => {
    const stdin = `${sound()}---\n${sound()}`;
    const { found, workloads } = await checked(project({}), ['-'], { stdin });
    expect(found).toEqual([]);
    expect(workloads).toHaveLength(1);
  });

  it('is a problem when it is empty, even if other paths pass', async () => {
    expect(await checked(project({ 'web.yaml': sound() }), ['-', '.'])).toMatchObject({
      code: 2,
      problems: ['<stdin>: Nothing came through this pipe. Did the command before it fail?'],
    });
  });
});

describe('# Source: comments', () => {
  it('lead to the lines of a chart that is nearby', async () => {
    const root = project(chartAt('deploy/chart'));
    const { findings } = await checked(root, ['-'], { stdin: render });
    expect(linesOf(root, findings[0])).toEqual([
      'deploy/chart/templates/budget.yaml: minAvailable: {{ .Values.min }}',
      'deploy/chart/templates/web.yaml: replicas: 2',
    ]);
  });

  it.each([
    ['no chart', {}],
    ['two charts of that name', { ...chartAt('a'), ...chartAt('b') }],
  ])('give the file and no line with %s', async (_name, files) => {
    const { findings } = await checked(project(files), ['-'], { stdin: render });
    expect(findings[0].location).toEqual({ file: 'shop/templates/budget.yaml' });
  });

  it('cannot lead out of the chart', async () => {
    const root = project({ ...chartAt('chart'), 'private.yaml': budget(2) });
    const stdin = render.replace('templates/budget.yaml', '../private.yaml');
    const { findings } = await checked(root, ['-'], { stdin });
    expect(findings[0].location).toEqual({ file: 'shop/../private.yaml' });
  });

  it('are used in a pipe with a name, as from <(helm template …)', async () => {
    const root = project({ render });
    execFileSync('mkfifo', ['pipe'], { cwd: root });
    const writer = spawn('cp', ['render', 'pipe'], { cwd: root });
    onTestFinished(() => void writer.kill());
    const { findings } = await checked(root, ['pipe']);
    expect(findings[0].location).toEqual({ file: 'shop/templates/budget.yaml' });
  });

  it('are only comments in a saved render, which is the file that gets applied', async () => {
    const root = project({ 'all.yaml': render });
    const { findings } = await checked(root);
    expect(linesOf(root, findings[0])[0]).toBe('all.yaml: minAvailable: 2');
  });
});

it.skipIf(process.platform === 'win32')("reads the shell's own <(…)", () => {
  const cwd = project({ all: blocked() });
  const args = ['-c', '"$0" "$1" check <(cat all)', process.execPath, resolve('dist/cli/bin.js')];
  expect(spawnSync('bash', args, { cwd, encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: '',
  });
});

it('checks the other paths when standard input cannot be read', async () => {
  const { findings, problems } = await check({
    cwd: project({ 'a.yaml': blocked() }),
    paths: ['-', 'a.yaml'],
    stdin: () => Promise.reject(new InputError('Too large.')),
    advice: false,
  });
  expect({ findings, problems }).toMatchObject({
    findings: [{}],
    problems: [{ message: 'Too large.' }],
  });
});

describe.skipIf(process.platform === 'win32')('as a process', () => {
  const command = `"${process.execPath}" "${resolve('dist/cli/bin.js')}" check`;

  it('adds to the log that /dev/stdout leads to', () => {
    const cwd = project({ 'a.yaml': blocked(), log: 'earlier\n' });
    spawnSync('sh', ['-c', `${command} -o json=/dev/stdout >> log`], { cwd });
    expect(readFileSync(join(cwd, 'log'), 'utf8')).toMatch(/^earlier\nerror .*"version": 1/s);
  });

  it('leaves no piped values behind when it is stopped', () => {
    const cwd = project({
      ...chartAt('chart'),
      'bin/helm': '#!/bin/sh\nkill $PPID; exec sleep 1',
      'tmp/.keep': '',
    });
    chmodSync(join(cwd, 'bin/helm'), 0o755);
    const env = { PATH: `${cwd}/bin:${process.env.PATH}`, TMPDIR: join(cwd, 'tmp') };
    const { signal } = spawnSync('sh', ['-c', `exec ${command} chart -f -`], {
      cwd,
      env,
      input: 'password: x',
    });
    expect(signal).toBe('SIGTERM');
    expect(readdirSync(env.TMPDIR, { recursive: true }).join()).not.toContain('values');
  });
});

it('refuses piped values that are empty', async () => {
  const { code, stderr } = await seatrial(project(chartAt('chart')), ['check', '-f', '-']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('No values came')]);
});
