import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, watch } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { contentsOf } from './support/fixing.ts';
import { manifests } from './support/manifests.ts';
import { chart, project } from './support/project.ts';

const OLD_JOB = manifests('{ apiVersion: batch/v1beta1, kind: CronJob }');

function start(cwd: string, args: string[], programs = project({})) {
  const temporary = project({});
  const child = spawn(process.execPath, [resolve('dist/cli/bin.js'), ...args], {
    cwd,
    env: { ...process.env, TMPDIR: temporary, PATH: `${programs}${delimiter}${process.env.PATH}` },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, temporary, ended: once(child, 'exit') };
}

describe.skipIf(process.platform === 'win32')('a signal', () => {
  it.each([
    ['SIGINT', 'copies are written', /\.partial$/],
    ['SIGTERM', 'copies are written', /\.partial$/],
    ['SIGINT', 'files are moved in', /^\d+\.yaml$/],
  ] as const)('%s while %s changes all files or none', async (signal, _when, trigger) => {
    const names = Array.from({ length: 60 }, (_, index) => `${index}.yaml`);
    const root = project(Object.fromEntries(names.map((name) => [name, OLD_JOB])));
    const watcher = watch(root, (_event, name) => {
      if (!trigger.test(name ?? '')) return;
      watcher.close();
      child.kill(signal);
    });
    const { child, ended } = start(root, ['fix']);
    await ended;
    watcher.close();
    const after = contentsOf(root);
    expect(Object.keys(after).toSorted()).toEqual(names.toSorted());
    expect(new Set(Object.values(after)).size).toBe(1);
  });

  it.each([
    ['fix', 'SIGINT'],
    ['check', 'SIGTERM'],
  ] as const)('ends %s by %s, and leaves no copy of a chart or of values', async (name, signal) => {
    const programs = project({
      helm: '#!/bin/sh\n[ "$1" = version ] && echo v3.17.0 && exit\n: > "$0.started"\nexec sleep 20\n',
    });
    chmodSync(join(programs, 'helm'), 0o755);
    const root = project({ ...chart('web'), 'web/templates/job.yaml': OLD_JOB });
    const { child, temporary, ended } = start(root, [name, '-f', '-'], programs);
    child.stdin.end('password: hunter2');
    await vi.waitUntil(() => existsSync(join(programs, 'helm.started')), { timeout: 25_000 });
    expect(readdirSync(temporary)).not.toEqual([]);
    child.kill(signal);
    expect(await ended).toEqual([null, signal]);
    expect(readdirSync(temporary)).toEqual([]);
  });
});
