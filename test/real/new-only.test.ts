import { describe, expect, it } from 'vitest';
import { check } from '../../src/index.ts';
import { repository } from '../support/git-repository.ts';
import { budget, chart, deployment } from '../support/project.ts';

const SHARED = {
  ...chart('web'),
  'web/values.yaml': '{ replicas: 2, tag: 1 }',
  'web/templates/web.yaml': deployment('NAME')
    .replaceAll('NAME', '{{ .Release.Name }}')
    .replace('replicas: 2', 'replicas: {{ .Values.replicas }}')
    .replace(/image: .*/, 'image: web:{{ .Values.tag }}'),
  ...chart('guard'),
  'guard/templates/budget.yaml': budget(1, 'a'),
};

const application = (name: string, path: string, namespace: string, values = '{}') => `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name}, namespace: argocd }
spec:
  destination: { name: prod, namespace: ${namespace} }
  source: { repoURL: "https://git.example.com/ops.git", path: ${path}, helm: { valuesObject: ${values} } }
`;

const applications = (values?: string) => ({
  'apps.yaml': [
    application('a', 'web', 'shop', values),
    application('guard', 'guard', 'shop'),
    application('b', 'web', 'other'),
  ].join(''),
});

async function compared(committed: Record<string, string>, changed: Record<string, string>) {
  const result = await check({
    cwd: repository(committed, changed),
    against: 'main',
    newOnly: true,
    advice: false,
  });
  return {
    found: result.findings.map(({ rule }) => rule),
    changes: result.changes?.map(({ name, type }) => `${name} ${type}`),
    untouched: result.newOnly?.untouched,
    problems: result.problems.length,
  };
}

describe('--new-only against a commit', () => {
  const committed = { ...SHARED, ...applications() };

  it('renders only the Application that changed, of several in one file', async () => {
    expect(await compared(committed, applications('{ tag: 2 }'))).toEqual({
      found: [],
      changes: ['a rolls'],
      untouched: 2,
      problems: 0,
    });
  });

  it('renders each release of a chart that changed', async () => {
    expect(
      await compared(committed, { 'web/values.yaml': '{ replicas: 2, tag: 2 }' }),
    ).toMatchObject({ changes: ['a rolls', 'b rolls'], untouched: 1 });
  });

  it('finds the pods of an untouched release under a changed budget', async () => {
    expect(
      await compared(committed, { 'guard/templates/budget.yaml': budget(2, 'a') }),
    ).toMatchObject({ found: ['budget-allows-nothing'], changes: [], untouched: 1 });
  });

  it('finds the budget of an untouched release over fewer pods', async () => {
    expect(await compared(committed, applications('{ replicas: 1 }'))).toMatchObject({
      found: ['budget-allows-nothing'],
      changes: ['a scales'],
    });
  });

  it('tells a removed release from one that no longer renders', async () => {
    const broken = { 'guard/templates/budget.yaml': '{{ fail "no" }}' };
    expect(await compared(committed, broken)).toMatchObject({ changes: [], problems: 1 });
    expect(
      await compared(committed, { 'apps.yaml': application('guard', 'guard', 'other') }),
    ).toMatchObject({ changes: ['a goes', 'b goes'], problems: 0 });
  });

  it('takes what a chart prints at random for no change', async () => {
    const random = {
      ...SHARED,
      'web/templates/web.yaml': SHARED['web/templates/web.yaml'].replace(
        '.Values.tag',
        'randAlpha 9',
      ),
    };
    const withValues = (text: string) => compared(random, { 'web/values.yaml': text });
    expect((await withValues('{ replicas: 2 }')).changes).toEqual([]);
    expect((await withValues('{ replicas: 3 }')).changes).toEqual([
      'release-name scales',
      'release-name may-roll',
    ]);
  });
});

describe('--new-only skips no release whose input changed', () => {
  it('follows the patch file of a helmfile', async () => {
    const files = (tag: number, replicas: number) => ({
      'helmfile.yaml': `releases:
- { name: a, namespace: shop, chart: ./web, strategicMergePatches: [patch.yaml] }
- { name: b, namespace: other, chart: ./web, values: [{ tag: ${tag} }] }`,
      'patch.yaml': `{ apiVersion: apps/v1, kind: Deployment, metadata: { name: a }, spec: { replicas: ${replicas} } }`,
    });
    const { changes } = await compared({ ...SHARED, ...files(1, 2) }, files(2, 3));
    expect(changes).toEqual(['a scales', 'b rolls']);
  });

  it.each(['overlay/values.yaml', 'overlay/charts/web/values.yaml'])(
    "follows %s, which a kustomization's generator inflates",
    async (changed) => {
      const others = (values: string) => ({ 'b.yaml': application('b', 'web', 'other', values) });
      const committed = {
        ...SHARED,
        ...Object.fromEntries(
          Object.entries(SHARED)
            .filter(([name]) => name.startsWith('web/'))
            .map(([name, text]) => [`overlay/charts/${name}`, text]),
        ),
        ...others('{}'),
        'a.yaml': application('a', 'overlay', 'shop').replace(/, helm: .*\} \}/, ' }'),
        'overlay/kustomization.yaml': 'generators: [chart.yaml]',
        'overlay/chart.yaml':
          '{ apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: { name: a }, name: web, releaseName: a, valuesFile: values.yaml }',
        'overlay/values.yaml': '{}',
      };
      const { changes } = await compared(committed, {
        ...others('{ tag: 2 }'),
        [changed]: '{ replicas: 3, tag: 1 }',
      });
      expect(changes).toEqual(['a scales', 'b rolls']);
    },
  );
});
