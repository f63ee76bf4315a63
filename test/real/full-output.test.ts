import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { blocked, project } from '../support/project.ts';

it.each([
  ['"$@" check > /dev/full', 'the disk is full'],
  ['"$@" --help > /dev/full', 'the disk is full'],
  // The limit makes the first write a short one, as on a disk that fills up halfway.
  ['ulimit -f 1; "$@" check --format sarif > out', 'the limit on the size of files is reached'],
])('%s gets one line and exit code 2', (script, reason) => {
  const command = ['-c', script, 'sh', process.execPath, resolve('dist/cli/bin.js')];
  const cwd = project({ 'a.yaml': blocked() });
  expect(spawnSync('sh', command, { cwd, encoding: 'utf8' })).toMatchObject({
    status: 2,
    stderr: `problem  Cannot write to standard output: ${reason}.\n`,
  });
});
