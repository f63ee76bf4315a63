import { describe, expect, it } from 'vitest';
import { application, REMOTE } from '../support/argocd.ts';
import { contentsOf, fixed, promised } from '../support/fixing.ts';
import { ENCRYPTED, fluxKustomization, helmRelease, OWN_SOURCE, stored } from '../support/flux.ts';
import { manifests } from '../support/manifests.ts';
import { budget, chart, deployment, project } from '../support/project.ts';
import { IS_WHOLE } from '../support/sample.ts';

const BUDGET = ['--unsafe', '--rule', 'budget-allows-nothing'];
const DELAY = ['--rule', 'no-drain-delay'];
const SERVICE = manifests('kind: Service');
const LEAST = `${deployment()}---\n${budget('LIMIT').replace('LIMIT', '{{ .Values.least }}')}`;
/** Its pod's spec comes last. */
const WORKLOAD = deployment()
  .replace('  replicas: 2\n', '')
  .replace('spec:\n', 'spec:\n  replicas: 2\n');
const OWN_CHART = { spec: { chart: './web', sourceRef: OWN_SOURCE } };

const web = (template: string, values = 'least: 2\n', folder = 'web') => ({
  ...chart(folder),
  [`${folder}/values.yaml`]: values,
  [`${folder}/templates/web.yaml`]: template,
});
const RELEASE = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: flux-system}
spec:
`;
const VENDORS_RELEASE = `${RELEASE}  chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: all}}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: all, namespace: flux-system}
spec: {url: https://charts.example}
`;
const VENDOR = ['--source', 'https://charts.example=../vendor'];

describe('a chart that prints only minAvailable', () => {
  it('gets one that spares a pod, in the last values file, and says so', async () => {
    const helm = { valueFiles: ['../all.yaml', '../prod.yaml'] };
    const root = project({
      ...REMOTE,
      ...web(LEAST),
      'all.yaml': 'least: 2\n',
      'prod.yaml': 'a: 1\n',
      'apps/web.yaml': application({ path: 'web', helm }),
    });
    const { edits, result } = await fixed(root, BUDGET);
    expect(edits).toEqual(['prod.yaml + least: 1']);
    expect(result.fixed[0]?.summary).toContain('minAvailable: 1');
  });

  it("gets it in the environment's own patch of a HelmRelease", async () => {
    const root = project({
      ...REMOTE,
      ...web(LEAST),
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'base/web.yaml': `${RELEASE}  chart: ${JSON.stringify(OWN_CHART)}\n  values:\n    least: 2\n`,
      'overlays/prod/kustomization.yaml': 'resources: [../../base]\npatches: [{path: web.yaml}]\n',
      'overlays/prod/web.yaml': `${RELEASE}  values:\n    a: 1\n`,
    });
    expect((await fixed(root, BUDGET)).edits).toEqual(['overlays/prod/web.yaml + least: 1']);
  });

  it('gets it in the ConfigMap of valuesFrom', async () => {
    const valuesFrom = [{ kind: 'ConfigMap', name: 'own' }];
    const root = project({
      ...REMOTE,
      ...web(LEAST),
      'apps/web.yaml': helmRelease('web', { chart: OWN_CHART, valuesFrom }),
      'apps/own.yaml': stored('ConfigMap', 'own', { 'values.yaml': 'least: 2\n' }),
    });
    expect((await fixed(root, BUDGET)).left).toEqual([]);
    expect(contentsOf(root)['apps/own.yaml']).toContain('least: 1');
  });

  it("gets it in an ApplicationSet's template", async () => {
    const { spec } = JSON.parse(
      application({ path: 'web', helm: { valuesObject: { least: 2, tier: '{{tier}}' } } }).replace(
        '---',
        '',
      ),
    );
    const set = {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'ApplicationSet',
      metadata: { name: 'all' },
      spec: {
        generators: [{ list: { elements: [{ tier: 'a' }] } }],
        template: { metadata: { name: 'web-{{tier}}' }, spec },
      },
    };
    const root = project({
      ...REMOTE,
      ...web(LEAST),
      'apps/set.yaml': JSON.stringify(set, null, 2),
    });
    expect((await fixed(root, BUDGET)).edits).toEqual([
      'apps/set.yaml - "least": 2,',
      'apps/set.yaml + "least": 1,',
    ]);
  });

  it('gets it in the values of the chart that makes its Application', async () => {
    const made = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
spec:
  destination: {name: prod}
  source:
    repoURL: ${JSON.parse(application({}).replace('---', '')).spec.source.repoURL}
    path: web
    helm:
      valuesObject:
        least: {{ .Values.spare }}
`;
    const root = project({ ...REMOTE, ...web(LEAST), ...web(made, 'spare: 2\n', 'apps') });
    expect((await fixed(root, BUDGET)).edits).toEqual([
      'apps/values.yaml - spare: 2',
      'apps/values.yaml + spare: 1',
    ]);
  });

  it("gets it in a kustomization's valuesInline", async () => {
    const root = project({
      ...web(LEAST, 'least: 1\n', 'charts/web'),
      'kustomization.yaml':
        'namePrefix: a-\nhelmCharts:\n  - name: web\n    valuesInline:\n      least: 2\n',
    });
    expect((await fixed(root, BUDGET)).edits).toEqual([
      'kustomization.yaml - least: 2',
      'kustomization.yaml + least: 1',
    ]);
  });

  it("gets it in a helmfile's release, and never among its secrets", async () => {
    const root = project({
      ...web(LEAST),
      'secrets.yaml': `key: ${ENCRYPTED}\n`,
      'helmfile.yaml': 'releases:\n  - name: web\n    chart: ./web\n    secrets: [secrets.yaml]\n',
    });
    expect((await fixed(root, BUDGET)).edits).toEqual([
      'helmfile.yaml + values:',
      'helmfile.yaml + - least: 1',
    ]);
  });
});

it("patches a vendor's chart that has no value in a post-renderer, and still finds its values", async () => {
  const root = project({
    ...web(`${LEAST}---\n${SERVICE}`, 'least: 2\n', 'vendor/web'),
    'own/.git/HEAD': '',
    'own/web.yaml': VENDORS_RELEASE,
  });
  const { left } = await fixed(`${root}/own`, [...VENDOR, ...DELAY, ...BUDGET]);
  expect(left).toEqual([]);
  expect(contentsOf(root)['own/web.yaml']).toMatch(
    /postRenderers:[^]*patch: \|[^]*preStop:[^]*least: 1/,
  );
});

it.runIf(IS_WHOLE)(
  "labels the pods of a vendor's chart with the name of their release",
  async () => {
    const root = project({
      ...web(deployment(), '', 'vendor/web'),
      'own/.git/HEAD': '',
      'own/web.yaml': VENDORS_RELEASE.replace('spec:\n', 'spec:\n  releaseName: shop\n'),
    });
    await fixed(`${root}/own`, [...VENDOR, '--unsafe', '--rule', 'missing-identity-labels']);
    expect(contentsOf(root)['own/web.yaml']).toContain('app.kubernetes.io/instance: shop');
  },
);

it.runIf(IS_WHOLE)("changes the variable that gives a release's value", async () => {
  const postBuild = { substitute: { LEAST: '2' } };
  const root = project({
    ...REMOTE,
    ...web(LEAST),
    'clusters/prod/apps.yaml': fluxKustomization('apps', { path: 'apps', postBuild }),
    'apps/kustomization.yaml': 'resources: [web.yaml]\n',
    'apps/web.yaml': helmRelease('web', { chart: OWN_CHART, values: { least: '${LEAST}' } }),
  });
  expect((await fixed(root, BUDGET)).edits.at(-1)).toContain('"LEAST":"1"');
});

it('spares a base that another overlay depends on, if the overlay has a patch', async () => {
  const overlay = 'resources: [../../base]\npatches: [{path: own.yaml}]\n';
  const patch = (apiVersion: string, kind: string, spec: string) =>
    `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: web\nspec:\n  ${spec}\n`;
  const root = project({
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': `${deployment()}---\n${budget(2)}`,
    'overlays/dev/kustomization.yaml': overlay,
    'overlays/dev/own.yaml': patch(
      'policy/v1',
      'PodDisruptionBudget',
      'unhealthyPodEvictionPolicy: AlwaysAllow',
    ),
    'overlays/prod/kustomization.yaml': overlay,
    'overlays/prod/own.yaml': patch('apps/v1', 'Deployment', 'replicas: 5'),
  });
  expect((await fixed(root, BUDGET)).edits).toEqual([
    'overlays/dev/own.yaml + minAvailable: null',
    'overlays/dev/own.yaml + maxUnavailable: 1',
  ]);
});

describe('a template of your own', () => {
  it("takes a value that goes with its edit into the chart's defaults", async () => {
    const grace = '      terminationGracePeriodSeconds: {{ .Values.grace }}\n      containers:';
    const template = `${deployment().replace('      containers:', grace)}---\n${SERVICE}`;
    const root = project({ ...web(template, 'grace: 30\n'), 'web/values-prod.yaml': 'a: 1\n' });
    expect((await fixed(root, DELAY)).edits).toContain('web/values.yaml + grace: 35');
  });

  it('is edited in the helpers that print only this workload, which also gets a budget', async () => {
    const [head, pod = ''] = WORKLOAD.split('    spec:\n');
    const root = project({
      ...web(`{{ include "workload" . }}\n---\n${SERVICE}`),
      'web/templates/other.yaml': '{{- if .Values.other }}{{ include "pod" . }}{{- end }}\n',
      'web/templates/_h.tpl': `{{- define "workload" -}}\n${head}    spec:\n      {{- include "pod" . | nindent 6 }}\n{{- end }}
{{- define "pod" -}}\n${pod.replaceAll(/^ {6}/gm, '')}{{- end }}\n`,
    });
    const args = [...DELAY, '--unsafe', '--rule', 'no-budget'];
    const { edits, left } = await fixed(root, args, ['web/templates/web-pdb.yaml']);
    expect(left).toEqual([]);
    expect(edits).toContain('web/templates/_h.tpl + preStop:');
  });

  it('is edited in a sub-chart that lives there, though its arms do not read as one document', async () => {
    const arms = `      volumes:
        - {name: a, emptyDir: {}}
  {{- if .Values.isPaused }}
  paused: true
  {{- else }}
        - {name: b, emptyDir: {}}
  {{- end }}
`;
    const root = project({
      'all/Chart.yaml':
        'apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies: [{name: web, version: "*"}]\n',
      ...web(`${WORKLOAD}${arms}---\n${SERVICE}`, 'isPaused: false\n', 'all/charts/web'),
    });
    expect((await fixed(root, DELAY)).edits).toContain(
      'all/charts/web/templates/web.yaml + preStop:',
    );
  });
});

it('fixes one environment without the edit that would harm another, as check promises', async () => {
  const root = project({
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': deployment(),
    'dev/kustomization.yaml': 'resources: [../base]\n',
    'prod/kustomization.yaml': 'resources: [../base, hpa.yaml, job.yaml]\n',
    'prod/hpa.yaml': manifests('kind: HorizontalPodAutoscaler'),
    'prod/job.yaml': manifests(
      '{ apiVersion: batch/v1beta1, kind: CronJob, metadata: { name: job } }',
    ),
  });
  const prod = ['--environment', 'prod'];
  expect(await promised(root, prod)).toEqual({ safe: 1, unsafe: 0 });
  const { edits, reasons } = await fixed(root, [...prod, '--unsafe']);
  expect(edits).toEqual([
    'prod/job.yaml - apiVersion: batch/v1beta1',
    'prod/job.yaml + apiVersion: batch/v1',
  ]);
  expect(reasons.join()).toContain('would go from 2 replicas to 1');
});

it("edits a post-renderer's patch that ends an overlay's file without a line end", async () => {
  const patch = `  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Deployment, name: web}
            patch: |
              apiVersion: apps/v1
              kind: Deployment
              metadata:
                name: web`;
  const root = project({
    ...web(`${deployment()}---\n${SERVICE}`, '', 'vendor/web'),
    'own/.git/HEAD': '',
    'own/kustomization.yaml': 'resources: [web.yaml]\npatches: [{path: own.yaml}]\n',
    'own/web.yaml': VENDORS_RELEASE,
    'own/own.yaml': `${RELEASE}${patch}`,
  });
  expect((await fixed(`${root}/own`, [...VENDOR, ...DELAY])).left).toEqual([]);
  expect(contentsOf(root)['own/own.yaml']).toMatch(/patch: \|\n[^]*preStop:[^]*\S$/);
});
