import { appendFileSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkResultSchema } from '../src/check/result-schema.ts';
import { adoptionOf } from '../src/index.ts';
import { manifests } from './support/manifests.ts';
import {
  blocked,
  BLOCKED,
  budget,
  checked,
  deployment,
  project,
  seatrial,
  sound,
  write,
} from './support/project.ts';

const read = (root, file) => readFileSync(join(root, file), 'utf8');
const BASELINE = ['--baseline', 'baseline.json'];

describe('a baseline', () => {
  async function adopted(files) {
    const root = project(files);
    expect((await seatrial(root, ['check', ...BASELINE, '--update-baseline'])).code).toBe(0);
    return root;
  }

  it('fails only on what is new, and keeps the verdicts true', async () => {
    const root = await adopted({ 'a.yaml': blocked('a') });
    write(root, { 'b.yaml': blocked('b') });
    const { code, findings, result } = await checked(root, BASELINE);
    expect({ code, names: findings.map(({ object }) => object.name) }).toEqual({
      code: 1,
      names: ['b'],
    });
    expect(result.baseline?.known).toHaveLength(1);
    expect(result.workloads.map(({ verdicts }) => verdicts.drain)).toEqual(['fails', 'fails']);
  });

  it('survives moved lines, reordered objects, renamed files, other numbers and another folder', async () => {
    const root = await adopted({ 'k8s/a.yaml': `${blocked('a')}---\n${blocked('b')}` });
    write(root, {
      'k8s/a.yaml': `# moved\n\n${blocked('b').replaceAll(': 2', ': 3')}---\n${blocked('a')}`,
    });
    renameSync(join(root, 'k8s/a.yaml'), join(root, 'k8s/z.yaml'));
    expect(
      (await checked(join(root, 'k8s'), ['--baseline', '../baseline.json'])).result.baseline,
    ).toMatchObject({ known: { length: 2 }, fixed: [] });
  });

  it('does not cover a copy of the fault, nor a warning that became an error', async () => {
    const scaled = (most) =>
      manifests(
        `kind: Deployment\n---\n{ kind: HorizontalPodAutoscaler, spec: { maxReplicas: ${most} } }\n---\n{ kind: PodDisruptionBudget, spec: { minAvailable: 1 } }`,
      );
    const root = await adopted({ 'dev/a.yaml': blocked('a'), 'dev/web.yaml': scaled(5) });
    write(root, { 'prod/a.yaml': blocked('a'), 'dev/web.yaml': scaled(1) });
    const { findings, result } = await checked(root, BASELINE);
    expect(findings.map(({ location }) => location.file)).toEqual(['dev/web.yaml', 'prod/a.yaml']);
    expect(result.baseline?.fixed).toEqual([]);
  });

  it('reports what is fixed, but not what was left out or could not be read', async () => {
    const root = await adopted({ 'a/a.yaml': blocked('a'), 'b/b.yaml': blocked('b') });
    write(root, { 'a/a.yaml': sound('a') });
    const { stdout } = await seatrial(root, ['check', 'a', ...BASELINE]);
    expect(stdout).toMatch(
      /Fixed since the baseline\n {2}budget-allows-nothing: PodDisruptionBudget a in a\/a.yaml\n\n/,
    );
    await seatrial(root, ['check', 'a', ...BASELINE, '--update-baseline']);
    const updated = read(root, 'baseline.json');
    expect(JSON.parse(updated).baseline).toMatchObject([{ file: 'b/b.yaml' }]);

    write(root, { 'b/b.yaml': 'apiVersion: v1\nkind: Service\nspec: [' });
    const broken = await checked(root, [...BASELINE, '--update-baseline']);
    expect(broken.problems.join()).toContain('was not updated');
    expect((await checked(root, BASELINE)).result.baseline?.fixed).toEqual([]);
    expect(read(root, 'baseline.json')).toBe(updated);
  });

  it('does not lend an entry from outside the paths to a new finding', async () => {
    const root = await adopted({ 'dev/a.yaml': blocked('a') });
    write(root, { 'prod/a.yaml': blocked('a') });
    expect((await checked(root, ['prod', ...BASELINE])).found).toEqual([BLOCKED]);
    await seatrial(root, ['check', 'prod', ...BASELINE, '--update-baseline']);
    expect(JSON.parse(read(root, 'baseline.json')).baseline).toHaveLength(2);
  });

  it("does not lend one repository's entry to another, whatever lies beside them", async () => {
    const root = await adopted({
      'one/.git/HEAD': '',
      'one/a.yaml': blocked('a'),
      'two/.git/HEAD': '',
      'two/a.yaml': sound('a'),
      'notes/todo.txt': '',
    });
    write(root, { 'one/a.yaml': sound('a'), 'two/a.yaml': blocked('a') });
    const { findings, result } = await checked(root, BASELINE);
    expect(findings).toMatchObject([{ repository: 'two' }]);
    expect(result.baseline?.fixed).toMatchObject([{ file: 'one/a.yaml' }]);
  });

  it('does not take a rule that was switched off for fixed', async () => {
    const root = await adopted({ 'a.yaml': blocked('a') });
    write(root, { 'seatrial.yaml': 'rules: { budget-allows-nothing: off }' });
    expect((await checked(root, BASELINE)).result.baseline?.fixed).toEqual([]);
  });

  it.each(['baseline.json', 'json=a.yaml'])(
    'is not replaced by -o %s, nor is an input',
    async (output) => {
      const root = await adopted({ 'a.yaml': blocked('a') });
      const before = ['a.yaml', 'baseline.json'].map((file) => read(root, file));
      expect((await seatrial(root, ['check', 'a.yaml', ...BASELINE, '-o', output])).code).toBe(2);
      expect(['a.yaml', 'baseline.json'].map((file) => read(root, file))).toEqual(before);
    },
  );

  it("keeps a fleet's entries when only one result is reported", async () => {
    const root = project({ 'one/a.yaml': blocked(), 'two/a.yaml': blocked() });
    for (const name of ['one', 'two'])
      await seatrial(join(root, name), ['check', '-o', `../${name}.json`]);
    const report = (...args) =>
      seatrial(root, ['report', ...BASELINE, '--format', 'json', ...args]);
    await report('one.json', 'two.json', '--update-baseline');
    for (const args of [
      ['one.json'],
      ['one.json', '--update-baseline'],
      ['one.json', './one.json', 'two.json'],
    ]) {
      const { code, stdout } = await report(...args);
      expect([code, JSON.parse(stdout).baseline.fixed]).toEqual([0, []]);
    }
  });

  it('counts what a saved result had set aside already', async () => {
    const root = await adopted({ 'a.yaml': blocked() });
    await seatrial(root, ['check', ...BASELINE, '-o', 'result.json']);
    await seatrial(root, [
      'report',
      'result.json',
      '--baseline',
      'new/b.json',
      '--update-baseline',
    ]);
    expect(JSON.parse(read(root, 'new/b.json')).baseline).toHaveLength(1);
  });

  it('does not take a finding for fixed when one of its files was left out', async () => {
    const root = await adopted({ 'web.yaml': deployment(), 'budget.yaml': budget(2) });
    expect((await checked(root, ['budget.yaml', ...BASELINE])).result.baseline?.fixed).toEqual([]);
  });

  it('does not take a change for fixed when nothing was compared', async () => {
    const root = project({
      'old/a.yaml': sound(),
      'new/a.yaml': sound().replaceAll('app: web', 'app: shop'),
    });
    const args = ['new', 'old', ...BASELINE];
    const first = await checked(root, [
      'new',
      '--against',
      'old',
      ...BASELINE,
      '--update-baseline',
    ]);
    expect(first.result.baseline?.known).toMatchObject([{ rule: 'immutable-change' }]);
    expect((await checked(root, args)).result.baseline?.fixed).toEqual([]);
  });

  it('judges what came through a pipe only by a pipe', async () => {
    const root = project({ 'a.yaml': sound('a') });
    await checked(root, ['-', ...BASELINE, '--update-baseline'], { stdin: blocked() });
    expect((await checked(root, BASELINE)).result.baseline?.fixed).toEqual([]);
    expect(
      (await checked(root, ['-', ...BASELINE], { stdin: sound() })).result.baseline?.fixed,
    ).toHaveLength(1);
  });

  it('opens in version 1', async () => {
    const root = project({
      'a.yaml': blocked(),
      'baseline.json': read('test/fixtures/tracking', 'baseline-v1.json'),
    });
    expect(await checked(root, BASELINE)).toMatchObject({ code: 0, found: [] });
  });

  it.each([
    ['{"name": "my-package"}', 'its version is missing or wrong'],
    ['{"version": 2}', 'takes a newer seatrial'],
    ['<<<<<<< ours\n', 'merge conflict'],
  ])('that holds %j is refused, and not overwritten', async (text, cause) => {
    const root = project({ 'a.yaml': sound(), 'baseline.json': text });
    expect(await seatrial(root, ['check', ...BASELINE, '--update-baseline'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(cause.replaceAll(' ', '\\s+')),
    });
    expect(read(root, 'baseline.json')).toBe(text);
  });

  it('must exist unless it is being written', async () => {
    expect(
      (await seatrial(project({ 'a.yaml': sound() }), ['check', ...BASELINE])).stderr,
    ).toContain('--update-baseline writes one');
  });
});

describe('an owner', () => {
  const labelled = (name, labels) =>
    manifests(
      `{ kind: Deployment, metadata: { name: ${name}, namespace: shop, labels: ${labels} } }`,
    );
  const files = {
    '.git/HEAD': '',
    '.github/CODEOWNERS':
      '# teams\n/apps/ @org/apps\n/apps/pay/* @org/pay @ann # money\n/apps/free\n[Data] @org/data\n*.db.yaml\n',
    'apps/a.yaml': labelled('a', '{ team: red, squad: one }'),
    'apps/b.yaml': labelled('b', '{}'),
    'apps/c.db.yaml': labelled('c', '{}'),
    'apps/free/d.yaml': labelled('d', '{}'),
    'apps/pay/e.yaml': labelled('e', '{}'),
    'apps/pay/sub/f.yaml': labelled('f', '{}'),
  };
  const ownersIn = async (more, args: string[] = []) =>
    (await checked(project({ ...files, ...more }), args)).result.workloads.map(
      ({ owner }) => owner,
    );

  it('is a label, else from CODEOWNERS, else the namespace', async () => {
    expect(await ownersIn({})).toEqual([
      'red',
      '@org/apps',
      '@org/data',
      'shop',
      '@org/pay',
      '@org/apps',
    ]);
  });

  it('is found by a pattern with ** that ends in /*', async () => {
    const owners = await ownersIn({ '.github/CODEOWNERS': 'apps/**/* @apps\r**/pay/* @pay' });
    expect(owners.slice(-2)).toEqual(['@pay', '@apps']);
  });

  it('can be configured', async () => {
    expect((await ownersIn({}, ['--owner-label', 'squad']))[0]).toBe('one');
    expect(
      new Set(
        await ownersIn({ 'seatrial.yaml': 'owners: { label: squad, from: [label, namespace] }' }),
      ),
    ).toEqual(new Set(['one', 'shop']));
  });
});

describe('adoption', () => {
  const service = (name, team, variable?) => ({
    [`${name}/k8s.yaml`]: manifests(
      `{ kind: Deployment, metadata: { name: ${name}, labels: { team: ${team} } } }`,
    ),
    ...(variable && {
      [`${name}/Dockerfile`]: `FROM node:22-alpine\nCOPY . .\nENV ${variable}\nCMD ["npm", "start"]\n`,
      [`${name}/package.json`]: '{ "scripts": { "start": "node server.js" } }',
      [`${name}/server.js`]: "require('node:http').createServer().listen(8080);",
    }),
  });
  const fleet = {
    ...service('cart', 'red', 'NO_UPDATE_NOTIFIER=1'),
    ...service('search', 'red', 'NPM_CONFIG_UPDATE_NOTIFIER=false'),
    ...service('ledger', 'blue'),
    'proxy.yaml': manifests(
      '{ kind: Deployment, spec: { template: { spec: { containers: [{ name: web, image: "nginx:1.27" }] } } } }',
    ),
  };

  it('counts those that a rule applies to, and what was not seen does not comply', async () => {
    const { stdout } = await seatrial(project(fleet), ['check', '--adoption', 'retired-npm-flag']);
    expect(stdout).toContain(
      [
        'retired-npm-flag: 1 of 3 comply, 1 not seen',
        '  ██████████░░░░░░░░░░  red: 1 of 2 comply',
        '    left: Deployment cart',
        '  ····················  blue: 0 of 1 comply, 1 not seen',
        '    not seen: Deployment ledger',
      ].join('\n'),
    );
  });

  it('does not count an accepted finding as complying', async () => {
    const { result } = await checked(
      project({ 'a.yaml': blocked(), 'seatrial.yaml': 'ignore: [{ object: web, reason: later }]' }),
    );
    expect(adoptionOf(result, ['budget-allows-nothing'])).toMatchObject([
      { complying: 0, failing: 1 },
    ]);
  });
});

describe('a history', () => {
  const HISTORY = ['check', '--history', 'history.jsonl'];

  it('grows by a line, outlives one that was cut short, and is drawn', async () => {
    const saved = read('test/fixtures/tracking', 'history-v1.jsonl');
    const root = project({ 'a.yaml': blocked(), 'history.jsonl': saved });
    appendFileSync(join(root, 'history.jsonl'), saved.slice(0, 40));
    await seatrial(root, HISTORY);
    rmSync(join(root, 'a.yaml'));
    write(root, { 'a.yaml': sound() });
    expect((await seatrial(root, HISTORY)).stdout).toContain('errors    █▅▁  2 → 0');
    expect(read(root, 'history.jsonl').startsWith(saved)).toBe(true);
  });

  it.each(['{\n  "name": "x"\n}\n', '{"version":2}\n', 'notes\n'])(
    'is not added to %j',
    async (text) => {
      const root = project({ 'a.yaml': sound(), 'history.jsonl': text });
      expect(await seatrial(root, HISTORY)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('history.jsonl:1'),
      });
      expect(read(root, 'history.jsonl')).toBe(text);
    },
  );
});

describe('many repositories', () => {
  const clones = {
    'a/.git/HEAD': '',
    'a/k8s.yaml': blocked(),
    'b/.git/HEAD': '',
    'b/k8s.yaml': blocked(),
    'b/seatrial.yaml': 'rules: { budget-allows-nothing: off }',
    'docs/.git/HEAD': '',
  };

  it.each([[[]], [['a', 'b', 'docs']]])(
    'are each checked with their own settings, given %j',
    async (paths) => {
      const { found, result, problems, unseen } = await checked(project(clones), paths);
      expect({ found, problems, unseen }).toEqual({
        found: [BLOCKED],
        problems: [],
        unseen: ['docs'],
      });
      expect(result.workloads.map(({ repository }) => repository)).toEqual(['a', 'b']);
      expect(adoptionOf(result, ['budget-allows-nothing'])).toMatchObject([
        { complying: 0, failing: 1, unseen: 1 },
      ]);
    },
  );

  it('give the same when their saved results are merged', async () => {
    const root = project(clones);
    for (const name of ['a', 'b', 'docs'])
      await seatrial(join(root, name), [
        'check',
        '--no-confirm-fixes',
        '-o',
        `../.results/${name}.json`,
      ]);
    const merged = await seatrial(root, [
      'report',
      '--format',
      'json',
      ...['a', 'b', 'docs'].map((name) => `.results/${name}.json`),
    ]);
    expect(merged.code).toBe(1);
    // An id is for `fix` in the folder where the check ran, which differs here.
    const withoutIds = (result) => ({
      ...result,
      findings: result.findings.map((finding) => ({ ...finding, id: undefined })),
    });
    expect(withoutIds(checkResultSchema.parse(JSON.parse(merged.stdout)))).toEqual(
      withoutIds((await checked(root)).result),
    );
  });

  it('refuse a file that is no result', async () => {
    expect(await seatrial(project({ 'a.json': '[]' }), ['report', 'a.json'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('a.json'),
    });
  });
});

describe('--output', () => {
  it('writes several formats, and still prints the report', async () => {
    const root = project({ 'a.yaml': blocked() });
    const { code, stdout } = await seatrial(root, [
      'check',
      '-o',
      'out/r.json',
      '-o',
      'text=out/r',
    ]);
    expect({ code, text: read(root, 'out/r') }).toEqual({ code: 1, text: stdout });
    expect(stdout).not.toMatch(/^advice/m);
    expect(JSON.parse(read(root, 'out/r.json')).findings.length).toBeGreaterThan(1);
  });

  it('takes --format for one file', async () => {
    const root = project({ 'a.yaml': blocked() });
    const { stdout } = await seatrial(root, ['check', '--format', 'json', '--output', 'result']);
    expect(stdout).toMatch(/^error/);
    expect(JSON.parse(read(root, 'result')).version).toBe(1);
  });

  it.each([
    ['a.yaml', 'Say which format'],
    ['json=a.yaml/r', 'Cannot write this file'],
  ])('refuses %s', async (output, complaint) => {
    const root = project({ 'a.yaml': sound() });
    expect(await seatrial(root, ['check', '-o', output])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(complaint),
    });
    expect(read(root, 'a.yaml')).toBe(sound());
  });
});

it('shows no credential that stands on the line of a finding', async () => {
  const container =
    '{ name: web, image: a, env: [{ name: DB_PASSWORD, value: hunter2 }, { value: "hunter2", name: API_KEY }], args: [--token, hunter2, "postgres://u:hunter2@db"] }';
  const root = project({
    'a.yaml': `${sound().replace(/containers:[^]*?(?=\n {2}replicas)/, `containers: [${container}]`)}---\n${manifests('kind: Service')}`,
    'b.yaml': manifests(
      '{ kind: Pod, spec: { containers: [{ name: web, env: [{ name: DB_PASSWORD, value: 987654 }] }] } }',
    ),
    'api/Dockerfile':
      'FROM node:22-slim\nEXPOSE 80\nENV NO_UPDATE_NOTIFIER=1 NPM_TOKEN=hunter2\nCMD npm start -- --password=hunter2\n',
  });
  const { stdout } = await checked(root);
  expect(stdout).toContain('DB_PASSWORD');
  expect(stdout).toContain('NPM_TOKEN');
  expect(stdout.split('\n').filter((line) => /hunter2|987654/.test(line))).toEqual([]);
});

describe('a folder of clones', () => {
  const clones = (more) =>
    project({
      'clones/one/.git/HEAD': '',
      'clones/one/a.yaml': blocked('a'),
      'clones/two/.git/HEAD': '',
      'clones/two/b.yaml': blocked('b'),
      ...more,
    });

  it("is reported though one's settings are wrong", async () => {
    const { code, found, problems } = await checked(
      clones({ 'clones/one/seatrial.yaml': 'bogus: 1' }),
      ['clones'],
    );
    expect({ code, found }).toEqual({ code: 2, found: [BLOCKED] });
    expect(problems).toEqual([expect.stringContaining('clones/one/seatrial.yaml')]);
  });

  it.each([
    ['inside a repository', { '.git/HEAD': '' }, 'clones'],
    ['two levels down', {}, '.'],
  ])('is checked clone by clone %s', async (_name, more, path) => {
    const { findings } = await checked(clones(more), [path]);
    expect(findings.map(({ repository }) => repository)).toEqual(['one', 'two']);
  });

  it('names each whose settings are wrong', async () => {
    const root = clones({ 'clones/one/seatrial.yaml': 'a: 1', 'clones/two/seatrial.yaml': 'b: 1' });
    expect(await checked(root, ['clones'])).toMatchObject({ code: 2, problems: { length: 2 } });
  });

  it('takes the settings beside them for those that have none', async () => {
    const root = clones({
      'clones/seatrial.yaml': 'exclude: [one]\nrules: { budget-allows-nothing: warning }',
    });
    expect((await checked(root, ['clones'])).findings).toMatchObject([
      { repository: 'two', severity: 'warning' },
    ]);
  });
});

describe('--output', () => {
  it.each([
    ['k8s/a.json', []],
    ['json=k8s/b.yaml', []],
    ['values.json', ['-f', 'values.json']],
    ['package.json', []],
  ])('does not replace %s', async (output, args) => {
    const files = {
      'k8s/a.json': '{ "apiVersion": "v1", "kind": "Service" }',
      'k8s/b.yaml': blocked(),
      'values.json': '{}',
      'package.json': '{}',
    };
    const root = project(files);
    expect((await seatrial(root, ['check', '-o', output, ...args])).code).toBe(2);
    expect(Object.keys(files).map((file) => read(root, file))).toEqual(Object.values(files));
  });

  it('replaces an earlier report, also one that quotes a manifest in JSON', async () => {
    const manifest = {
      apiVersion: 'extensions/v1beta1',
      kind: 'Ingress',
      metadata: { name: 'a' },
      spec: {},
    };
    const root = project({ 'a.json': JSON.stringify(manifest), 'b.yaml': sound() });
    for (const _ of [1, 2])
      expect((await seatrial(root, ['check', '-o', 'out.json'])).code).toBe(1);
    expect(read(root, 'out.json')).toContain('apiVersion');
  });

  it('prints what is sent to -', async () => {
    const { stdout } = await seatrial(project({ 'a.yaml': sound() }), ['check', '-o', 'sarif=-']);
    expect(JSON.parse(stdout).version).toBe('2.1.0');
  });
});
