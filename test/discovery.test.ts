import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { dedent, objectsOf } from './support/manifests.ts';
import { blocked, BLOCKED, checked, project, sound } from './support/project.ts';

describe('which files are read', () => {
  it('reads YAML and JSON at any depth, and any file that is named', async () => {
    const root = project({
      'a.yaml': sound('a'),
      'deep/down/b.yml': sound('b'),
      '.deploy/c.YAML': sound('c'),
      'd.txt': sound('d'),
    });
    expect((await checked(root)).workloads.toSorted()).toEqual([
      '.: Deployment/a',
      '.: Deployment/b',
      '.: Deployment/c',
    ]);
    expect((await checked(root, ['d.txt'])).workloads).toEqual(['d.txt: Deployment/d']);
  });

  it('honours .gitignore files above, at and below the path', async () => {
    const root = project({
      '.git/info/exclude': 'private.yaml',
      '.gitignore': 'build/\n*.local.yaml',
      'k8s/.gitignore': '!kept.local.yaml',
      'k8s/kept.local.yaml': sound('kept'),
      'k8s/mine.local.yaml': blocked('mine'),
      'k8s/private.yaml': blocked('private'),
      'k8s/build/out.yaml': blocked('built'),
      'k8s/app/.gitignore': '/old.yaml',
      'k8s/app/old.yaml': blocked('old'),
    });
    expect((await checked(root, ['k8s'])).workloads).toEqual(['k8s: Deployment/kept']);
  });

  it.each(['build', 'build/out', 'build/out/all.yaml'])(
    'reads the ignored %s when it is named',
    async (path) => {
      const root = project({
        '.git/HEAD': '',
        '.gitignore': 'build/',
        'build/out/all.yaml': blocked(),
      });
      expect((await checked(root, [path])).found).toEqual([BLOCKED]);
    },
  );

  it('leaves out what package managers fetched', async () => {
    const root = project({
      'web.yaml': sound(),
      'node_modules/x/k8s.yaml': blocked('x'),
      '.terraform/modules/y.yaml': blocked('y'),
      'vendor/modules.txt': '',
      'vendor/z/k8s.yaml': blocked('z'),
    });
    expect((await checked(root)).workloads).toEqual(['.: Deployment/web']);
  });

  it('reads a file once, however many paths lead to it', async () => {
    const root = project({ 'k8s/web.yaml': blocked() });
    symlinkSync('..', join(root, 'k8s/loop'));
    const { workloads } = await checked(root, ['.', 'k8s', 'k8s/web.yaml', './k8s/']);
    expect(workloads).toEqual(['k8s/web.yaml: Deployment/web']);
  });

  it('names a link that leads out of the repository, and does not follow it', async () => {
    const root = project({ '.git/HEAD': '', 'web.yaml': sound() });
    symlinkSync(project({ 'other.yaml': blocked('other') }), join(root, 'elsewhere'));
    expect(await checked(root)).toMatchObject({ code: 0, found: [], unseen: ['elsewhere'] });
  });
});

describe('what is no manifest causes no noise', () => {
  it.each(
    Object.entries({
      'values.yaml': 'kind: Deployment\nreplicaCount: 1',
      'values-templated.yaml': 'target:\n  apiVersion: apps/v1\n  kind: {{ .Values.kind }}',
      '.github/workflows/ci.yml':
        'on: push\njobs:\n  test:\n    env: { kind: "${{ matrix.kind }}" }',
      '.gitlab-ci.yml': 'test:\n  script: !reference [.setup, script]\n  variables: { kind: x }',
      'compose.yaml': 'services:\n  web:\n    image: web\n    labels: { kind: app }',
      'package.json': '{ "name": "web", "kind": "library" }',
      'tsconfig.json': '{ /* kind: loose */ "strict": true, }',
      'broken-notes.yaml': 'kind: [',
      'empty.yaml': '',
      'playbook.yaml': '- k8s:\n    definition:\n      apiVersion: v1\n      kind: {{ kind }}',
      'grafana.yaml': 'apiVersion: 1\ndatasources: []',
      'kubeconfig.yaml': 'apiVersion: v1\nkind: Config\nclusters: {{ clusters }}',
      'skaffold.yaml': 'apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: { name: web }',
      'kind.yaml': 'apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster',
      'catalog-info.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component\nspec: [',
      'ytt-values.yaml': '#@ load("@ytt:data", "data")\nkind: #@ data.values.kind',
      '.krew.yaml': dedent(`
        apiVersion: krew.googlecontainertools.github.com/v1alpha2
        kind: Plugin
        metadata:
          name: web
        spec:
          version: {{ .TagName }}
          platforms:
            - bin: web
              {{ addURIAndSha "https://example.com/web.tar.gz" .TagName }}`),
    }),
  )('%s', async (name, text) => {
    const root = project({ 'web.yaml': sound(), [name]: text });
    expect(await checked(root)).toMatchObject({
      code: 0,
      stderr: '',
      found: [],
      unseen: [],
      workloads: ['.: Deployment/web'],
    });
  });
});

describe('what cannot be judged as it stands is listed as not seen', () => {
  const head = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n';
  it.each(
    Object.entries({
      'go.yaml': `${head}  name: {{ .Values.name }}`,
      'quotes.yaml': `${head}  name: "{{ include "name" . }}"`,
      'jinja.yaml': `{% if web %}\n${head}  name: api\n{% endif %}`,
      'erb.yaml': `${head}  name: api\n<% if big %>\nspec: {}\n<% end %>`,
      'ytt.yaml': `${head}  name: #@ data.values.name`,
      'after-scalar.yaml': `${head}  list:\n    - text: |\n        hello\n      name: {{ name }}`,
      'custom.yaml': 'apiVersion: example.com/v1\nkind: App\nmetadata:\n  name: {{ .Name }}',
      'replicas.yaml': `${head}  name: web\nspec:\n  replicas: 1`,
      'patches/budget.yaml':
        'apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: { name: b }\nspec: { maxUnavailable: 0 }',
    }),
  )('%s', async (name, text) => {
    const root = project({ 'web.yaml': sound(), [name]: text });
    expect(await checked(root)).toMatchObject({
      code: 0,
      found: [],
      unseen: [name],
      workloads: ['.: Deployment/web'],
    });
  });

  it('does not take a dispatcher for a patch', async () => {
    const [object] = objectsOf('{ kind: Deployment, spec: { selector: null } }');
    const { found } = await checked(project({ 'dispatcher.json': JSON.stringify(object) }));
    expect(found).toEqual(['error selector-mismatch']);
  });
});

describe('formats', () => {
  const objects = objectsOf(blocked());
  const json = (value) => JSON.stringify(value, undefined, 2);
  const list = { apiVersion: 'v1', kind: 'List', items: objects };
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  const crlf = blocked().replaceAll('\n', '\r\n');

  it.each([
    ['a JSON List', 'all.json', json(list)],
    ['a List in a List', 'all.json', json({ ...list, items: [list] })],
    ['JSON objects in a row', 'all.json', objects.map(json).join('\n')],
    ['JSON on one line', 'all.json', JSON.stringify(list)],
    ['JSON with a byte order mark', 'all.json', `\ufeff${json(list)}`],
    ['YAML with a byte order mark', 'all.yaml', `\ufeff${blocked()}`],
    ['CRLF', 'all.yaml', crlf],
    ['UTF-16LE', 'all.yaml', utf16(`\ufeff${crlf}`)],
    ['UTF-16BE', 'all.yaml', utf16(`\ufeff${crlf}`).swap16()],
    ['empty documents', 'all.yaml', `---\n# nothing\n---\n${blocked()}---\n`],
  ])('reads %s, and points at the field', async (_name, file, content) => {
    const { found, findings, problems } = await checked(project({ [file]: content }));
    expect({ found, problems }).toEqual({ found: [BLOCKED], problems: [] });
    const { text, start, length } = findings[0].excerpt;
    expect(text.slice(start, start + length)).toMatch(/^"?minAvailable"?: ?2$/);
    expect(text).not.toContain('\r');
  });

  it('gives the items of a typed list their kind', async () => {
    const items = [{ ...objects[0], kind: undefined, apiVersion: undefined }];
    const root = project({
      'a.json': json({ apiVersion: 'apps/v1', kind: 'DeploymentList', items }),
    });
    expect((await checked(root)).workloads).toEqual(['.: Deployment/web']);
  });

  it('reads only the head of a CustomResourceDefinition', async () => {
    const definition = dedent(`
      apiVersion: apiextensions.k8s.io/v1beta1
      kind: CustomResourceDefinition
      metadata: { name: apps.example.com }
      spec: [never parsed`);
    const root = project({ 'web.yaml': sound(), 'crd.yaml': definition });
    expect(await checked(root)).toMatchObject({ found: ['error removed-api'], problems: [] });
  });
});

describe('placeholders', () => {
  it.each([
    ['replicas: 2', 'replicas: ${REPLICAS}'],
    ['minAvailable: 2', 'minAvailable: ${MIN_AVAILABLE:=1}'],
    ['minAvailable: 2', 'minAvailable: $MIN'],
    ['minAvailable: 2', 'minAvailable: "{{ min }}"'],
  ])('turn %s into an unknown value when it is %s', async (literal, placeholder) => {
    const root = project({ 'web.yaml': blocked().replace(literal, () => placeholder) });
    expect(await checked(root)).toMatchObject({ code: 0, found: [], problems: [] });
  });

  it('do not hide what is certain beside them', async () => {
    const text = blocked().replace('example.com/web:1', '${REGISTRY}/web:${TAG}');
    expect((await checked(project({ 'web.yaml': text }))).found).toEqual([BLOCKED]);
  });
});
