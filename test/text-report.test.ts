import { stripVTControlCharacters } from 'node:util';
import { describe, expect, it } from 'vitest';
import { manifests, objectsOf } from './support/manifests.ts';
import { blocked, deployment, project, seatrial, sound } from './support/project.ts';
import { RICH_MANIFEST } from './support/rich-manifest.ts';

const report = async (files, flags: string[] = [], env = {}) =>
  (await seatrial(project(files), ['check', '--kube-version', '1.33', ...flags], { env })).stdout;

describe('the text report', () => {
  it('gives findings, then the table, then what was not seen', async () => {
    const files = {
      'k8s/web.yaml': deployment(),
      'k8s/api.yaml': sound('api'),
      'k8s/budget.yaml': manifests('{ kind: PodDisruptionBudget, spec: { maxUnavailable: 1 } }'),
      'k8s/hook.yaml': manifests(`
        kind: Job
        metadata: { name: copy-assets }
        spec: { template: { metadata: { labels: { app: web } } } }`),
      'k8s/release.yaml': manifests('{ kind: HelmRelease, apiVersion: helm.toolkit.fluxcd.io/v2 }'),
    };
    expect(await report(files, ['-n', 'shop'])).toMatchInlineSnapshot(`
      "error  drain  budget-selects-unscalable
      Draining a node that runs Deployment shop/web will hang while a pod of Job
      copy-assets exists.

        ┌─ k8s/budget.yaml:7
      7 │     matchLabels:
        │     ^^^^^^^^^^^^ selects not only Deployment web but also Job copy-assets
        ┆       app: web
        ┌─ k8s/hook.yaml:8
      8 │       labels:
        │       ------- the pods of Job copy-assets have these labels
        ┆         app: web

        maxUnavailable 1 needs a replica count, and a Job has none, so Kubernetes
        allows no evictions. Its finished pods stay, and still count. A node group
        upgrade on EKS ends in PodEvictionFailure; GKE waits an hour, then deletes the
        pods anyway.
        help: give the pods of Job copy-assets labels that the budget does not select

                          deploy  drain  restart  upgrade  peak
        Deployment api      ?       ?       ?        ?      ✓
        Job copy-assets     ?       ?       ?        ?      ·
        Deployment web      ?       ✗       ?        ✗      ✓

        ✗ fails  · does not apply  ? not seen  ✓ clear

      Not seen
        - The image was not read, so how it starts, stops and answers probes is not
          known: Deployment shop/api (example.com/api), Job shop/copy-assets
          (example.com/copy-assets) and Deployment shop/web (example.com/web). That
          gives ? for deploy, drain, restart and upgrade, except where a workload has
          another verdict. Give --pull to read it from its registry, or name its
          Dockerfile or archive under images in seatrial.yaml.
        - Nodes, so it is assumed that pods which can run anywhere find room
        - Flux HelmReleases, whose charts were not rendered: HelmRelease web

      1 error and 0 warnings in 3 workloads.
      Coverage: 0 of 1 release rendered, 0 of 3 containers read.
      Checked for Kubernetes 1.33. --advice adds good practice. \`seatrial explain
      RULE\` says more.
      "
    `);
  });

  it.each([
    ['many findings', RICH_MANIFEST],
    ['long names', blocked('a-name-that-uses-nearly-all-that-kubernetes-allows-for-a-label')],
    ['long lines', blocked().replace('minAvailable: 2', `$& # ${'because '.repeat(20)}`)],
    ['one line of JSON', JSON.stringify({ kind: 'List', items: objectsOf(RICH_MANIFEST) })],
  ])('fits 80 columns with %s', async (_name, text) => {
    const lines = (await report({ 'all.yaml': text }, ['--advice'])).split('\n');
    expect(lines[0]).toMatch(/^error/);
    // A single word is never broken, so that it can be copied.
    expect(lines.filter((line) => line.length > 80 && line.trim().includes(' '))).toEqual([]);
  });

  it('hides advice until it is asked for', async () => {
    const files = { 'web.yaml': sound() };
    expect(await report(files)).not.toMatch(/^advice /m);
    expect(await report(files, ['--advice'])).toMatch(/^advice /m);
    expect(await report(files, ['--fail-on', 'advice'])).toMatch(/^advice /m);
  });

  it('gives a line each to the findings of a rule after its first 50', async () => {
    const yaml = Array.from({ length: 52 }, (_, at) => blocked(`app${at}`)).join('---\n');
    const text = await report({ 'a.yaml': yaml });
    expect(text.match(/^error {2}drain {2}budget-allows-nothing$/gm)).toHaveLength(50);
    expect(text).toMatch(
      /budget-allows-nothing, 2 more\n {2}a.yaml:\d+ .* app50 .*\n.* app51 .*\n\n/,
    );
    expect(text).toContain('52 errors');
  });

  it('shows only the rows with something to say in a large run', async () => {
    const many = {
      'many.yaml': Array.from({ length: 30 }, (_, at) => sound(`app${at}`)).join('---\n'),
    };
    expect(await report(many)).toMatch(/^ {2}30 workloads +\? +\? +\? +\? +✓$/m);
    const text = await report({ ...many, 'web.yaml': blocked() });
    expect(text.match(/^ {2}Deployment \S+/gm)).toEqual(['  Deployment web']);
    expect(text).toMatch(/^The others\n {2}30 workloads /m);
  });

  it('says when only the file is certain', async () => {
    const stdin = blocked().replaceAll(/^apiVersion/gm, '# Source: shop/templates/all.yaml\n$&');
    const { stdout } = await seatrial(project({}), ['check', '-'], { stdin });
    expect(stdout).toMatch(/┌─ shop\/templates\/all.yaml\n.*\(only the file is certain\)/);
  });

  it('has colour only when it is wanted, and says the same without', async () => {
    const files = { 'web.yaml': blocked() };
    const plain = await report(files);
    const coloured = await report(files, [], { FORCE_COLOR: '1' });
    expect(coloured).not.toBe(plain);
    expect(stripVTControlCharacters(coloured)).toBe(plain);
    expect(await report(files, [], { FORCE_COLOR: '1', NO_COLOR: '1' })).toBe(plain);
  });

  it("makes control characters in users' text harmless", async () => {
    const name = String.raw`"web\e[2J\r\nforged\u202e\x9b"`;
    const root = project({
      'a\u001b[31m\n.yaml': blocked(name).replace('minAvailable: 2', '$& # \u202e\u0085'),
      'b\u001b[31m/web.yaml': blocked(name),
      'c\u0007.yaml': 'apiVersion: v1\nkind: Pod\nspec: [',
      'd\u0007.yaml': 'apiVersion: v1\nkind: Pod\nspec: {{ .Spec }}',
    });
    const { stdout, stderr } = await seatrial(root, ['check', '--advice']);
    expect(stdout).toContain('web\ufffd[2J');
    expect(stderr).toContain('c\ufffd.yaml');
    expect(`${stdout}${stderr}`.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout).toContain('[2J forged');
  });
});
