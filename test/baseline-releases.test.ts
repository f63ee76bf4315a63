// A release that a run did not render may only have been out of its sight.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { blocked, BLOCKED, checked, project, seatrial, write } from './support/project.ts';

const BASELINE = ['--baseline', 'baseline.json'];
const UPDATE = [...BASELINE, '--update-baseline'];
const REPOSITORY = 'https://git.example/shop';

const application = (name: string, path: string) =>
  JSON.stringify({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: 'argocd' },
    spec: { source: { repoURL: REPOSITORY, path }, destination: { name: 'prod' } },
  });
const FILES = {
  '.git/HEAD': '',
  '.git/config': `[remote "origin"]\n\turl = ${REPOSITORY}\n`,
  'root.yaml': application('root', 'apps'),
  'apps/a.yaml': application('a', 'services/a'),
  'apps/b.yaml': application('b', 'services/b'),
  'services/a/a.yaml': blocked('a'),
  'services/b/b.yaml': blocked('b'),
};

const entriesIn = (root: string) =>
  readFileSync(join(root, 'baseline.json'), 'utf8')
    .split('\n')
    .filter((line) => line.includes(' in prod)') && line.includes('"rule"'))
    .map((line) => line.replace(/,$/, ''));
const fixedBy = async (root: string, args: string[]) =>
  (await checked(root, [...args, ...UPDATE])).result.baseline?.fixed
    .filter(({ rule }) => rule === 'budget-allows-nothing')
    .map(({ object }) => object.name);

async function recorded(files: Record<string, string> = FILES) {
  const root = project(files);
  await checked(root, UPDATE);
  expect(entriesIn(root)).not.toEqual([]);
  return root;
}

describe("a release's entries", () => {
  it.each<[string, Record<string, string>, string[]]>([
    ['only what it deploys is checked', {}, ['services']],
    ['another Application is checked', {}, ['apps/a.yaml', 'services']],
    ['its Application is excluded', { 'seatrial.yaml': 'exclude: [apps/b.yaml, root.yaml]' }, []],
    [
      'its repository is no longer known',
      { '.git/config': '[remote "origin"]\n\turl = https://git.example/other\n' },
      [],
    ],
  ])('stay when %s', async (_name, files, args) => {
    const root = await recorded();
    const before = entriesIn(root);
    write(root, files);
    expect(await fixedBy(root, args)).toEqual([]);
    expect(entriesIn(root)).toEqual(expect.arrayContaining(before));
  });

  it('stay when its source is no longer mapped', async () => {
    const root = join(
      project({
        'gitops/.git/HEAD': '',
        'gitops/b.yaml': application('b', 'elsewhere/b'),
        'gitops/own.yaml': blocked('own'),
        'shop/elsewhere/b/b.yaml': blocked('b'),
      }),
      'gitops',
    );
    await checked(root, ['--source', `${REPOSITORY}=../shop`, ...UPDATE]);
    const before = entriesIn(root);
    expect(before).not.toEqual([]);
    expect(await fixedBy(root, [])).toEqual([]);
    expect(entriesIn(root)).toEqual(before);
  });

  it('stay when the saved result of a narrower run is reported', async () => {
    const root = await recorded();
    const before = entriesIn(root);
    await seatrial(root, ['check', 'services', '-o', 'result.json']);
    await seatrial(root, ['report', 'result.json', ...UPDATE]);
    expect(entriesIn(root)).toEqual(expect.arrayContaining(before));
  });

  it.each([[[]], [['root.yaml']]])('go with its Application, checking %j', async (args) => {
    const root = await recorded();
    rmSync(join(root, 'apps/b.yaml'));
    expect(await fixedBy(root, args)).toEqual(['b']);
    expect(entriesIn(root).join()).not.toContain('(b in prod)');
  });

  it('excuse the same fault when its folder is checked alone', async () => {
    const root = await recorded();
    expect((await checked(root, ['services/b', ...BASELINE])).found).toEqual([]);
    expect((await checked(root, ['services', ...BASELINE])).found).toEqual([]);
  });
});

it('does not lend an entry to a copy in the one environment that is checked', async () => {
  const root = project({ 'envs/staging/web.yaml': blocked('web') });
  await checked(root, UPDATE);
  write(root, { 'envs/prod/web.yaml': blocked('web').replace('replicas: 2', 'replicas: 1') });
  expect((await checked(root, ['--environment=prod', ...BASELINE])).found).toContain(BLOCKED);
});

describe('a saved result', () => {
  it('of one environment says nothing of the others', async () => {
    const root = await recorded({
      ...FILES,
      'apps/a.yaml': application('a', 'services/a').replace('"prod"', '"staging"'),
    });
    const before = entriesIn(root);
    await seatrial(root, ['check', '-o', 'all.json']);
    await seatrial(root, ['report', 'all.json', '--history=h']);
    await seatrial(root, ['check', '--environment=staging', '-o', 'result.json']);
    await seatrial(root, ['report', 'result.json', ...UPDATE]);
    expect(entriesIn(root)).toEqual(before);
    const { stdout } = await seatrial(root, ['report', 'result.json', '--history=h']);
    expect(stdout).toContain('so it is not compared with them');
  });

  it.each([[UPDATE], [['--history=h']]])(
    'of only what is new does not go with %j',
    async (args) => {
      const root = project({ 'old/a.yaml': blocked('a'), 'new/a.yaml': blocked('a') });
      await seatrial(root, ['check', 'new', '--against=old', '--new-only', '-o', 'result.json']);
      const { code, stderr } = await seatrial(root, ['report', 'result.json', ...args]);
      expect([code, stderr]).toEqual([2, expect.stringContaining('need the whole result')]);
    },
  );
});

describe("the settings' paths", () => {
  const files = { 'a/a.yaml': blocked('a'), 'b/b.yaml': blocked('b'), '.git/HEAD': '' };
  const isCompared = async (cwd: string, ...args: string[]) =>
    !(await seatrial(cwd, ['check', ...args])).stdout.includes('so it is not compared with them');

  it('narrow a run that names their folder', async () => {
    const root = project(files);
    await isCompared(root, '.', '--history=h');
    write(root, { 'seatrial.yaml': 'paths: [a]' });
    expect(await isCompared(root, '.', '--history=h')).toBe(false);
  });

  it('do not widen a run in one of them', async () => {
    const root = project({ ...files, 'seatrial.yaml': 'paths: [a, b]' });
    await isCompared(root, '--history=h');
    expect(await isCompared(join(root, 'a'), '--history=../h')).toBe(false);
  });
});
