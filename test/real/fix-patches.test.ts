import { describe, expect, it } from 'vitest';
import { contentsOf, fixed } from '../support/fixing.ts';
import { manifests } from '../support/manifests.ts';
import { project } from '../support/project.ts';
import { IS_WHOLE } from '../support/sample.ts';

const SIDECAR = ['--unsafe', '--rule', 'sidecar-exits-first'];
const POD = '/spec/template/spec';
const PROXY = '{name: sql, image: cloud-sql-proxy:2}';
const INIT = '{name: init, image: init:1}';
const workload = (pod = '', name = 'web') =>
  manifests(`{kind: Deployment, metadata: {name: ${name}}, spec: {template: {spec: {${pod}}}}}`);
const step = (path: string, value: string) =>
  `- op: add\n  path: ${POD}/${path}\n  value: ${value}\n`;
const patched = (patch: string, base = workload()) =>
  project({
    'kustomization.yaml':
      'resources: [web.yaml]\npatches: [{path: patch.yaml, target: {kind: Deployment}}]\n',
    'web.yaml': base,
    'patch.yaml': patch,
  });
const NATIVE = '{name: sql, image: cloud-sql-proxy:2, restartPolicy: Always}';

describe('a sidecar that a JSON patch adds', () => {
  it('is moved in that patch, with the steps that count containers', async () => {
    const root = patched(
      step('containers/1', PROXY) +
        step('containers/2', '{name: log, image: log:1}') +
        step('containers/1/tty', 'true'),
      workload(`initContainers: [${INIT}]`),
    );
    await fixed(root, SIDECAR);
    expect(contentsOf(root)['patch.yaml']).toBe(
      step('initContainers/-', NATIVE) +
        step('containers/1', '{name: log, image: log:1}') +
        step('initContainers/1/tty', 'true'),
    );
  });

  it.runIf(IS_WHOLE).each([
    [
      'starts the list',
      step('containers/-', PROXY),
      `- op: add\n  path: ${POD}/initContainers\n  value:\n    - ${NATIVE}\n`,
    ],
    [
      'keeps its lines and comments',
      `- op: add\n  path: ${POD}/containers/1\n  value:\n    name: sql # ours\n    image: cloud-sql-proxy:2\n`,
      `- op: add\n  path: ${POD}/initContainers\n  value:\n    - name: sql # ours\n      image: cloud-sql-proxy:2\n      restartPolicy: Always\n`,
    ],
    [
      'joins the list that a later step writes',
      step('containers/0', PROXY) + step('initContainers', `[${INIT}]`),
      step('initContainers', `[${INIT}, ${NATIVE}]`),
    ],
  ])('%s', async (_, before, after) => {
    const root = patched(before);
    await fixed(root, SIDECAR);
    expect(contentsOf(root)['patch.yaml']).toBe(after);
  });

  it.runIf(IS_WHOLE)("stays if another workload's init containers would be lost", async () => {
    const other = workload(`initContainers: [${INIT}]`, 'api');
    const root = patched(step('containers/-', PROXY), `${workload()}---\n${other}`);
    const { edits, reasons } = await fixed(root, SIDECAR);
    expect(edits).toEqual([]);
    expect(reasons.join()).toContain('would be lost');
  });
});

describe.runIf(IS_WHOLE)('a sidecar', () => {
  it('is moved in the strategic merge patch that adds it', async () => {
    const root = patched(workload(`containers: [${PROXY}]`));
    expect((await fixed(root, SIDECAR)).left).toEqual([]);
    expect(contentsOf(root)['patch.yaml']).toMatch(/initContainers:[^]*restartPolicy: Always/);
  });

  it('takes the steps that change it along, when it moves in the base', async () => {
    const root = patched(
      step('containers/1/tty', 'true'),
      workload(`containers: [{name: web}, ${PROXY}, {name: log}]`),
    );
    await fixed(root, SIDECAR);
    expect(contentsOf(root)['patch.yaml']).toBe(step('initContainers/0/tty', 'true'));
  });
});
