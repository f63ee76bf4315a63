import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { mapPorts } from '../../src/drill/networks/ports.ts';
import { manifestWith, nodeRunning } from '../support/drill.ts';
import { project } from '../support/project.ts';

/** With an empty PATH there is no `unshare`, as on macOS. */
function drillWithoutNamespaces(port) {
  const script = `require('http').createServer((_, response) => response.end()).listen(${port}, '127.0.0.1')`;
  const cwd = project({
    'app.yaml': manifestWith({ ports: [{ containerPort: port }] }, { replicas: 2 }),
  });
  const args = [
    'drill',
    'deploy',
    '-m',
    'app.yaml',
    '--format',
    'json',
    '--',
    ...nodeRunning(script),
  ];
  const command = [`${process.cwd()}/dist/cli/bin.js`, ...args];
  return promisify(execFile)(process.execPath, command, { cwd, env: { PATH: cwd } }).catch(
    (error) => error,
  );
}

describe.skipIf(process.platform === 'win32')(
  'replicas that cannot be kept apart',
  { timeout: 120_000 },
  () => {
    it('are drilled by the stop of one', async () => {
      const { stdout } = await drillWithoutNamespaces((await mapPorts([1])).get(1));
      const { timeline, losses, notes } = JSON.parse(stdout);
      expect(timeline.map(({ name }) => name)).toEqual(['old-1']);
      expect(losses.map(({ cause }) => cause)).toContain('refused-before-removal');
      expect(losses.map(({ cause }) => cause)).not.toContain('no-endpoint');
      expect(notes.join(' ')).toContain('only the stop of one was drilled');
    });

    it('send nothing to another program on their port', async ({ onTestFinished }) => {
      let bytes = 0;
      const other = createServer((socket) => socket.on('data', ({ length }) => (bytes += length)));
      await once(other.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => other.close());
      const { code, stderr } = await drillWithoutNamespaces(other.address().port);
      expect({ code, bytes }).toEqual({ code: 2, bytes: 0 });
      expect(stderr).toContain('Stop that program first');
    });
  },
);
