// The real kubectl, for a user whose kuberc changes its defaults.
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { runKubectl } from '../../src/sources/cluster/run-kubectl.ts';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { blocked, BLOCKED, checked, deployment, project, usePath } from '../support/project.ts';

const defaultOf = (command: string, name: string, value: string) => ({
  command,
  options: [{ name, default: value }],
});
const kubercWith = (more = {}) =>
  JSON.stringify({
    apiVersion: 'kubectl.config.k8s.io/v1beta1',
    kind: 'Preference',
    defaults: [
      // Kubernetes suggests the first two.
      defaultOf('apply', 'server-side', 'true'),
      defaultOf('delete', 'interactive', 'true'),
      defaultOf('get', 'output', 'wide'),
      defaultOf('rollout restart', 'selector', 'a=b'),
      defaultOf('kustomize', 'output', 'elsewhere.yaml'),
    ],
    ...more,
  });

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.kubectl(['create', '-f', '-'], deployment());
});
afterAll(() => cluster?.down());

function asUser(command: string[], more = {}) {
  const home = project({ '.kube/kuberc': kubercWith(more) });
  return cluster.exec(['env', `HOME=${home}`, ...command]);
}
const seatrialAsUser = (...args: string[]) =>
  asUser([process.execPath, resolve('dist/cli/bin.js'), ...args]);

it.each([{}, { credentialPluginPolicy: 'DenyAll' }])(
  'lets a migration delete, with %j',
  async (more) => {
    const secrets = () => cluster.kubectl(['get', 'secrets', '-o', 'name']);
    await cluster.kubectl(['create', 'secret', 'generic', 'journal']);
    await asUser(['kubectl', 'delete', 'secret/journal'], more);
    expect(await secrets()).toContain('journal');
    const script = `
    const { Cluster } = await import(${JSON.stringify(resolve('dist/migrate/cluster.js'))});
    await (await Cluster.connect({ cwd: '.' })).kubectl(['delete', 'secret/journal']);`;
    await asUser([process.execPath, '--input-type=module', '-e', script], more);
    expect(await secrets()).toBe('');
  },
);

it('takes a snapshot', async () => {
  const { code, stdout } = await seatrialAsUser('snapshot', '-n', 'default');
  expect([code, stdout]).toEqual([0, expect.stringContaining('"Deployment"')]);
});

it('restarts a workload in a drill', async () => {
  const drill = `
    const server = require('node:http').createServer((_, response) => response.end('ok'));
    server.listen(0, '127.0.0.1', () => {
      const { spawn, execFileSync } = require('node:child_process');
      const url = 'http://127.0.0.1:' + server.address().port;
      const args = ['drill', 'deploy', '--cluster', '--yes', '--workload=deployment/web', '--url=' + url];
      const child = spawn(process.execPath, [process.argv[1], ...args], { stdio: 'inherit' });
      child.on('exit', () => process.exit());
      // No kubelet finishes the rollout, so the drill is stopped once it has begun.
      setInterval(() => {
        if (execFileSync('kubectl', ['get', 'deploy/web', '-o', 'json']).includes('restartedAt')) child.kill();
      }, 1000);
    });`;
  await asUser([process.execPath, '-e', drill, resolve('dist/cli/bin.js')]);
  expect(await cluster.kubectl(['get', 'deploy/web', '-o', 'json'])).toContain('restartedAt');
});

it('renders an overlay', async () => {
  const root = project({
    'bin/.keep': '',
    'app/kustomization.yaml': 'resources: [a.yaml]',
    'app/a.yaml': blocked(),
  });
  symlinkSync(
    resolve(process.env.SEATRIAL_TOOLS ?? '.tools', 'bin/kubectl'),
    join(root, 'bin/kubectl'),
  );
  usePath(join(root, 'bin'));
  vi.stubEnv('HOME', project({ '.kube/kuberc': kubercWith() }));
  expect((await checked(root, ['app'])).found).toEqual([BLOCKED]);
  expect(existsSync(join(root, 'elsewhere.yaml'))).toBe(false);
});

it('keeps the policy for credential plugins', async () => {
  const policy = {
    credentialPluginPolicy: 'Allowlist',
    credentialPluginAllowlist: [{ name: 'a' }],
  };
  const root = project({ kuberc: kubercWith(policy), kubectl: '#!/bin/sh\n/bin/cat "$KUBERC"' });
  chmodSync(join(root, 'kubectl'), 0o755);
  usePath(root);
  vi.stubEnv('KUBERC', join(root, 'kuberc'));
  const kept = { apiVersion: 'kubectl.config.k8s.io/v1beta1', kind: 'Preference', ...policy };
  expect(await runKubectl([], { cwd: root })).toEqual({
    type: 'done',
    output: `---\n${JSON.stringify(kept)}\n`,
  });
});
