import { delimiter, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { drill } from '../../src/index.ts';
import { RUNS } from '../support/sample.ts';

/** The image's own NO_UPDATE_NOTIFIER is set, which npm has not read since version 6. */
async function rulesUnder(npm: string, variables = {}) {
  const bin = resolve(
    process.env.SEATRIAL_TOOLS ?? '.tools',
    'launchers',
    npm,
    'node_modules/.bin',
  );
  const { diagnoses } = await drill({
    drill: 'restart',
    cwd: 'examples/restart-zombie/broken',
    manifest: 'profiles.yaml',
    command: ['npm', 'run', 'start'],
    env: {
      PATH: `${bin}${delimiter}${process.env.PATH}`,
      NO_UPDATE_NOTIFIER: 'true',
      ...variables,
    },
  });
  return diagnoses.map(({ rule }) => rule);
}

// A start that succeeds goes on to the freeze, which this manifest's TCP probes miss.
describe.each(RUNS)("drill restart and npm's update check, run %i", () => {
  it('reproduces the crash of npm 8.19', async () => {
    expect(await rulesUnder('npm@8.19.4')).toEqual(['npm-update-notifier']);
  });

  it('starts npm 8.19 once the check is off', async () => {
    expect(await rulesUnder('npm@8.19.4', { NPM_CONFIG_UPDATE_NOTIFIER: 'false' })).toEqual([
      'zombie-blind-probes',
    ]);
  });

  it('starts npm 10.9, which survives the check', async () => {
    expect(await rulesUnder('npm@10.9.2')).toEqual(['zombie-blind-probes']);
  });
});
