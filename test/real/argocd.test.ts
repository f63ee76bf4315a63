import { describe, expect, it } from 'vitest';
import { application, REMOTE, REPOSITORY } from '../support/argocd.ts';
import { blocked, BLOCKED, chart, checked, linesOf, project, sound } from '../support/project.ts';
import { loadWith } from '../support/sources.ts';

async function deployed(files: Record<string, string>) {
  const { units, problems } = await loadWith({}, project({ ...REMOTE, ...files }));
  expect(problems).toEqual([]);
  const [unit, ...others] = units.filter(({ environment }) => environment !== undefined);
  expect(others).toEqual([]);
  return unit;
}

const echo = {
  ...chart('web'),
  'web/crds/a.yaml': 'apiVersion: example.com/v1\nkind: Definition\nmetadata: { name: a }',
  'web/templates/a.yaml': `apiVersion: example.com/v1
kind: Echo
metadata: { name: {{ .Release.Name }} }
values: {{ toJson .Values }}
facts: [{{ .Release.Namespace }}, {{ .Release.IsUpgrade }}, {{ .Capabilities.KubeVersion.Version }}, {{ .Capabilities.APIVersions.Has "example.com/v1" }}]`,
};

it('gives helm what Argo CD does, in its order', async () => {
  const helm = {
    valueFiles: [
      'last.yaml',
      '/shared/**/*.yaml',
      '$mine/shared/0.yaml',
      'gone.yaml',
      'secrets://s.yaml',
    ],
    ignoreMissingValueFiles: true,
    values: 'dropped: true',
    valuesObject: { inline: 'object', set: 'object' },
    parameters: [
      { name: 'set', value: 'a,b' },
      { name: 'number', value: '1' },
      { name: 'text', value: '1', forceString: true },
      { name: 'list', value: '{a,b}' },
      { name: 'variable', value: '$ARGOCD_APP_NAME-${ARGOCD_APP_NAMESPACE}$HOME$$' },
    ],
    fileParameters: [{ name: 'file', path: 'a,b.txt' }],
    namespace: 'other',
    kubeVersion: '1.29.3',
    apiVersions: ['example.com/v1'],
    skipCrds: true,
  };
  const sources = [
    { repoURL: REPOSITORY, path: 'web', helm },
    { repoURL: REPOSITORY, ref: 'mine' },
  ];
  const { objects, unknownValues } = await deployed({
    ...echo,
    'web/last.yaml': 'glob: own',
    'web/a,b.txt': 'content',
    'shared/0.yaml': 'named: explicit\ninline: file',
    'shared/z.yaml': 'glob: top',
    'shared/a/a.yaml': 'glob: below\nnamed: glob',
    'app.yaml': application({}, { sources }, 'shop'),
  });
  expect(unknownValues).toEqual(['a values file at a secrets address']);
  expect(objects).toMatchObject([{ name: 'shop', namespace: 'shop' }]);
  expect(objects[0].field.valueAt('facts')).toEqual(['other', false, 'v1.29.3', true]);
  expect(objects[0].field.valueAt('values')).toEqual({
    glob: 'below',
    named: 'explicit',
    inline: 'object',
    set: 'a,b',
    number: 1,
    text: '1',
    list: ['a', 'b'],
    variable: 'shop-shop$',
    file: 'content',
  });
});

it('follows the Applications that a chart renders for each environment', async () => {
  const run = await checked(
    project({
      ...chart('apps'),
      'apps/values-dev.yaml': 'keep: 1',
      'apps/values-prod.yaml': 'keep: 2',
      'apps/templates/web.yaml': application({
        path: 'web',
        helm: { values: 'keep: {{ .Values.keep }}' },
      }),
      ...chart('web'),
      'web/templates/all.yaml': blocked().replace(
        'minAvailable: 2',
        'minAvailable: {{ required "needed" .Values.keep }}',
      ),
    }),
  );
  expect(run).toMatchObject({ problems: [], found: [BLOCKED] });
  expect(run.workloads).toEqual([
    'web (web in dev): Deployment/web',
    'web (web in prod): Deployment/web',
  ]);
});

const overlay = {
  'base/all.yaml': sound().replace(/image: .*/, 'image: shop'),
  'web/kustomization.yaml':
    'resources: [../base/all.yaml]\nnamePrefix: old-\nimages: [{ name: shop, newName: mirror/shop, newTag: v1 }]',
};

it("edits the folder's kustomization, and adds no layer on top", async () => {
  const kustomize = {
    namePrefix: 'new-',
    namespace: 'other',
    images: ['shop=*:v2'],
    commonLabels: { by: '$ARGOCD_APP_NAME' },
    labelWithoutSelector: true,
    components: ['../part', '../gone'],
    ignoreMissingComponents: true,
  };
  const { objects } = await deployed({
    ...overlay,
    'part/kustomization.yaml':
      'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nreplicas: [{ name: web, count: 5 }]',
    'app.yaml': application({ path: 'web', kustomize }),
  });
  expect(objects[0].field.value).toMatchObject({
    metadata: { name: 'new-web', namespace: 'other', labels: { by: 'web' } },
    spec: { replicas: 5, template: { spec: { containers: [{ image: 'mirror/shop:v2' }] } } },
  });
  expect(objects[0].field.valueAt('spec', 'selector', 'matchLabels', 'by')).toBeUndefined();
});

it("points at the Application's own replicas", async () => {
  const kustomize = { replicas: [{ name: 'web', count: 1 }] };
  const root = project({ ...overlay, 'app.yaml': application({ path: 'web', kustomize }) });
  const { findings } = await checked(root);
  expect(findings.flatMap((each) => linesOf(root, each))).toContain('app.yaml: "count": 1');
});

it('keeps the load restrictor that argocd-cm keeps', async () => {
  const settings =
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: argocd-cm, namespace: argocd }';
  const run = await checked(
    project({ ...overlay, 'cm.yaml': settings, 'app.yaml': application({ path: 'web' }) }),
  );
  expect(run.problems).toContainEqual(expect.stringContaining('does not render'));
});

it("proves nothing from a plugin's folder, which need not render without it", async () => {
  const plugin = { name: 'vault' };
  const run = await checked(
    project({
      'web/all.yaml': blocked(),
      'web/kustomization.yaml': 'resources: [all.yaml]',
      'made/kustomization.yaml': 'resources: [made-by-the-plugin.yaml]',
      'web.yaml': application({ path: 'web', plugin }),
      'made.yaml': application({ path: 'made', plugin }, {}, 'made'),
    }),
  );
  expect(run).toMatchObject({ problems: [], found: ['warning budget-allows-nothing'] });
  expect(run.unseen).toEqual(expect.arrayContaining(['Application made', 'Application web']));
});

describe('a repository with a chart of Applications', () => {
  const needsHost = blocked().replace(
    'minAvailable: 2',
    'minAvailable: {{ required "needed" .Values.global.keep }}',
  );
  const helm = { parameters: [{ name: 'global.keep', value: '{{ .Values.keep | default 1 }}' }] };
  const files = {
    ...chart('apps'),
    'apps/values-base.yaml': 'name: base\nkeep: 2',
    'apps/values-prod.yaml': 'name: prod',
    'apps/templates/web.yaml': application({ path: 'web', helm }),
    ...chart('web', 'dependencies: [{ name: part, version: 1.0.0, repository: file://../part }]'),
    ...chart('part'),
    'part/templates/all.yaml': needsHost,
    ...chart('retired'),
    'retired/templates/all.yaml': needsHost,
    'retired/values-prod.yaml': 'a: b',
  };

  it('has no problem with dependencies and left-over values, and may call an environment base', async () => {
    const run = await checked(project(files));
    expect(run.problems).toEqual([]);
    expect(run.findings.map(({ units }) => units)).toEqual([['web (web in base)']]);
    expect(run.unseen).toContain('retired (values-prod.yaml)');
  });

  it('is narrowed to one environment without the failures of the rest', async () => {
    const root = project({
      ...files,
      ...chart('starter'),
      'starter/templates/all.yaml': needsHost,
    });
    expect(await checked(root, ['--environment', 'prod'])).toMatchObject({ code: 0, problems: [] });
  });
});

it("does not blame a template for the lack of an absent dependency's defaults", async () => {
  const run = await checked(
    project({
      ...chart(
        'web',
        'dependencies: [{ name: db, version: 1.0.0, repository: https://charts.example }]',
      ),
      'web/values.yaml': 'db: { enabled: true }',
      'web/templates/all.yaml': sound(),
      'web/templates/map.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.db.name }}',
      'app.yaml': application({ path: 'web' }),
    }),
  );
  expect(run.problems).toEqual([]);
  expect(run.unseen).toContain('web/templates/map.yaml');
});
