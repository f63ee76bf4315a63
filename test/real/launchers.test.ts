import { describe, it } from 'vitest';
import { fateOf } from '../support/first-process.ts';
import { hangsOnVersion, LAUNCHER_CASES, predictedFates } from '../support/launcher-cases.ts';

describe.concurrent('SIGTERM to a real PID 1', () => {
  it.for(LAUNCHER_CASES.map((each) => [each.name, each] as const))(
    '%s',
    async ([, each], { expect }) => {
      const fate = await fateOf(each);
      expect(predictedFates(each)).toContain(fate);
      if (!hangsOnVersion(each)) expect(fate).toBe(each.fate);
    },
  );

  it('is ignored by a Node process that has no handler', async ({ expect }) => {
    const argv = ['node', 'server.js'];
    const variables = { NO_HANDLER: '1' };
    expect(await fateOf({ name: '', argv, variables, shell: 'dash', fate: 'ignored' })).toBe(
      'ignored',
    );
  });
});
