import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  blocked,
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  project,
  seatrial,
  write,
} from '../support/project.ts';

const BASELINE = ['--baseline', 'baseline.json'];
const UPDATE = [...BASELINE, '--update-baseline'];

it.each([false, true])(
  'excuses only the overlay that had the fault (renamed: %s)',
  async (isRenamed) => {
    const overlay = (name: string, count: number) => ({
      [`${name}/kustomization.yaml`]: `resources: [../base]\nreplicas: [{ name: web, count: ${count} }]\n${isRenamed ? `namePrefix: ${name}-` : ''}`,
    });
    const root = project({
      'base/kustomization.yaml': 'resources: [web.yaml]',
      'base/web.yaml': `${deployment()}---\n${budget(1)}`,
      ...overlay('staging', 1),
      ...overlay('prod', 3),
    });
    const foundIn = async (...paths: string[]) =>
      (await checked(root, [...paths, ...BASELINE])).found;
    await checked(root, UPDATE);
    write(root, overlay('prod', 1));
    expect([await foundIn('prod'), await foundIn(), await foundIn('staging')]).toEqual([
      [BLOCKED],
      [BLOCKED],
      [],
    ]);
    await checked(root, UPDATE);
    await checked(root, ['prod', ...UPDATE]);
    expect([await foundIn('prod'), await foundIn(), await foundIn('staging')]).toEqual([
      [],
      [],
      [],
    ]);
  },
);

it('excuses only the values that had the fault', async () => {
  const releases = (...files: string[]) =>
    `charts: [${files.map((file) => `{ path: web, values: [${file}] }`).join()}]`;
  const root = project({
    ...chart('web'),
    'web/templates/web.yaml': `${deployment()}---\n${budget(7).replace('7', '{{ .Values.least }}')}`,
    'staging.yaml': 'least: 2',
    'prod.yaml': 'least: 2',
  });
  const run = (...args: string[]) => checked(root, ['web', ...args]);
  await run('-f', 'staging.yaml', ...UPDATE);
  expect((await run('-f', 'staging.yaml', ...BASELINE)).found).toEqual([]);
  expect((await run('-f', 'prod.yaml', ...BASELINE)).found).toContain(BLOCKED);

  write(root, { 'prod.yaml': 'least: 1', 'seatrial.yaml': releases('staging.yaml', 'prod.yaml') });
  await run(...UPDATE);
  write(root, { 'prod.yaml': 'least: 2', 'staging.yaml': 'least: 1' });
  expect((await run(...BASELINE)).found).toContain(BLOCKED);
});

const TUNABLE = {
  ...chart('charts/web'),
  'charts/web/templates/web.yaml': `${deployment()}---\n${budget(7).replace('7', '{{ .Values.least }}')}`,
  'charts/web/values.yaml': 'least: 2',
  'sound.yaml': 'least: 1',
  'same.yaml': 'least: 2',
};
const fixedBy = async (root: string, ...args: string[]) =>
  (await checked(root, [...args, ...UPDATE])).result.baseline?.fixed.map(
    ({ severity, rule }) => `${severity} ${rule}`,
  );

it.each(['sound.yaml', 'same.yaml'])(
  'keeps the entries of the defaults with -f %s',
  async (file) => {
    const root = project(TUNABLE);
    await checked(root, ['charts', ...UPDATE]);
    expect((await checked(root, ['charts', '-f', file, ...BASELINE])).found).toEqual([]);
    expect(await fixedBy(root, 'charts', '-f', file)).toEqual([]);
    expect(await fixedBy(root, 'charts', '-f', file)).toEqual([]);
    expect((await checked(root, ['charts', ...BASELINE])).found).toEqual([]);
  },
);

it('keeps the entries of a values file beside a chart until it is deleted', async () => {
  const root = project({
    ...TUNABLE,
    'charts/web/values.yaml': 'least: 1',
    'charts/web/values-prod.yaml': 'least: 2',
  });
  await checked(root, ['charts', ...UPDATE]);
  expect(await fixedBy(root, 'charts', '--set', 'other=1')).toEqual([]);
  expect((await checked(root, ['charts', ...BASELINE])).found).toEqual([]);
  rmSync(join(root, 'charts/web/values-prod.yaml'));
  expect(await fixedBy(root, 'charts/web')).toContain(BLOCKED);
});

it('keeps the entries of the releases in the settings until they are taken out', async () => {
  const release = (file: string) => `{ path: charts/web, values: [${file}] }`;
  const root = project({
    ...TUNABLE,
    'charts/web/values.yaml': 'least: 1',
    'seatrial.yaml': `charts: [${release('sound.yaml')}, ${release('same.yaml')}]`,
  });
  await checked(root, ['charts', ...UPDATE]);
  expect(await fixedBy(root, 'charts', '--no-config')).toEqual([]);
  write(root, { 'seatrial.yaml': `charts: [${release('sound.yaml')}]` });
  expect(await fixedBy(root, 'charts')).toContain(BLOCKED);
});

it('does not call the defaults fixed when a release is rendered in their place', async () => {
  const root = project({
    ...TUNABLE,
    'charts/web/templates/web.yaml': TUNABLE['charts/web/templates/web.yaml'].replaceAll(
      'name: web',
      'name: {{ .Chart.Name | lower }}x',
    ),
  });
  await checked(root, ['charts', ...UPDATE]);
  write(root, { 'charts/web/values-prod.yaml': 'least: 2' });
  expect(await fixedBy(root, 'charts')).toEqual([]);
});

it("keeps the entries of a chart that a clone's own settings exclude", async () => {
  const root = project({
    'one/.git/HEAD': '',
    'one/own.yaml': deployment('own'),
    ...chart('one/web'),
    'one/web/templates/web.yaml': blocked('NAME').replaceAll('NAME', '{{ .Release.Name }}'),
    'two/.git/HEAD': '',
    'two/own.yaml': deployment('own'),
  });
  await checked(root, UPDATE);
  write(root, { 'one/seatrial.yaml': 'exclude: [web]' });
  expect(await fixedBy(root)).toEqual([]);
});

it('keeps the entries of a release that is rendered without some of its values', async () => {
  const root = project({
    ...TUNABLE,
    '.git/HEAD': '',
    'charts/web/values.yaml': 'least: 1',
    'clusters/prod/release.yaml': `
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: { name: flux-system, namespace: default }
spec: { url: https://git.example/shop }
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: web, namespace: default }
spec:
  chart: { spec: { chart: charts/web, sourceRef: { kind: GitRepository, name: flux-system } } }
  valuesFrom: [{ kind: ConfigMap, name: web }]
`,
    'clusters/prod/values.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: web, namespace: default }\ndata: { values.yaml: "least: 2" }',
  });
  const { result } = await checked(root, ['clusters', ...UPDATE]);
  expect(result.baseline?.known.map(({ units }) => units)).toEqual([['charts/web (web in prod)']]);
  expect(await fixedBy(root, 'clusters/prod/release.yaml')).toEqual([]);
  expect(await fixedBy(root, 'charts')).toEqual([]);
  expect((await checked(root, ['clusters', ...BASELINE])).found).toEqual([]);
});

it('keeps the entries of an Application that other values switch off', async () => {
  const root = project({
    '.git/HEAD': '',
    '.git/config': '[remote "origin"]\n\turl = https://git.example/shop\n',
    ...chart('apps'),
    'apps/values.yaml': 'enabled: true',
    'apps/templates/web.yaml': `{{- if .Values.enabled }}
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: web }
spec: { source: { repoURL: "https://git.example/shop", path: web }, destination: { name: prod } }
{{- end }}`,
    'apps/templates/own.yaml': deployment('own'),
    'web/web.yaml': blocked(),
    'off.yaml': 'enabled: false',
  });
  await checked(root, ['apps', ...UPDATE]);
  expect(await fixedBy(root, 'apps', '-f', 'off.yaml')).toEqual([]);
  write(root, { 'apps/values.yaml': 'enabled: false' });
  expect(await fixedBy(root, 'apps')).toEqual([BLOCKED]);
});

it.each([
  [[], ['--set', 'least=1']],
  [
    ['--set', 'least=2,token=hunter2'],
    ['--set', 'token=hunter2', '--set', 'least=1'],
  ],
  [
    ['--set', 'least=2'],
    ['--set', 'least=1'],
  ],
  [[], ['--release-name', 'sound']],
])('keeps the entries made with %j in an update with %j', async (made, other) => {
  const root = project({
    ...TUNABLE,
    'charts/web/templates/web.yaml': `${deployment()}---\n${budget(7).replace('7', '{{ eq .Release.Name "sound" | ternary 1 .Values.least }}')}`,
  });
  await checked(root, ['charts', ...made, ...UPDATE]);
  expect(await fixedBy(root, 'charts', ...other)).toEqual([]);
  expect((await checked(root, ['charts', ...made, ...BASELINE])).found).toEqual([]);
  expect(readFileSync(join(root, 'baseline.json'), 'utf8')).not.toMatch(/hunter2|least=/);
});

it.each([[['--set', 'least=1,token=hunter2']], [['-f', 'sound.yaml']]])(
  'keeps the entries of the defaults when a result of %j is reported elsewhere',
  async (flags) => {
    const [root, place] = [project(TUNABLE), project({})];
    const report = async (...args: string[]) => {
      const { stdout } = await checked(root, ['charts', ...args]);
      expect(stdout).not.toContain('hunter2');
      write(place, { 'result.json': stdout });
      await seatrial(place, ['report', 'result.json', ...UPDATE]);
      return readFileSync(join(place, 'baseline.json'), 'utf8');
    };
    const before = await report();
    expect(await report(...flags)).toBe(before);
    write(root, { 'charts/web/values.yaml': 'least: 1' });
    expect(await report()).not.toContain('budget-allows-nothing');
  },
);

it.each(['charts/web/values.yaml', 'own.yaml'])(
  'counts a fix in %s in a pipeline that sets another tag each time',
  async (file) => {
    const root = project({ ...TUNABLE, 'own.yaml': 'other: 1' });
    await checked(root, ['charts', '-f', 'own.yaml', '--set', 'tag=1', ...UPDATE]);
    write(root, { [file]: 'least: 1' });
    expect(await fixedBy(root, 'charts', '-f', 'own.yaml', '--set', 'tag=2')).toEqual([BLOCKED]);
  },
);

it('draws progress from an edit of a chart, and none from another value of --set', async () => {
  const root = project(TUNABLE);
  const trendWith = async (set: string) =>
    (await seatrial(root, ['check', 'charts', '--no-confirm-fixes', '--history=h', '--set', set]))
      .stdout;
  await trendWith('least=2');
  expect(await trendWith('least=1')).toContain('so it is not compared with them');
  await trendWith('least=2');
  write(root, { 'charts/web/templates/web.yaml': `${deployment()}---\n${budget(1)}` });
  expect(await trendWith('least=2')).toContain('1 → 0');
});
