import { describe, expect, it } from 'vitest';
import { contentsOf, fixed, promised } from './support/fixing.ts';
import { stored } from './support/flux.ts';
import { manifests } from './support/manifests.ts';
import { budget, deployment, project } from './support/project.ts';

const BUDGET = ['--unsafe', '--rule', 'budget-allows-nothing'];
const deploying = (postBuild: string, name = 'apps') => `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ${name}, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./${name}
  postBuild:
    ${postBuild}
`;
const giving = (...lines: string[]) => deploying(['substitute:', ...lines].join('\n      '));
const from = (kind: string, name?: string) =>
  deploying(`substituteFrom: [{kind: ${kind}, name: own}]`, name);
const app = (least = '"${LEAST}"') => ({ 'apps/web.yaml': `${deployment()}---\n${budget(least)}` });
const withContainer = (fields: string) =>
  manifests(`{kind: Deployment, spec: {template: {spec: {containers: [{name: web, ${fields}}]}}}}`);

describe("a value that Flux's postBuild gives", () => {
  it('is changed for the cluster that has the fault, as check promises', async () => {
    const root = project({
      ...app(),
      'clusters/prod/apps.yaml': giving('LEAST: "2"'),
      'clusters/test/apps.yaml': giving('LEAST: "0"'),
    });
    expect(await promised(root)).toEqual({ safe: 0, unsafe: 1 });
    expect((await fixed(root, BUDGET)).edits).toEqual([
      'clusters/prod/apps.yaml - LEAST: "2"',
      'clusters/prod/apps.yaml + LEAST: "1"',
    ]);
  });

  it('is changed in its ConfigMap', async () => {
    const root = project({
      ...app(),
      'clusters/prod/apps.yaml': from('ConfigMap'),
      'clusters/prod/own.yaml': stored('ConfigMap', 'own', { LEAST: '2' }),
    });
    expect((await fixed(root, BUDGET)).left).toEqual([]);
    expect(contentsOf(root)['clusters/prod/own.yaml']).toContain('"LEAST":"1"');
  });

  it('is changed in its default, where nothing sets it', async () => {
    const root = project({ ...app('"${LEAST:=2}"'), 'clusters/prod/apps.yaml': giving('A: b') });
    expect((await fixed(root, BUDGET)).edits.at(-1)).toContain('${LEAST:=1}');
  });

  it('stays if it also gives the replicas', async () => {
    const root = project({
      'apps/web.yaml': app()['apps/web.yaml'].replace('replicas: 2', 'replicas: ${LEAST}'),
      'clusters/prod/apps.yaml': giving('LEAST: "2"'),
    });
    expect((await fixed(root, BUDGET)).edits.at(-1)).toBe('apps/web.yaml + maxUnavailable: 1');
  });

  it('stays if another Kustomization reads it too', async () => {
    const root = project({
      ...app(),
      'more/api.yaml': `${deployment('api').replace('replicas: 2', 'replicas: 5')}---\n${budget('"${LEAST}"', 'api')}`,
      'clusters/prod/apps.yaml': `${from('ConfigMap')}---\n${from('ConfigMap', 'more')}`,
      'clusters/prod/own.yaml': stored('ConfigMap', 'own', { LEAST: '2' }),
    });
    const { edits, reasons } = await fixed(root, BUDGET);
    expect(edits).toEqual([]);
    expect(reasons.join()).toContain('shares the variable LEAST');
  });

  it('is copied as its variable, which may come from a Secret', async () => {
    const root = project({
      'apps/web.yaml': withContainer(
        'livenessProbe: {httpGet: {path: "/up?key=${KEY}", port: 80}}',
      ),
      'clusters/prod/apps.yaml': from('Secret'),
      'clusters/prod/own.yaml': stored('Secret', 'own', { KEY: btoa('hush') }),
    });
    const { edits, stdout } = await fixed(root, ['--unsafe', '--rule', 'slow-start-killed']);
    expect(edits.join()).toMatch(/startupProbe.*\$\{KEY\}/);
    expect(stdout).not.toContain('hush');
  });

  it("is never written out to edit a Secret's script", async () => {
    const script = 'echo hush; gunicorn app:app';
    const root = project({
      'apps/web.yaml': withContainer('image: python:3.13-slim, command: [sh, -c, "${START}"]'),
      'clusters/prod/apps.yaml': from('Secret'),
      'clusters/prod/own.yaml': stored('Secret', 'own', { START: btoa(script) }),
    });
    const { stdout, reasons } = await fixed(root, ['--unsafe', '--rule', 'signal-not-delivered']);
    expect(stdout + contentsOf(root)['apps/web.yaml']).not.toContain('hush');
    expect(reasons.join()).toContain('Change it where it is set');
  });

  it('keeps its place in a text that is edited around it', async () => {
    const script = 'echo ${KEY} $$HOME';
    const root = project({
      'apps/web.yaml': withContainer(
        `image: python:3.13-slim, command: [sh, -c, "${script}; gunicorn \${KEY}:app"]`,
      ),
      'clusters/prod/apps.yaml': giving('KEY: hush'),
    });
    const { left, reasons } = await fixed(root, ['--unsafe', '--rule', 'signal-not-delivered']);
    expect([...left, ...reasons]).toEqual([]);
    expect(contentsOf(root)['apps/web.yaml']).toContain(`${script}; exec gunicorn \${KEY}:app`);
  });
});
