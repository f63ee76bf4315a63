import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { manifests } from '../support/manifests.ts';
import {
  blocked,
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  linesOf,
  project,
  seatrial,
  sound,
  usePath,
  write,
} from '../support/project.ts';

const TOOLS = process.env.SEATRIAL_TOOLS ?? '.tools';

/** Blocks drains until `replicas` is raised. */
const shop = (folder = 'shop', more = '') => ({
  ...chart(folder, more),
  [`${folder}/values.yaml`]: 'replicas: 2\nmin: 2',
  [`${folder}/templates/web.yaml`]: deployment().replace(
    'replicas: 2',
    'replicas: {{ .Values.replicas }}',
  ),
  [`${folder}/templates/budget.yaml`]: [
    '{{- /* Lines that print nothing,',
    'so that rendered lines are not these. */}}',
    '{{- if .Values.min }}',
    budget(2).replace('minAvailable: 2', 'minAvailable: {{ .Values.min }}'),
    '{{- end }}',
  ].join('\n'),
  [`${folder}/templates/NOTES.txt`]: 'kind: {{ .Release.Name }}',
});
const needs = (name: string, more = '') =>
  `dependencies: [{ name: ${name}, version: 1.x, repository: "@absent", ${more} }]`;

describe.each([
  ['4', 'bin'],
  ['3', 'helm3/bin'],
])('with helm %s', (major, bin) => {
  beforeEach(() => usePath(resolve(TOOLS, bin)));

  it('gives piped values to every chart', async () => {
    const root = project({ ...shop('a'), ...shop('b'), ...shop('c') });
    for (const name of ['-', '/dev/stdin'])
      expect(await checked(root, ['-f', name], { stdin: 'replicas: 3' })).toMatchObject({
        code: 0,
        found: [],
      });
  });

  it('renders a chart behind a link that the user names, and no other', async () => {
    const top = project({ ...shop('store/shop'), 'repo/.git/HEAD': '' });
    symlinkSync('../store', join(top, 'repo/result'));
    expect(await checked(join(top, 'repo'), ['result/shop'])).toMatchObject({
      found: [BLOCKED],
      problems: [],
    });
    expect(await checked(join(top, 'repo'))).toMatchObject({ found: [], unseen: ['result'] });
  });

  it("passes over other tools' folders in a chart", async () => {
    const root = project({
      ...shop(),
      'shop/.helmignore': '.venv/',
      'shop/.venv/x': '',
      'shop/node_modules/real/x': '',
    });
    symlinkSync(process.execPath, join(root, 'shop/.venv/python'));
    for (let index = 0; index < 1001; index++)
      symlinkSync('real', join(root, `shop/node_modules/${index}`));
    expect(await checked(root)).toMatchObject({ found: [BLOCKED], problems: [], unseen: [] });
  });

  it.each([
    ['shop/.helmignore', 'charts/sub/templates/off/budget.yaml', []],
    ['shop/charts/sub/.helmignore', 'off/', [BLOCKED]],
  ])('heeds %s in its copy as helm does', async (file, pattern, found) => {
    const root = project({
      ...chart('shop'),
      ...chart('shop/charts/sub'),
      'shop/charts/sub/templates/web.yaml': deployment(),
      'shop/charts/sub/templates/off/budget.yaml': budget(2),
      [file]: pattern,
    });
    const errors = async () => (await checked(root)).found.filter((each) => each === BLOCKED);
    expect(await errors()).toEqual(found);
    write(root, { 'shop/.git/HEAD': '' });
    expect(await errors()).toEqual(found);
  });

  it('says that it left out a schema', async () => {
    const root = project({ ...shop(), 'shop/values.schema.json': '{ "$ref": "other.json" }' });
    expect(await checked(root)).toMatchObject({
      found: [BLOCKED],
      unseen: ['shop/values.schema.json'],
    });
  });

  it('is run by that helm', () => {
    expect(execFileSync('helm', ['version', '--short'], { encoding: 'utf8' })).toMatch(
      `v${major}.`,
    );
  });

  it("points at the template's lines, and at nothing else in the chart", async () => {
    const root = project({
      ...shop(),
      'shop/ci/test-values.yaml': 'kind: Deployment\napiVersion: apps/v1',
    });
    const { findings, ...rest } = await checked(root);
    expect(rest).toMatchObject({ code: 1, found: [BLOCKED], problems: [], unseen: ['shop/ci'] });
    expect(linesOf(root, findings[0])).toEqual([
      'shop/templates/budget.yaml: minAvailable: {{ .Values.min }}',
      'shop/values.yaml: min: 2',
      'shop/templates/web.yaml: replicas: {{ .Values.replicas }}',
    ]);
  });

  it('gives only the file for an object that a named template prints', async () => {
    const root = project({
      ...shop(),
      'shop/templates/_budget.tpl': `{{- define "budget" }}\n${budget(2)}{{- end }}`,
      'shop/templates/budget.yaml': '{{ include "budget" . }}',
    });
    const { findings } = await checked(root);
    expect(findings[0].location).toEqual({ file: 'shop/templates/budget.yaml' });
  });

  it('points at the arm of an if that was printed', async () => {
    const arms =
      '{{- if .Values.other }}\n  minAvailable: 1\n  {{- else }}\n  minAvailable: 2\n  {{- end }}';
    const root = project({
      ...shop(),
      'shop/templates/budget.yaml': budget(2).replace('minAvailable: 2', arms),
    });
    const { findings } = await checked(root);
    expect(linesOf(root, findings[0])[0]).toBe('shop/templates/budget.yaml: minAvailable: 2');
  });

  it('takes --values in order, and then --set', async () => {
    const root = project({
      ...shop(),
      'big, "new".yaml': 'replicas: 3',
      'small.yaml': 'replicas: 2',
    });
    const found = async (...flags) => (await checked(root, ['shop', ...flags])).found;
    expect(await found('-f', 'small.yaml', '--values', 'big, "new".yaml')).toEqual([]);
    expect(await found('-f', 'big, "new".yaml', '-f', 'small.yaml')).toEqual([BLOCKED]);
    expect(await found('--set', 'replicas=3', '-f', 'small.yaml')).toEqual([]);
  });

  it('renders for the release name, namespace and Kubernetes version', async () => {
    const name =
      '{{ .Release.Name }}-{{ .Release.Namespace }}-{{ .Capabilities.KubeVersion.Minor }}';
    const root = project({
      ...chart('shop'),
      'shop/templates/web.yaml': deployment().replace('name: web', `name: ${name}`),
    });
    const flags = ['--release-name', 'blue', '-n', 'sales', '--kube-version', '1.29'];
    expect((await checked(root, flags)).result.workloads).toMatchObject([
      { name: 'blue-sales-29', namespace: 'sales' },
    ]);
  });

  it('tells a chart which APIs that version serves', async () => {
    const choice =
      '{{ if .Capabilities.APIVersions.Has "policy/v1beta1" }}policy/v1beta1{{ else }}policy/v1{{ end }}';
    const root = project({
      ...chart('shop'),
      'shop/templates/web.yaml': sound().replace('policy/v1', choice),
    });
    expect(await checked(root)).toMatchObject({ code: 0, found: [] });
  });

  it('includes hooks', async () => {
    const root = project({
      ...chart('shop'),
      'shop/templates/web.yaml': sound().replace('minAvailable', 'maxUnavailable'),
      'shop/templates/hook.yaml': manifests(`
        kind: Job
        metadata: { name: copy-assets, annotations: { helm.sh/hook: pre-upgrade } }
        spec: { template: { metadata: { labels: { app: web } } } }`),
    });
    const { findings, found } = await checked(root);
    expect(found).toEqual(['error budget-selects-unscalable']);
    expect(linesOf(root, findings[0])).toContain('shop/templates/hook.yaml: labels:');
  });

  it('takes a template that is named for its chart', async () => {
    const { found } = await checked(project(shop()), ['shop/templates/budget.yaml']);
    expect(found).toEqual([BLOCKED]);
  });

  it('renders each release of the settings, and shows what they share once', async () => {
    const root = project({
      ...shop(),
      'big.yaml': 'replicas: 3',
      'seatrial.yaml': `charts:
        - { path: shop, releaseName: dev }
        - { path: shop, releaseName: test, set: [other=1] }
        - { path: shop, releaseName: prod, values: [big.yaml] }`,
    });
    const { findings, workloads } = await checked(root);
    expect(workloads).toHaveLength(3);
    expect(findings.map(({ units }) => units)).toEqual([['shop (dev)', 'shop (test)']]);
  });

  it('never pools two charts, or a chart and the files beside it', async () => {
    const root = project({ ...shop('a'), ...shop('b'), 'budget.yaml': budget(3) });
    expect(await checked(root, ['--set', 'replicas=3'])).toMatchObject({
      found: [],
      workloads: ['a: Deployment/web', 'b: Deployment/web'],
    });
  });

  describe('subcharts', () => {
    const inSubchart = 'templates/budget.yaml: minAvailable: {{ .Values.min }}';

    it('are part of their parent, under any alias', async () => {
      const root = project({
        ...chart('all', needs('shop', 'alias: store')),
        ...shop('all/charts/shop'),
      });
      const { findings, workloads } = await checked(root);
      expect(workloads).toEqual(['all: Deployment/web']);
      expect(linesOf(root, findings[0])[0]).toBe(`all/charts/shop/${inSubchart}`);
    });

    it('are also rendered alone when the settings list them', async () => {
      const root = project({
        ...chart('all', needs('shop')),
        ...shop('all/charts/shop'),
        'seatrial.yaml': 'charts: [{ path: all/charts/shop }]',
      });
      expect((await checked(root)).workloads).toContain('all/charts/shop: Deployment/web');
    });

    it('in an archive give the archive and no line', async () => {
      const root = project({ ...chart('all', needs('shop')), ...shop() });
      execFileSync('helm', ['package', 'shop', '-d', 'all/charts'], { cwd: root });
      rmSync(join(root, 'shop'), { recursive: true });
      const { findings } = await checked(root);
      expect(findings[0].location).toEqual({ file: 'all/charts/shop-1.0.0.tgz' });
    });

    it('that are absent are taken from a sibling, and the checkout is left as it was', async () => {
      const root = project({ ...chart('all', needs('shop')), ...shop() });
      const before = readdirSync(root, { recursive: true });
      const { findings, unseen } = await checked(root, ['all']);
      expect(unseen).toEqual([]);
      expect(linesOf(root, findings[0])[0]).toBe(`shop/${inSubchart}`);
      expect(readdirSync(root, { recursive: true })).toEqual(before);
    });

    it('that are absent are left out and named, if the values enable them', async () => {
      const root = project({
        ...shop('shop', needs('redis', 'condition: redis.enabled')),
        'redis/Chart.yaml': 'apiVersion: v2\nname: redis\nversion: 2.0.0',
      });
      expect(await checked(root, ['shop'])).toMatchObject({
        code: 1,
        found: [BLOCKED],
        unseen: ['redis from @absent'],
      });
      expect((await checked(root, ['shop', '--set', 'redis.enabled=false'])).unseen).toEqual([]);
    });
  });

  it.each([
    [
      'a missing value',
      'a: 1\nb: {{ required "give a host" .Values.host }}',
      ':2',
      /give a host.*--values or --set/,
    ],
    ['a broken action', 'a: 1\nb: {{ if }}', ':2', /parse error.*Correct the template/],
    ['output that is not YAML', '{{- "" }}\na: [', '', /YAML parse error/],
  ])('reports %s, and the other charts still', async (_name, template, line, says) => {
    const root = project({
      ...shop(),
      ...chart('bad', needs('common')),
      'bad/templates/bad.yaml': template,
    });
    const { problems, ...rest } = await checked(root);
    expect(rest).toMatchObject({ code: 2, found: [BLOCKED] });
    expect(problems).toEqual([expect.stringMatching(says)]);
    expect(problems[0]).toContain(`bad/templates/bad.yaml${line}: The chart bad does not render`);
    expect(problems[0]).not.toContain('seatrial-');
  });

  it('reports an assignment that no program can be given', async () => {
    const root = project({
      ...shop(),
      'seatrial.yaml': 'charts: [{ path: shop, set: ["a=\\0"] }]',
    });
    expect((await checked(root)).problems).toEqual([expect.stringContaining('null character')]);
  });

  it('finds the same in a piped render', async () => {
    const root = project(shop());
    const stdin = execFileSync('helm', ['template', 'shop'], { cwd: root });
    const [piped] = (await checked(root, ['-'], { stdin })).findings;
    const [own] = (await checked(root)).findings;
    // Nothing says which values a piped render was made with, and it has no file to fix.
    const related = own.related.filter(({ role }) => role !== 'value');
    expect({ ...piped, units: ['shop'] }).toEqual({
      ...own,
      related,
      fix: undefined,
      id: undefined,
    });
  });

  it('says on standard error that many charts are being rendered', async () => {
    const charts = Array.from({ length: 10 }, (_, at) => ({
      ...chart(`app${at}`),
      [`app${at}/templates/web.yaml`]: blocked(),
    }));
    const { stderr } = await seatrial(project(Object.assign({}, ...charts)), ['check']);
    expect(stderr).toBe('Rendering 10 charts and overlays…\n');
  });
});

describe('a template whose lines end in CR alone', () => {
  const withCr = (files: Record<string, string>) => ({
    ...files,
    'shop/templates/web.yaml': files['shop/templates/web.yaml'].replaceAll('\n', '\r'),
  });

  it('has its findings on the same lines as with LF', async () => {
    const [lf, cr] = await Promise.all(
      [shop(), withCr(shop())].map(async (files) => (await checked(project(files))).result),
    );
    expect(JSON.stringify(lf.findings)).toContain('shop/templates/web.yaml');
    expect(cr.findings).toEqual(lf.findings);
  });

  it('is named if helm does not split it', async () => {
    const files = withCr({ ...chart('shop'), 'shop/templates/web.yaml': sound() });
    const { result } = await checked(project(files));
    expect(JSON.stringify(result.problems)).toMatch(/CR alone.*shop\/templates\/web\.yaml/);
  });
});
