import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { manifests } from '../support/manifests.ts';
import {
  blocked,
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  project,
  sound,
} from '../support/project.ts';

const when = (condition: string, text: string) => `{{- if ${condition} }}\n${text}\n{{- end }}\n`;
const hook = (name: string, event: string) =>
  manifests(`{ kind: Job, metadata: { name: ${name}, annotations: { helm.sh/hook: ${event} } } }`);
const shop = (templates: Record<string, string>, folder = 'shop') => ({
  ...chart(folder),
  ...Object.fromEntries(
    Object.entries(templates).map(([name, text]) => [`${folder}/templates/${name}`, text]),
  ),
});

describe('a chart that asks is rendered as an upgrade', () => {
  it.each([
    '.Release.IsUpgrade',
    'not $.Release.IsInstall',
    'gt (int .Release.Revision) 1',
    'include "outer" .',
  ])('%s', async (condition) => {
    const root = project(
      shop({
        '_helpers.tpl':
          '{{ define "outer" }}{{ include "inner" . }}{{ end }}{{ define "inner" }}{{ if .Release.IsUpgrade }}yes{{ end }}{{ end }}',
        'web.yaml': sound().replace('minAvailable', 'maxUnavailable'),
        'job.yaml': when(condition, hook('web', 'pre-upgrade')),
      }),
    );
    const { found, workloads, unseen } = await checked(root);
    expect(found).toContain('error budget-selects-unscalable');
    expect([workloads.length, unseen]).toEqual([2, []]);
  });

  it("keeps the install's hook, and not the budget that the upgrade replaces", async () => {
    const root = project(
      shop({
        'web.yaml': deployment(),
        'install.yaml': when(
          '.Release.IsInstall',
          `${budget(1, 'a')}---\n${hook('seed', 'post-install')}`,
        ),
        'upgrade.yaml': when('.Release.IsUpgrade', budget(1, 'b')),
      }),
    );
    const { workloads, found } = await checked(root);
    expect(workloads).toContain('shop: Job/seed');
    expect(found.join()).not.toContain('budgets-overlap');
  });

  it.each([
    [
      'names an upgrade that fails',
      `${when('.Release.IsUpgrade', '{{ fail "no" }}')}# text`,
      ['shop'],
    ],
    ['spends no render on a helper that only refuses', '{{ include "refuse" . }}', []],
  ])('%s', async (_name, guard, unseen) => {
    const helper = `{{ define "refuse" }}${when('.Release.IsUpgrade', '{{ "no" | fail }}')}{{ end }}`;
    const root = project(shop({ '_a.tpl': helper, 'guard.yaml': guard, 'web.yaml': blocked() }));
    expect(await checked(root)).toMatchObject({ found: [BLOCKED], problems: [], unseen });
  });
});

describe('workloads that the values switch off are named', () => {
  const off = when('.Values.on', deployment('api'));

  it('as a chart, if it renders none', async () => {
    const root = project({ ...shop({ 'api.yaml': off }), 'web.yaml': sound() });
    expect(await checked(root)).toMatchObject({ code: 0, unseen: ['shop'] });
  });

  it('by template, sub-chart and archive, without tests', async () => {
    const root = project({
      ...shop({
        'web.yaml': sound(),
        'api.yaml': off,
        '_library.tpl': `{{ define "worker" }}\n${deployment('worker')}{{ end }}`,
        'worker.yaml': when('.Values.on', '{{ include "worker" . }}'),
        'test.yaml': when('.Values.on', hook('test', 'test')),
      }),
      ...shop({ 'a.yaml': off, 'b.yaml': off }, 'shop/charts/db'),
      ...shop({ 'a.yaml': off }, 'cache'),
    });
    execFileSync('helm', ['package', 'cache', '-d', 'shop/charts'], { cwd: root });
    rmSync(join(root, 'cache'), { recursive: true });
    expect((await checked(root)).unseen.toSorted()).toEqual([
      'shop/charts/cache-1.0.0.tgz',
      'shop/charts/db',
      'shop/templates/api.yaml',
      'shop/templates/worker.yaml',
    ]);
  });
});

it("names a test's overlay that lacks a file, and checks its base, unless it is asked for", async () => {
  const root = project({
    'config/kustomization.yaml': 'resources: [web.yaml]',
    'config/web.yaml': sound(),
    'test/tls/kustomization.yaml': 'resources: [../../config, cert.yaml]',
  });
  expect(await checked(root)).toMatchObject({
    code: 0,
    unseen: ['test/tls'],
    workloads: ['config: Deployment/web'],
  });
  expect((await checked(root, ['test/tls'])).code).toBe(2);
});

it('only lists a broken overlay that nothing deploys, also where all that is deployed is plain files', async () => {
  const run = await checked(
    project({
      'app.yaml': `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: web }
spec:
  destination: { name: prod }
  source: { repoURL: "https://git.example.com/ops.git", path: web }`,
      'web/all.yaml': blocked(),
      'old/kustomization.yaml': 'resources: [gone.yaml]',
    }),
  );
  expect(run).toMatchObject({ found: [BLOCKED], problems: [] });
  expect(run.unseen).toContain('old');
});
