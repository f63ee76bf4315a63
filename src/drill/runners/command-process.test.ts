import { expect, it } from 'vitest';
import { Log } from '../log.ts';
import { runCommand } from './command-process.ts';

it('does not quote a hook that it refuses to run', async () => {
  const log = new Log();
  const running = runCommand({
    command: [process.execPath, '--version'],
    confinement: [],
    network: { prefix: [], ports: new Map() },
    cwd: '.',
    log,
  });
  const hook = ['echo', 'kill', '--password=hunter2'];

  expect(await running.exec(hook, new AbortController().signal)).toBe(false);
  expect([...log.notes]).toEqual([expect.stringMatching(/^(?!.*hunter2).*`kill` was not run/)]);
  await running.exited;
});
