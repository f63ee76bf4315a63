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
