import { existsSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { withTemporaryFolder } from '../src/base/temporary-folder.ts';
import { blocked, project, seatrial } from './support/project.ts';

describe.runIf(existsSync('/dev/full'))('a full disk', () => {
  it.each(['-o json=/dev/full', '--history /dev/full', '--baseline /dev/full --update-baseline'])(
    'gets one line and exit code 2 with %s',
    async (args) => {
      expect(
        await seatrial(project({ 'a.yaml': blocked() }), ['check', ...args.split(' ')]),
      ).toMatchObject({ code: 2, stderr: 'problem  Cannot write /dev/full: the disk is full.\n' });
    },
  );

  it('is blamed on the temporary folder when that fills up', async () => {
    await expect(withTemporaryFolder(async () => writeFileSync('/dev/full', 'x'))).rejects.toThrow(
      /temporary folder .*: the disk is full/,
    );
  });
});

it('names a temporary folder that cannot be made', async () => {
  const root = project({ 'a.yaml': blocked() });
  vi.stubEnv('TMPDIR', `${root}/absent`);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await seatrial(root, ['check', '-f', '-'], { stdin: 'a: 1' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Cannot write to the temporary folder'),
  });
});
