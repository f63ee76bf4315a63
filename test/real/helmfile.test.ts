import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import {
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  linesOf,
  project,
} from '../support/project.ts';
import { loadWith } from '../support/sources.ts';

/** Its one object shows all that helm was given. */
const echo = {
  ...chart('echo'),
  'echo/templates/all.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  space: {{ .Release.Namespace }}\n  values: {{ toJson .Values | quote }}',
};

const CASES: Record<string, [environments: string[], files: Record<string, string>]> = {
  'values, settings and inheritance': [
    ['default'],
    {
      'helmfile.yaml': `
templates:
  base:
    namespace: base
    chart: ./echo
    missingFileHandler: Warn
    values: ['{{ .Release.Name }}.yaml', { from: base, list: [1, 2] }]
    valuesTemplate: [{ own: '{{ .Release.Namespace }}-{{ .Release.Name }}' }]
    set: [{ name: inherited, value: 1 }]
  anchored: &anchored
    chart: echo
    namespace: anchored
releases:
- name: one
  namespace: own
  inherit: [{ template: base }]
  values: [{ list: [3], word: on, mode: 0644, version: 2 }]
  set:
  - { name: tag, value: 1.10 }
  - { name: text, value: 'a,b{c}' }
  - { name: many, values: [1, b] }
  - { name: whole, file: one.yaml }
  setString: [{ name: number, value: 3 }]
- name: two
  inherit: [{ template: base, except: [set] }]
- <<: *anchored
  name: three
- { name: gone, chart: ./echo, installed: false }
`,
      'one.yaml': 'from: file\nswitch: on',
    },
  ],
  'environments, bases and templates': [
    ['prod', 'test'],
    {
      'envs.yaml':
        'environments:\n  prod:\n    values: [prod.yaml, more.yaml.gotmpl]\n  test:\n    values: [{ extra: { enabled: false } }]',
      'prod.yaml': 'size: 5\napps: { b: 2 }\nextra: { enabled: true }',
      'more.yaml.gotmpl': 'host: {{ .Environment.Name | upper }}.example',
      '_helpers.tpl': '{{ define "greeting" }}hello {{ . }}{{ end }}',
      'helmfile.yaml.gotmpl': `bases: [envs.yaml]
values: [{ size: 1, apps: { a: 1 } }]
---
helmfiles:
- path: sub/*.gotmpl
  values: [{ given: {{ .Values.size }} }]
releases:
{{- range $name, $count := .Values.apps }}
- name: {{ $name }}
  namespace: {{ $.Environment.Name }}
  chart: ./echo
  values:
  - app.yaml.gotmpl
  - count: {{ mul $count $.Values.size }}
{{- end }}
- { name: extra, namespace: x, chart: ./echo, condition: extra.enabled }
`,
      'app.yaml.gotmpl': `host: {{ .Values | get "host" "none" | quote }}
nothing: {{ .Values | get "a.b" nil }}
missing: {{ .Values | getOrNil "a.b" | default 7 }}
tag: {{ env "HELMFILE_TEST_UNSET" | default "latest" }}
greeting: {{ include "greeting" .Release.Name }}
again: {{ tpl "{{ .Release.Namespace }}" . }}
there: {{ isFile "prod.yaml" }}
apps:
{{ toYaml .Values.apps | indent 2 }}
file: {{ readFile "prod.yaml" | fromYaml | setValueAtPath "apps.c" 3 | toJson }}
`,
      'sub/apps.yaml.gotmpl':
        'releases:\n- { name: sub, namespace: x, chart: ../echo, values: [{ given: {{ .Values.given }} }] }',
    },
  ],
  'manifests, kustomizations and patches': [
    ['default'],
    {
      'plain/map.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: plain }\ndata: { a: b }',
      'built/map.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: built }\ndata: { a: b }',
      'built/kustomization.yaml': 'resources: [map.yaml]',
      'helmfile.d/10-folders.yaml': `releases:
- { name: plain, chart: ../plain }
- { name: built, chart: ../built, values: [{ namePrefix: my- }] }`,
      'helmfile.d/20-patches.yaml': `releases:
- name: patched
  namespace: x
  chart: ../echo
  strategicMergePatches:
  - { apiVersion: v1, kind: ConfigMap, metadata: { name: patched }, data: { merged: a } }
  jsonPatches:
  - target: { version: v1, kind: ConfigMap, name: patched }
    patch: [{ op: add, path: /data/added, value: b }]`,
    },
  ],
};

const dataByName = (objects) =>
  Object.fromEntries(objects.map(({ metadata, data }) => [metadata.name, data]));

it.each(Object.entries(CASES))('renders as helmfile does: %s', async (_, [environments, files]) => {
  const root = project({ ...echo, ...files });
  const { units, problems, unseen } = await loadWith({}, root);
  expect([problems, unseen]).toEqual([[], []]);
  for (const environment of environments) {
    const output = execFileSync('helmfile', ['-q', '-e', environment, 'template', '--skip-deps'], {
      cwd: root,
      env: { ...process.env, KUBECONFIG: '/dev/null', HELMFILE_UPGRADE_NOTICE_DISABLED: 'true' },
      encoding: 'utf8',
    });
    const theirs = parseAllDocuments(output).flatMap((document) => document.toJS() ?? []);
    const ours = units
      .filter((unit) => unit.environment === environment)
      .flatMap(({ objects }) => objects.map(({ field }) => field.value));
    expect(theirs.length).toBeGreaterThan(1);
    expect(dataByName(ours)).toEqual(dataByName(theirs));
  }
});

it('renders a chart whose Secret requires a value that cannot be had', async () => {
  const root = project({
    ...chart('web'),
    'web/templates/web.yaml': deployment(),
    'web/templates/secret.yaml':
      'apiVersion: v1\nkind: Secret\nmetadata: { name: web }\nstringData:\n  key: {{ required "key" .Values.key }}',
    'helmfile.yaml': 'releases:\n- { name: web, chart: ./web, secrets: [private/web.yaml] }',
  });
  const { workloads, problems, result } = await checked(root);
  expect([workloads, problems]).toEqual([['web (web in default): Deployment/web'], []]);
  expect(Object.values(result.workloads[0].verdicts)).not.toContain('clear');
});

describe("the repository's code", () => {
  const shop = {
    ...chart('web'),
    'web/values.yaml': 'min: 1',
    'web/templates/all.yaml': `${deployment()}---\n${budget(2).replace('minAvailable: 2', 'minAvailable: {{ .Values.min }}')}`,
  };
  const release = 'releases:\n- name: web\n  chart: ./web\n';

  it('is not needed to point at the value that is set', async () => {
    const state = `${release}  set:\n  - name: min\n    value: 2`;
    const root = project({ ...shop, 'helmfile.yaml': state });
    expect(linesOf(root, (await checked(root)).findings[0])[0]).toBe('helmfile.yaml: value: 2');
  });

  it.each([
    `${release}  values: [{ min: 2 }]\n  hooks: [{ events: [prepare], command: touch, args: [ran] }]`,
    `${release}  values: [{ min: 2{{ exec "touch" (list "ran") }} }]`,
  ])('runs only with --allow-plugins: %s', async (state) => {
    const root = project({ ...shop, 'helmfile.yaml.gotmpl': state });
    const before = await checked(root);
    expect(before.problems).toEqual([]);
    expect(before.stdout).toContain('--allow-plugins');
    expect(existsSync(join(root, 'ran'))).toBe(false);
    const after = await checked(root, ['--allow-plugins']);
    expect(after).toMatchObject({ found: [BLOCKED], problems: [], unseen: [] });
    expect(existsSync(join(root, 'ran'))).toBe(true);
  });
});
