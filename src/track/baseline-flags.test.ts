import { expect, it } from 'vitest';
import { blocked, checked, project, write } from '../../test/support/project.ts';
import { type BaselineOptions, withBaseline } from './baseline.ts';

type Flags = Partial<BaselineOptions>;
const SET = { set: ['image.tag=1'] };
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
  return { isFixedWith: async (flags: Flags) => (await update([], flags)).fixed.length > 0 };
}

it.each<[Flags, Flags]>([
  [{}, SET],
  [SET, {}],
  [SET, { set: ['replicas=1'] }],
  [{ hasPipedValues: true }, {}],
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

it('counts a fix in a pipeline that sets another tag each time', async () => {
  const { isFixedWith } = await recorded(SET);
  expect(await isFixedWith({ set: ['image.tag=2'] })).toBe(true);
});

it.each<Flags>([SET, { namespace: 'a' }, { releaseName: 'a' }])(
  'keeps an entry of the first release in a run with %j',
  async (flags) => {
    expect(await (await recorded({}, { isOlder: true })).isFixedWith(flags)).toBe(false);
  },
);
