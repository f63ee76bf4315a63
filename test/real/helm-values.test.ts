import { basename } from 'node:path';
import { expect, it } from 'vitest';
import {
  BLOCKED,
  budget,
  chart,
  checked,
  deployment,
  linesOf,
  project,
  seatrial,
  write,
} from '../support/project.ts';

const shop = (folder = 'shop') => ({
  ...chart(folder),
  [`${folder}/values.yaml`]: 'replicas: 2\npdb:\n  min: 1\n',
  [`${folder}/templates/web.yaml`]: deployment().replace(
    'replicas: 2',
    'replicas: {{ .Values.replicas }}',
  ),
  [`${folder}/templates/budget.yaml`]: budget(2).replace(
    'minAvailable: 2',
    'minAvailable: {{ .Values.pdb.min }}',
  ),
});
const TEMPLATE = 'shop/templates/budget.yaml: minAvailable: {{ .Values.pdb.min }}';

it('points at the value of an environment, and shows no other value of its line', async () => {
  const line = 'pdb: { token: hunter2, min: 2, user: web } # swordfish';
  const root = project({ ...shop(), 'shop/values-prod.yaml': line });
  const { findings, stdout } = await checked(root);
  expect(linesOf(root, findings[0]).slice(0, 2)).toEqual([
    `shop/values-prod.yaml: ${line}`,
    TEMPLATE,
  ]);
  expect(findings[0].environments).toEqual(['prod']);
  expect(findings[0].excerpt?.text).toMatch(/min: 2/);
  expect(findings[0].excerpt?.text).not.toMatch(/web/);
  expect(stdout).not.toMatch(/hunter2|swordfish/);
});

it('shows a shared value once, and keeps the values of single environments apart', async () => {
  const root = project({
    ...shop(),
    'shop/values-common.yaml': 'pdb: { min: 2 }',
    'shop/values-dev.yaml': 'replicas: 1',
    'shop/values-test.yaml': 'replicas: 2',
    'shop/values-prod.yaml': 'pdb: { min: 2 }',
  });
  const { findings } = await checked(root);
  expect(findings.map((each) => [each.location.file, each.environments])).toEqual([
    ['shop/values-common.yaml', ['dev', 'test']],
    ['shop/values-prod.yaml', ['prod']],
  ]);
});

it('keeps an entry of a baseline, and an ignore of the template, when the value moves', async () => {
  const root = project({
    ...shop(),
    'shop/values.yaml': 'replicas: 2\npdb: { min: 2 }',
    'own.yml': 'a: 1',
  });
  const args = ['shop', '-f', 'own.yml'];
  await seatrial(root, ['check', ...args, '--baseline', 'base.json', '--update-baseline']);
  write(root, { 'own.yml': 'pdb: { min: 2 }' });
  expect((await checked(root, [...args, '--baseline', 'base.json'])).found).toEqual([]);
  for (const [path, found] of [
    ['own.yml', []],
    ['shop/templates/**', []],
    ['other/**', [BLOCKED]],
  ] as const) {
    write(root, { 'seatrial.yaml': `ignore: [{ path: "${path}", reason: known }]` });
    expect((await checked(root, args)).found).toEqual(found);
  }
});
const application = (name: string, helm: string) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name} }
spec:
  destination: { name: prod, namespace: ${name} }
  source:
    repoURL: https://git.example/shop.git
    path: shop
    helm:
      ${helm}
`;

it('points into Applications, and merges within their environment', async () => {
  const root = project({
    ...shop(),
    'shop/big.yaml': 'pdb: { min: 2 }',
    'apps/a.yaml': application('a', 'valueFiles: [big.yaml]'),
    'apps/b.yaml': application('b', 'valueFiles: [big.yaml]'),
    'apps/c.yaml': application('c', 'parameters:\n      - name: pdb.min\n        value: "2"'),
    'apps/d.yaml': application('d', 'values: |\n        pdb:\n          min: 2'),
  });
  const { findings } = await checked(root);
  expect(findings.map((each) => [linesOf(root, each)[0], each.workloads.length])).toEqual([
    ['apps/c.yaml: value: "2"', 1],
    ['apps/d.yaml: min: 2', 1],
    ['shop/big.yaml: pdb: { min: 2 }', 2],
  ]);
  expect((await seatrial(root, ['check'])).stdout).toContain(
    'hits: 2 workloads: Deployment a/web and Deployment b/web\n  in: prod\n',
  );
});

it('points into the repository for a chart that lies elsewhere', async () => {
  const fromShelf = (name: string, helm: string) =>
    application(name, helm).replace(
      'shop.git\n    path: shop',
      'charts\n    chart: shop\n    targetRevision: 1.0.0',
    );
  const shelf = project({ ...shop(), 'shop/values.yaml': 'replicas: 2\npdb: { min: 2 }' });
  const root = project({
    'a.yaml': fromShelf('a', 'valuesObject: { other: 1 }'),
    'b.yaml': fromShelf('b', 'valuesObject: { replicas: 1 }'),
    ...chart(
      'all',
      'dependencies: [{ name: shop, version: 1.0.0, repository: "https://git.example/charts" }]',
    ),
    'all/values.yaml': 'shop: { pdb: { min: 3 } }',
  });
  const { findings, stdout } = await checked(root, [
    '--source',
    `https://git.example/charts=${shelf}`,
  ]);
  expect(findings.map(({ location }) => location.file)).toEqual([
    'a.yaml',
    'all/values.yaml',
    'b.yaml',
  ]);
  expect(findings[2].excerpt?.text).toContain('replicas: 1');
  expect(findings[0].related[0].location.file).toBe('<shop-1.0.0>/templates/budget.yaml');
  expect(stdout).not.toContain(basename(shelf));
});
