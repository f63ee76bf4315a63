// What drops out of sight is neither fixed in a baseline nor progress in a trend.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { checkPageOf } from '../src/report/html/check.ts';
import { reportOf } from './support/fleet-report.ts';
import { manifests } from './support/manifests.ts';
import { blocked, checked, project, seatrial, sound, write } from './support/project.ts';

const BASELINE = ['--baseline', 'baseline.json'];
const UPDATE = [...BASELINE, '--update-baseline'];
const ADOPTION = '--adoption=budget-allows-nothing';
const FILES = {
  'nodes.yaml': JSON.stringify({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: 'only' },
    status: { allocatable: { cpu: '4', memory: '8Gi', pods: '110' } },
  }),
  'gpu.yaml': manifests(
    '{ kind: Deployment, metadata: { name: gpu }, spec: { template: { spec: { nodeSelector: { gpu: any } } } } }',
  ),
  'a/a.yaml': blocked('a'),
  'b/b.yaml': blocked('b'),
  'cart/k8s.yaml': manifests('{ kind: Deployment, metadata: { name: cart } }'),
  'cart/Dockerfile':
    'FROM node:22-alpine\nCOPY . .\nENV NO_UPDATE_NOTIFIER=1\nCMD ["npm", "start"]\n',
  'cart/package.json': '{ "scripts": { "start": "node server.js" } }',
  'cart/server.js': "require('node:http').createServer().listen(8080);",
};

const writing = (files: Record<string, string>) => (root: string) => write(root, files);
const LOSSES: [string, (root: string) => void, string[]][] = [
  ['a folder is not checked', () => {}, ['a']],
  ['a file becomes a template', writing({ 'b/b.yaml': `{{- if .x }}\n${blocked('b')}` }), []],
  ['a folder is excluded', writing({ 'seatrial.yaml': 'exclude: [b]' }), []],
  ['the settings name fewer paths', writing({ 'seatrial.yaml': 'paths: [a]' }), []],
  ['a rule is off', writing({ 'seatrial.yaml': 'rules: { budget-allows-nothing: off }' }), []],
  ['the nodes are gone', (root) => rmSync(join(root, 'nodes.yaml')), []],
  ['a Dockerfile is gone', (root) => rmSync(join(root, 'cart/Dockerfile')), []],
];

const read = (root: string, file: string) => readFileSync(join(root, file), 'utf8');
const trendOf = async (root: string, ...args: string[]) =>
  (await seatrial(root, ['check', '--history', 'h', ...args])).stdout;

describe.each(LOSSES)('when %s', (_name, lose, args) => {
  it('no entry of the baseline is fixed or dropped', async () => {
    const root = project(FILES);
    await checked(root, UPDATE);
    const before = read(root, 'baseline.json');
    lose(root);
    expect((await checked(root, [...args, ...UPDATE])).result.baseline?.fixed).toEqual([]);
    expect(read(root, 'baseline.json')).toBe(before);
  });

  it('no progress is drawn', async () => {
    const root = project(FILES);
    await trendOf(root);
    lose(root);
    const text = await trendOf(root, '--adoption=retired-npm-flag', ...args);
    expect(text).toContain('so it is not compared with them');
    expect(text).not.toMatch(/\d → \d/);
    const history = read(root, 'h')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const page = checkPageOf(reportOf((await checked(root)).result, { history }));
    expect(page.runs.map(({ isComparable }) => isComparable)).toEqual([false, true]);
  });
});

describe.each(LOSSES)('when %s in a saved result', (_name, lose, args) => {
  it.each(['beside the files', 'elsewhere'])('a report %s fixes nothing', async (where) => {
    const root = project(FILES);
    const place = where === 'elsewhere' ? project({}) : root;
    const report = async (...more: string[]) => {
      write(place, { '.result': (await checked(root, more)).stdout });
      return (await seatrial(place, ['report', '.result', '--history=h', ...UPDATE])).stdout;
    };
    await report();
    const before = read(place, 'baseline.json');
    lose(root);
    expect(await report(...args)).toContain('so it is not compared with them');
    expect(read(place, 'baseline.json')).toBe(before);
  });
});

describe('a fleet', () => {
  const CLONES = {
    'one/.git/HEAD': '',
    'one/a/a.yaml': blocked('a'),
    'one/b/b.yaml': blocked('b'),
    'two/.git/HEAD': '',
    'two/c.yaml': blocked('c'),
  };

  it("shows no progress from a clone's own new exclude", async () => {
    const root = project(CLONES);
    await trendOf(root);
    write(root, { 'one/seatrial.yaml': 'exclude: [b]' });
    expect(await trendOf(root)).toContain('so it is not compared with them');
    write(root, { 'two/c.yaml': sound('c') });
    expect(await trendOf(root)).toMatch(/errors +·█▅ {2}2 → 1/);
  });

  it('shows progress while a clone joins with settings of its own', async () => {
    const root = project(CLONES);
    await trendOf(root);
    write(root, {
      'two/c.yaml': sound('c'),
      'three/.git/HEAD': '',
      'three/d.yaml': sound('d'),
      'three/seatrial.yaml': 'exclude: [old]',
    });
    expect(await trendOf(root)).toContain('3 → 2');
  });

  describe.each([[['one.json', 'two.json']], [['one.json']]])(
    'reported elsewhere as %j',
    (files) => {
      async function reportAfter(change: (root: string) => void, folder: string, args: string[]) {
        const [root, place] = [project(CLONES), project({})];
        const save = async (name: string, from = name, more: string[] = []) =>
          write(place, { [`${name}.json`]: (await checked(join(root, from), more)).stdout });
        await save('one');
        await save('two');
        await seatrial(place, ['report', 'one.json', 'two.json', ...UPDATE]);
        await seatrial(place, ['report', ...files, '--history=h']);
        change(root);
        await save('one', folder, args);
        const { stdout } = await seatrial(place, ['report', ...files, '--history=h', ...UPDATE]);
        return {
          hasEntry: read(place, 'baseline.json').includes('one/b/b.yaml'),
          hasTrend: /\d → \d/.test(stdout),
        };
      }

      it.each<[string, (root: string) => void, string, string[]]>([
        ['narrower paths', () => {}, 'one', ['a']],
        ['a run in a subfolder', () => {}, 'one/a', []],
        ['a new exclude', writing({ 'one/seatrial.yaml': 'exclude: [b]' }), 'one', []],
        ['another namespace', writing({ 'one/b/b.yaml': sound('b') }), 'one', ['-n', 'other']],
      ])('takes %s for no fix', async (_name, change, folder, args) => {
        expect(await reportAfter(change, folder, args)).toEqual({
          hasEntry: true,
          hasTrend: false,
        });
      });

      it.each<[string, (root: string) => void]>([
        ['an edit', writing({ 'one/b/b.yaml': sound('b') })],
        ['a deletion', (root) => rmSync(join(root, 'one/b'), { recursive: true })],
      ])('takes %s for a fix', async (_name, change) => {
        expect(await reportAfter(change, 'one', [])).toEqual({ hasEntry: false, hasTrend: true });
      });
    },
  );
});

it('a saved result that does not say how it was made fixes nothing that it does not name', async () => {
  const root = project(FILES);
  const report = async (...args: string[]) => {
    const { result } = await checked(root, args);
    write(root, { '.result': JSON.stringify({ ...result, runs: undefined }) });
    return (await seatrial(root, ['report', '.result', '--history=h', ...UPDATE])).stdout;
  };
  await report();
  const before = read(root, 'baseline.json');
  expect(await report('a', 'cart', 'gpu.yaml', 'nodes.yaml')).not.toMatch(/\d → \d/);
  expect(read(root, 'baseline.json')).toBe(before);
  write(root, { 'b/b.yaml': sound('b') });
  expect(await report()).toContain('Fixed since the baseline');
});

it('a baseline keeps the entries of the environments that --environment leaves out', async () => {
  const ingress = '{ apiVersion: extensions/v1beta1, kind: Ingress, metadata: { name: old } }';
  const root = project({
    'envs/prod/web.yaml': sound(),
    'envs/prod/ingress.yaml': ingress,
    'envs/dev/web.yaml': blocked(),
  });
  await checked(root, UPDATE);
  write(root, { 'envs/dev/web.yaml': sound() });
  const { result } = await checked(root, ['--environment', 'dev', ...UPDATE]);
  expect(result.baseline?.fixed.map(({ file }) => file)).toEqual(['envs/dev/web.yaml']);
  expect(read(root, 'baseline.json')).toContain('envs/prod/ingress.yaml');
});

describe('a trend', () => {
  it('draws no progress when --environment leaves others out', async () => {
    const root = project({ 'envs/prod/web.yaml': blocked(), 'envs/dev/web.yaml': sound() });
    await trendOf(root);
    expect(await trendOf(root, '--environment', 'dev')).toContain(
      'so it is not compared with them',
    );
  });

  it('passes over a narrower run between two whole ones', async () => {
    const root = project(FILES);
    await trendOf(root);
    await trendOf(root, 'a');
    write(root, { 'b/b.yaml': sound('b') });
    const text = await trendOf(root, ADOPTION);
    expect(text).toMatch(/errors +█·. {2}\d → \d/);
    expect(text).toMatch(/left +█·▅ {2}2 → 1/);
  });

  it('starts anew after a lasting change', async () => {
    const root = project(FILES);
    await trendOf(root);
    await trendOf(root, 'a');
    write(root, { 'a/a.yaml': sound('a') });
    expect(await trendOf(root, 'a')).toMatch(/errors +·█▁ {2}1 → 0/);
  });

  it('takes a deleted workload for progress, and so does a baseline', async () => {
    const root = project(FILES);
    await trendOf(root, ...UPDATE);
    rmSync(join(root, 'b'), { recursive: true });
    const text = await trendOf(root, ADOPTION, ...BASELINE);
    expect(text).toMatch(/left +█▅ {2}2 → 1/);
    expect(text).toContain('Fixed since the baseline');
  });
});

describe('an entry', () => {
  const web = (spec: string) => ({ 'a.yaml': manifests(`{ kind: Deployment, spec: ${spec} }`) });
  const containers = (...ports: [string, number][]) =>
    web(
      `{ replicas: 3, template: { spec: { containers: [${ports.map(([name, port]) => `{ name: ${name}, image: a, ports: [{ containerPort: ${port} }] }`).join()}] } } }`,
    );
  const twins = (staging: string, prod: string) => ({
    'staging/a.yaml': staging,
    'prod/a.yaml': prod,
  });

  it.each([
    ['another field', web('{ replicas: -1 }'), containers(['a', 99_999]), 1],
    [
      'another container',
      containers(['a', 99_999], ['b', 80]),
      containers(['a', 81], ['b', 99_999]),
      1,
    ],
    ['another environment', twins(blocked(), sound()), twins(sound(), blocked()), 1],
    ['another number', web('{ replicas: -1 }'), web('{ replicas: -2 }'), 0],
    [
      'another order',
      containers(['a', 99_999], ['b', 80]),
      containers(['b', 80], ['a', 77_777]),
      0,
    ],
  ])('meets %s', async (_name, before, after, changes) => {
    const root = project(before);
    await checked(root, UPDATE);
    write(root, after);
    const { findings, result } = await checked(root, BASELINE);
    expect([findings.length, result.baseline?.fixed.length]).toEqual([changes, changes]);
  });
});

it('draws progress across two checkouts that have different names', async () => {
  const one = project({ '.git/HEAD': '', 'a.yaml': blocked() });
  await checked(one, ['--history=h']);
  const two = project({ '.git/HEAD': '', 'a.yaml': sound(), h: readFileSync(join(one, 'h')) });
  expect((await seatrial(two, ['check', '--history=h'])).stdout).toContain('1 → 0');
});
