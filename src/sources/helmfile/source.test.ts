import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  blocked,
  BLOCKED,
  checked,
  project,
  sound,
  usePath,
} from '../../../test/support/project.ts';

// A folder of manifests serves as the chart, so that these tests need no helm.
const web = (more = '') => `releases:\n- name: web\n  namespace: shop\n  chart: ./web\n${more}`;

async function check(files: Record<string, string>, args: string[] = []) {
  usePath();
  const root = project({ 'web/all.yaml': blocked(), ...files });
  const run = await checked(root, args);
  const deployed = run.result.workloads.flatMap(({ environment, namespace, name }) =>
    environment ? `${environment} ${namespace}/${name}` : [],
  );
  return { ...run, root, deployed: deployed.toSorted() };
}

describe('a helmfile needs no program and no flag', () => {
  it('deploys what is on disk, and names the rest', async () => {
    const run = await check({ 'helmfile.yaml': web('- name: cache\n  chart: vendor/cache') });
    expect(run).toMatchObject({
      deployed: ['default shop/web'],
      found: [BLOCKED],
      unseen: ['cache (vendor/cache)'],
      problems: [],
    });
  });

  it('names a state under another name after its file, and passes over look-alikes', async () => {
    const run = await check({
      'east.yaml': web(),
      'helmfile-west.yaml': web(),
      'changes.yaml': 'releases:\n- name: v1\n  date: today',
    });
    expect(run).toMatchObject({ deployed: ['east shop/web', 'west shop/web'], problems: [] });
  });

  it('follows conditions, bases, parts and included files in each environment', async () => {
    const run = await check({
      'environments.yaml':
        'environments:\n  prod:\n    values: [{ web: { enabled: true }, team: a }]\n  test:\n    values: [{ web: { enabled: false }, team: b }]',
      'helmfile.yaml.gotmpl': `bases: [environments.yaml]\n---\nhelmfiles:\n- path: teams/*.gotmpl\n  selectors: [name!=old]\n  values: [{ space: {{ .Values.team }} }]\n${web('  condition: web.enabled')}`,
      'teams/apps.yaml.gotmpl':
        'releases:\n{{- range list "api" "old" }}\n- name: {{ . }}\n  namespace: {{ $.Values.space }}\n  chart: ../{{ . }}\n{{- end }}',
      'api/all.yaml': sound('api'),
    });
    expect(run).toMatchObject({
      deployed: ['prod a/api', 'prod shop/web', 'test b/api'],
      problems: [],
      unseen: [],
    });
  });

  it('keeps apart two states that deploy one release', async () => {
    const state = `environments:\n  prod: {}\n${web().replace('./web', '../web')}`;
    const run = await check({ 'a/helmfile.yaml': state, 'b/helmfile.yaml': state });
    expect(run.deployed).toEqual([
      'a/helmfile.yaml:prod shop/web',
      'b/helmfile.yaml:prod shop/web',
    ]);
  });

  it.each([
    '  secrets: [secrets.yaml]',
    '  values: [absent.yaml]',
    '  values: [{ key: "ref+vault://a#b" }]',
    '  set: [{ name: key, value: "ref+vault://a#b" }]',
    '  postRenderer: ./change',
  ])('proves no error with %s', async (line) => {
    const run = await check({ 'helmfile.yaml': web(line) });
    expect(run).toMatchObject({ found: ['warning budget-allows-nothing'], problems: [] });
  });

  it('skips a file that may be missing', async () => {
    const more = '  missingFileHandler: Warn\n  values: [absent.yaml]';
    expect((await check({ 'helmfile.yaml': web(more) })).found).toEqual([BLOCKED]);
  });
});

describe('without --allow-plugins', () => {
  it.each([
    ['exec', '{{ exec "touch" (list "ran") }}'],
    ['exec', '{{ tpl (print "{{ ex" "ec `touch` (list `ran`) }}") . }}'],
    ['fetchSecretValue', '{{ fetchSecretValue "ref+echo://a" }}'],
    ['HELMFILE_TEST', '{{ requiredEnv "HELMFILE_TEST" }}'],
  ])('%s is not seen, and no problem', async (detail, action) => {
    vi.stubEnv('HELMFILE_TEST', 'hunter2');
    onTestFinished(() => void vi.unstubAllEnvs());
    const run = await check({ 'helmfile.yaml.gotmpl': web(`  version: ${action}`) });
    expect(run).toMatchObject({ unseen: [`helmfile.yaml.gotmpl (${detail})`], problems: [] });
    expect(existsSync(join(run.root, 'ran'))).toBe(false);
  });

  it('reads no variable', async () => {
    vi.stubEnv('SPACE', 'hunter2');
    const state = web().replace('shop', '{{ env "SPACE" | default "shop" }}');
    expect((await check({ 'helmfile.yaml.gotmpl': state })).deployed).toEqual(['default shop/web']);
  });

  it('reads no file outside the repository', async () => {
    const outside = join(project({ 'key.yaml': 'key: hunter2' }), 'key.yaml');
    for (const line of [`  values: [${outside}]`, `  version: {{ readFile "${outside}" }}`]) {
      const run = await check({ 'helmfile.yaml.gotmpl': web(line) });
      expect(run.problems).toEqual([expect.stringContaining('was not read')]);
      expect(run.stdout).not.toContain('hunter2');
    }
  });
});

it.each([
  ['releases: 3', 'must be a list'],
  ['releases: [{ name: web }]', 'needs a name and a chart'],
  ['releases: [{ name: web, chart: ./gone }]', 'does not exist'],
  ['helmfiles: [helmfile.yaml]', 'includes itself'],
  ['bases: [gone.yaml]', 'not another file'],
  [
    `templates: { a: { inherit: [{ template: a }] } }\n${web('  inherit: [{ template: a }]')}`,
    'itself',
  ],
])('%s is a problem that names the file', async (text, message) => {
  const { problems } = await check({ 'helmfile.yaml': text });
  expect(problems).toEqual([expect.stringMatching(new RegExp(`^helmfile.yaml:.*${message}`))]);
});
