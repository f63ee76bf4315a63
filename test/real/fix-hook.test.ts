import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { wrongStopSignal } from '../../src/rules/deploy/wrong-stop-signal.ts';
import { fixed } from '../support/fixing.ts';
import { project, write } from '../support/project.ts';
import { fixCase, MANIFEST, objectsInText } from '../support/rule-case.ts';
import { podWith } from '../support/servers.ts';

const BYTES = 300_000;

/** Starts nginx as PID 1, with one download under way that takes about three seconds. */
async function downloading() {
  const root = project({ file: 'x'.repeat(BYTES) });
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${root};`,
  );
  write(root, {
    conf: `daemon off; user root; pid ${root}/pid; events {}
      http { access_log off; ${scratch.join(' ')}
        server { listen unix:${root}/socket; root ${root}; limit_rate 100k; } }`,
  });
  const namespaces = ['--pid', '--fork', '--kill-child', '--mount-proc', '--net'];
  const nginx = ['/usr/sbin/nginx', '-e', 'stderr', '-c', join(root, 'conf')];
  const unshare = spawn('unshare', [...namespaces, ...nginx], { stdio: 'ignore' });
  onTestFinished(() => void unshare.kill('SIGKILL'));
  const ended = once(unshare, 'exit');
  const [response] = await vi.waitFor(
    () => once(get({ socketPath: join(root, 'socket'), path: '/file', agent: false }), 'response'),
    { timeout: 60_000 },
  );
  const pid = readFileSync(`/proc/${unshare.pid}/task/${unshare.pid}/children`, 'utf8').trim();
  const received = buffer(response).then(
    ({ length }) => length,
    () => 'cut',
  );
  // The image's nginx finds its settings by itself.
  writeFileSync(join(root, 'nginx'), `#!/bin/sh\nexec ${nginx.join(' ')} "$@"\n`, { mode: 0o755 });
  return { pid, received, ended, env: { PATH: `${root}:/usr/bin:/bin` } };
}

it('has a download cut by the signal that an old nginx image gets', async () => {
  const { pid, received } = await downloading();
  process.kill(Number(pid), 'SIGTERM');
  expect(await received).toBe('cut');
});

it('lets that download finish under the hook that the fix adds', async () => {
  const { after } = await fixCase(wrongStopSignal, {
    yaml: podWith([{ name: 'web', image: 'nginx:1.16.0' }]),
  });
  const [{ field }] = objectsInText(after[MANIFEST]);
  const container = field.get('spec', 'template', 'spec', 'containers', 0);
  const command = container.get('lifecycle', 'preStop', 'exec', 'command').texts();

  const { pid, received, ended, env } = await downloading();
  const inContainer = ['--target', pid, '--pid', '--', ...command];
  // In an image that has no nginx, the hook fails at once and signals nothing.
  expect(spawnSync('nsenter', inContainer, { env: { PATH: '/usr/bin:/bin' } }).status).toBe(127);
  const hook = spawn('nsenter', inContainer, { stdio: 'ignore', env });
  // The kubelet would send SIGTERM if the hook returned. It must instead be killed with the container.
  expect(await once(hook, 'exit')).toEqual([null, 'SIGKILL']);
  expect(await received).toBe(BYTES);
  expect(await ended).toEqual([0, null]);
});

it('does not add that hook to a template from which another environment runs another image', async () => {
  const root = project({});
  execFileSync('helm', ['create', 'web'], { cwd: root });
  write(root, {
    'web/values-dev.yaml': 'replicaCount: 2\n',
    'web/values-prod.yaml': 'image: {repository: example.com/shop}\n',
  });
  const { edits, reasons } = await fixed(root, ['--unsafe', '--rule', 'wrong-stop-signal']);
  expect(edits).toEqual([]);
  expect(reasons).toEqual([expect.stringContaining('would change too, as it shares those lines')]);
});
