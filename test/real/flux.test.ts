import { describe, expect, it } from 'vitest';
import {
  ENCRYPTED,
  fluxKustomization,
  fluxSource,
  helmRelease,
  OWN_SOURCE,
  stored,
} from '../support/flux.ts';
import {
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  linesOf,
  project,
} from '../support/project.ts';

const CHART = {
  ...chart('charts/web'),
  'charts/web/values.yaml': 'budget: { least: 1 }\nisSafe: false\n',
  'charts/web/templates/web.yaml': deployment(),
  'charts/web/templates/budget.yaml': budget('LEAST').replace(
    'LEAST',
    '{{ if .Values.isSafe }}1{{ else }}{{ .Values.budget.least }}{{ end }}',
  ),
};
const release = (spec: object, ofChart: object = {}) =>
  helmRelease('web', {
    chart: { spec: { chart: './charts/web', sourceRef: OWN_SOURCE, ...ofChart } },
    ...spec,
  });
const TO_TWO = {
  target: { kind: 'PodDisruptionBudget' },
  patch: '- { op: replace, path: /spec/minAvailable, value: 2 }',
};
const TWO = { budget: { least: 2 } };
const fromSecret = { kind: 'Secret', name: 'web' };

describe('Flux', () => {
  it('builds a folder without the load restrictor, and with its patches', async () => {
    const root = project({
      'apps/web.yaml': `${deployment()}---\n${budget(1)}`,
      'apps/base/kustomization.yaml': 'resources: [../web.yaml]',
      'clusters/prod/apps.yaml': fluxKustomization('apps', {
        path: './apps/base',
        targetNamespace: 'shop',
        patches: [TO_TWO],
      }),
    });
    const { found, problems, findings, result } = await checked(root);
    expect({ found, problems }).toEqual({ found: [BLOCKED], problems: [] });
    expect(result.workloads).toMatchObject([{ namespace: 'shop', environment: 'prod' }]);
    expect(linesOf(root, findings[0])[0]).toMatch(/^clusters\/prod\/apps.yaml/);
  });

  it('starts from a cluster whose own kustomization names files elsewhere', async () => {
    const root = project({
      'apps/web.yaml': `${deployment()}---\n${budget('"${LEAST}"')}`,
      'flux/apps.yaml': fluxKustomization('apps', {
        path: 'apps',
        postBuild: { substitute: { LEAST: '${TWO}' } },
      }),
      'flux/sync.yaml': fluxKustomization('flux-system', {
        path: 'clusters/prod',
        postBuild: { substitute: { TWO: '2' } },
      }),
      'clusters/prod/kustomization.yaml': 'resources: [../../flux/apps.yaml, ../../flux/sync.yaml]',
    });
    expect(await checked(root)).toMatchObject({
      found: [BLOCKED],
      problems: [],
      workloads: { length: 1 },
    });
  });

  it.each([
    ['inline values', release({ values: TWO }), [BLOCKED]],
    [
      'a post-renderer',
      release({ postRenderers: [{ kustomize: { patches: [TO_TWO] } }] }),
      [BLOCKED],
    ],
    [
      'a targetPath, which wins over inline values',
      release({
        values: { budget: { least: 1 } },
        valuesFrom: [{ ...fromSecret, valuesKey: 'n', targetPath: 'budget.least' }],
      }) + stored('Secret', 'web', { n: btoa('2') }),
      [BLOCKED],
    ],
    [
      'encrypted values',
      release({ values: TWO, valuesFrom: [fromSecret] }) +
        stored('Secret', 'web', { 'values.yaml': ENCRYPTED }),
      ['warning budget-allows-nothing'],
    ],
  ])('renders a release with %s', async (_, text, found) => {
    const root = project({ ...CHART, 'clusters/prod/web.yaml': text });
    expect(await checked(root)).toMatchObject({ found, problems: [], workloads: { length: 1 } });
  });

  it('puts the valuesFiles of a HelmChart in place of values.yaml', async () => {
    const root = project({
      ...CHART,
      'charts/web/values.yaml': 'isSafe: true\n',
      'settings/web.yaml': JSON.stringify(TWO),
      'clusters/prod/web.yaml':
        helmRelease('web', { chartRef: { kind: 'HelmChart', name: 'web' } }) +
        fluxSource('HelmChart', 'web', {
          chart: 'charts/web',
          sourceRef: OWN_SOURCE,
          valuesFiles: ['settings/web.yaml'],
        }),
    });
    expect(await checked(root)).toMatchObject({ found: [BLOCKED], problems: [] });
  });

  it('takes values from a generated ConfigMap, after substitution', async () => {
    const root = project({
      ...CHART,
      'clusters/prod/apps.yaml': fluxKustomization('apps', {
        path: 'apps',
        postBuild: { substitute: { LEAST: '2' } },
      }),
      'apps/release.yaml': release({ valuesFrom: [{ kind: 'ConfigMap', name: 'web' }] }),
      'apps/values.yaml': 'budget:\n  least: ${LEAST}\n',
      'apps/names.yaml':
        'nameReference: [{ kind: ConfigMap, fieldSpecs: [{ kind: HelmRelease, path: spec/valuesFrom/name }] }]',
      'apps/kustomization.yaml': JSON.stringify({
        namespace: 'shop',
        resources: ['release.yaml'],
        configurations: ['names.yaml'],
        configMapGenerator: [{ name: 'web', files: ['values.yaml'] }],
      }),
    });
    expect(await checked(root)).toMatchObject({ found: [BLOCKED], problems: [] });
  });
});
