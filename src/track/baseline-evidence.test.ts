import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { fakeKubectl } from '../../test/support/fake-kubectl.ts';
import { manifests } from '../../test/support/manifests.ts';
import {
  blocked,
  budget,
  checked,
  deployment,
  project,
  seatrial,
  sound,
  write,
} from '../../test/support/project.ts';
import { mergeResults } from '../check/merge.ts';
import type { BaselineEntry, RunFlags } from '../check/result.ts';
import { withBaseline } from './baseline.ts';

const SET = { set: ['image.tag'] };
const FILE = 'web/templates/web.yaml';
const UPDATE = ['--baseline', 'b.json', '--update-baseline'];

const entriesIn = (root: string): BaselineEntry[] =>
  JSON.parse(readFileSync(join(root, 'b.json'), 'utf8')).baseline;

/** Leaves only the fields that the first release wrote. */
function makeOlder(root: string) {
  const baseline = entriesIn(root).map(({ file, rule, severity, object, message }) => ({
    file,
    rule,
    severity,
    object,
    message,
  }));
  write(root, { 'b.json': JSON.stringify({ version: 1, baseline }) });
}

/** Records a chart's fault, and returns functions that make further runs with or without it. */
async function recorded(made: RunFlags, madeDigest?: string) {
  // The files become a chart only after they are checked, so that the test needs no helm.
  const root = project({ [FILE]: blocked('web') });
  const { result } = await checked(root, []);
  write(root, { 'web/Chart.yaml': 'name: web' });
  const errors = result.findings.filter(({ severity }) => severity === 'error');
  const run = async (findings: typeof errors, flags: RunFlags, digest?: string, chart = 'web') => {
    const runs = result.runs?.map((each) => ({
      ...each,
      flags,
      charts: [{ path: chart, digest }],
    }));
    const options = { file: 'b.json', update: true, cwd: root };
    return (await withBaseline({ ...result, runs, findings }, options)).baseline;
  };
  await run(errors, made, madeDigest);
  return {
    root,
    find: (flags: RunFlags) => run(errors, flags),
    miss: (flags: RunFlags) => run([], flags),
    isFixedWith: async (flags: RunFlags, digest?: string, chart?: string) =>
      (await run([], flags, digest, chart))?.fixed.length === 1,
  };
}

const WAYS: RunFlags[] = [
  {},
  SET,
  { set: ['replicas'] },
  { values: ['a.yaml'] },
  { values: ['a.yaml', 'b.yaml'] },
  { values: ['b.yaml', 'a.yaml'] },
  { values: ['../a.yaml'] },
  { values: ['<folder>/a.yaml'] },
  { hasPipedValues: true },
  { namespace: 'a' },
  { namespace: 'b' },
  { releaseName: 'a' },
  { releaseName: 'a', ...SET },
  { config: false },
  { config: 'other.yaml' },
  { kubeVersion: '1.20' },
];

it.each(WAYS)('leaves an entry made with %j to such a run alone', async (made) => {
  const { isFixedWith } = await recorded(made);
  for (const other of WAYS.filter((each) => each !== made))
    expect(await isFixedWith(other), JSON.stringify(other)).toBe(false);
  expect(await isFixedWith(made)).toBe(true);
});

it('takes no other value of --set for a fix while the chart is the same', async () => {
  const { isFixedWith } = await recorded(SET, 'same');
  expect([await isFixedWith(SET, 'same'), await isFixedWith(SET, 'edited')]).toEqual([false, true]);
});

describe('an entry that was made with other flags', () => {
  it.each([FILE, 'web'])('goes with %s', async (path) => {
    const { root, isFixedWith } = await recorded(SET);
    rmSync(join(root, path), { recursive: true });
    expect(await isFixedWith({}, undefined, 'other')).toBe(true);
  });

  it.each([
    [FILE, 'web/templates/all.yaml', 'web'],
    ['web', 'charts/web', 'charts/web'],
  ])('stays when %s only moves', async (from, to, chart) => {
    const { root, isFixedWith } = await recorded(SET);
    write(root, { 'charts/.keep': '' });
    renameSync(join(root, from), join(root, to));
    expect(await isFixedWith({}, undefined, chart)).toBe(false);
  });
});

describe('an entry of the first release', () => {
  it('stays in a chart under any flags, and is reported', async () => {
    const { root, miss } = await recorded({});
    makeOlder(root);
    for (const flags of WAYS)
      expect(await miss(flags)).toMatchObject({ fixed: [], unconfirmed: [{ file: FILE }] });
    expect(entriesIn(root)).toHaveLength(1);
  });

  it.each([{}, SET, { values: ['a.yaml'] }])('can be fixed once %j has found it', async (flags) => {
    const { root, find, isFixedWith } = await recorded({});
    makeOlder(root);
    await find(flags);
    expect([await isFixedWith(flags), entriesIn(root)]).toEqual([true, []]);
  });

  it('still applies without the values of the run that took it over', async () => {
    const { root, find } = await recorded({});
    makeOlder(root);
    await find({ values: ['a.yaml'] });
    await find({ values: ['a.yaml'] });
    rmSync(join(root, 'web/Chart.yaml'));
    expect((await checked(root, ['--baseline', 'b.json'])).found).toEqual([]);
  });

  it.each([
    [['-n', 'shop'], []],
    [[], ['-n', 'shop']],
  ])('in a plain file that was read with %j outlasts %j', async (made, other) => {
    const root = project({ 'a.yaml': blocked() });
    await checked(root, [...made, ...UPDATE]);
    makeOlder(root);
    const { stdout } = await seatrial(root, ['check', ...other, ...UPDATE]);
    expect(stdout).toContain('Not found, and kept in the baseline');
    write(root, { 'a.yaml': sound() });
    expect((await checked(root, [...made, ...UPDATE])).result.baseline?.fixed).toHaveLength(1);
  });

  it('in a plain file that names its namespace can be fixed', async () => {
    const inShop = (text: string) => text.replaceAll(/^metadata:\n/gm, '$&  namespace: shop\n');
    const root = project({ 'a.yaml': inShop(blocked()) });
    await checked(root, UPDATE);
    makeOlder(root);
    write(root, { 'a.yaml': inShop(sound()) });
    expect((await checked(root, UPDATE)).result.baseline?.fixed).toMatchObject([
      { object: { namespace: 'shop' } },
    ]);
  });
});

it.each([false, true])(
  'keeps a removed API in a run for an older version (older entry: %s)',
  async (isOlder) => {
    const root = project({
      'a.yaml': sound(),
      'b.yaml': '{ apiVersion: extensions/v1beta1, kind: Ingress, metadata: { name: old } }',
    });
    await checked(root, UPDATE);
    if (isOlder) makeOlder(root);
    write(root, { 'seatrial.yaml': "kubeVersion: '1.13'" });
    await checked(root, UPDATE);
    expect(entriesIn(root).map(({ rule }) => rule)).toContain('removed-api');
  },
);

it('keeps the entries of a file that git ignores, until it is checked by name', async () => {
  const root = project({
    'a.yaml': sound(),
    'out/b.yaml': '{ apiVersion: extensions/v1beta1, kind: Ingress, metadata: { name: old } }',
  });
  const rulesAfter = async (...paths: string[]) => {
    await checked(root, [...paths, ...UPDATE]);
    return entriesIn(root).map(({ rule }) => rule);
  };
  await rulesAfter();
  write(root, { '.gitignore': 'out' });
  expect(await rulesAfter()).toEqual(['removed-api']);
  write(root, { 'out/b.yaml': sound('other') });
  expect(await rulesAfter('.', 'out')).toEqual([]);
});

it("tells clusters apart by kubectl's current context", async () => {
  const root = project({});
  const run = (context: string, least: number, ...args: string[]) => {
    const listOf = (text: string) => {
      const item = parse(text);
      return { items: [{ ...item, metadata: { ...item.metadata, namespace: 'default' } }] };
    };
    fakeKubectl(
      { '/deployments': listOf(deployment()), '/poddisruptionbudgets': listOf(budget(least)) },
      `https://cluster.invalid ${context}`,
    );
    return checked(root, ['--cluster', ...args]);
  };
  const fixedBy = async (context: string, ...args: string[]) =>
    (await run(context, 1, ...args, '--baseline', 'b.json')).result.baseline?.fixed.length;
  await run('prod', 2, ...UPDATE);
  // One cluster has another context on each machine, and its entries still excuse it there.
  expect((await run('ci', 2, '--baseline', 'b.json')).found).toEqual([]);
  expect([
    await fixedBy('staging'),
    await fixedBy('prod'),
    await fixedBy('prod', '--context=prod'),
  ]).toEqual([0, 1, 1]);
});

it('lets an entry go that rests on an ignored file of --nodes', async () => {
  const selecting = (disk: string) =>
    manifests(
      `{ kind: Deployment, spec: { template: { spec: { nodeSelector: { disk: ${disk} } } } } }`,
    );
  const root = project({
    '.gitignore': 'nodes.yaml',
    'nodes.yaml':
      '{ apiVersion: v1, kind: Node, metadata: { name: only, labels: { disk: ssd } }, status: { allocatable: { cpu: 4, memory: 8Gi, pods: 110 } } }',
    'a.yaml': selecting('hdd'),
  });
  const args = ['--nodes', 'nodes.yaml', ...UPDATE];
  await checked(root, args);
  const baseline = entriesIn(root).map((entry) => ({ ...entry, related: ['nodes.yaml'] }));
  write(root, { 'a.yaml': selecting('ssd'), 'b.json': JSON.stringify({ version: 1, baseline }) });
  expect((await checked(root, args)).result.baseline?.fixed).toHaveLength(1);
});

it('still lists the unconfirmed entries of results that are merged', async () => {
  const root = project({ 'a.yaml': blocked() });
  await checked(root, ['--kube-version=1.32', ...UPDATE]);
  write(root, { 'a.yaml': sound() });
  const { result } = await checked(root, ['--baseline', 'b.json']);
  const { baseline } = mergeResults(['a', 'b'].map((repository) => ({ ...result, repository })));
  expect(baseline?.unconfirmed?.map(({ file }) => file)).toEqual(['a/a.yaml', 'b/a.yaml']);
});
