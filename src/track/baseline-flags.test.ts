import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { blocked, checked, project, write } from '../../test/support/project.ts';
import { type BaselineOptions, withBaseline } from './baseline.ts';

type Flags = Partial<BaselineOptions>;
const SET = { hasUnsavedValues: true };
const FILE = 'web/templates/web.yaml';

/** Records a chart's fault, and returns a function that updates the baseline from a run without it. */
async function recorded(made: Flags, { isOlder = false } = {}) {
  // The files become a chart only after they are checked, so that the test needs no helm.
  const root = project({ [FILE]: blocked('web') });
  const { result } = await checked(root, []);
  write(root, { 'web/Chart.yaml': 'name: web' });
  const update = async (findings: typeof result.findings, flags: Flags) =>
    (
      await withBaseline(
        { ...result, findings },
        { file: 'b.json', update: true, cwd: root, ...flags },
      )
    ).baseline;
  const errors = result.findings.filter(({ severity }) => severity === 'error');
  await update(isOlder ? errors.map((each) => ({ ...each, fault: undefined })) : errors, made);
  return { root, isFixedWith: async (flags: Flags) => (await update([], flags)).fixed.length > 0 };
}

it.each<[Flags, Flags]>([
  [{}, SET],
  [{}, { namespace: 'a' }],
  [{}, { releaseName: 'a' }],
  [{ namespace: 'a' }, {}],
  [{ namespace: 'a' }, { namespace: 'b' }],
  [{ releaseName: 'a' }, { releaseName: 'b' }],
  [{ releaseName: 'a' }, { releaseName: 'a', ...SET }],
])('leaves an entry made with %j to such a run, and not to one with %j', async (made, other) => {
  const { isFixedWith } = await recorded(made);
  expect([await isFixedWith(other), await isFixedWith(made)]).toEqual([false, true]);
});

it('keeps an entry made with values that are not stored until its file is gone', async () => {
  const { root, isFixedWith } = await recorded(SET);
  expect([await isFixedWith({}), await isFixedWith(SET)]).toEqual([false, false]);
  rmSync(join(root, FILE));
  expect(await isFixedWith(SET)).toBe(true);
});

it.each<Flags>([SET, { namespace: 'a' }, { releaseName: 'a' }])(
  'keeps an entry of the first release in a run with %j',
  async (flags) => {
    expect(await (await recorded({}, { isOlder: true })).isFixedWith(flags)).toBe(false);
  },
);
