import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { manifests } from '../support/manifests.ts';
import { chart, checked, project, seatrial } from '../support/project.ts';

const RANDOM = '{{ randAlphaNum 20 | b64enc }}';
const secret = (name: string, data: string, annotations = '') =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\n  annotations: {${annotations}}\ndata:\n  ${data}\n`;
const reader = (name: string, reference: string, ...names: string[]) =>
  manifests(
    `{kind: Deployment, metadata: {name: ${name}}, spec: {template: {spec: {containers: [{name: ${name}, envFrom: [${names.map((each) => `{${reference}: {name: ${each}}}`).join()}]}]}}}}`,
  );
const found = (name: string) => `(lookup "v1" "Secret" .Release.Namespace "${name}")`;
const reusing = (name: string) =>
  `password: {{ ${found(name)}.data | default dict | dig "password" (randAlphaNum 20 | b64enc) }}`;

const SECRETS = {
  random: secret('random', `password: ${RANDOM}`),
  kept: secret('kept', `password: ${RANDOM}`, 'helm.sh/resource-policy: keep'),
  'looked-up': secret('looked-up', reusing('looked-up')),
  misspelt: secret('misspelt', reusing('another')),
  'install-hook': secret('install-hook', `password: ${RANDOM}`, 'helm.sh/hook: pre-install'),
  'upgrade-hook': secret(
    'upgrade-hook',
    `password: ${RANDOM}`,
    'helm.sh/hook: "pre-install,pre-upgrade"',
  ),
  'only-if-absent': `{{- if not ${found('only-if-absent')} }}\n${secret('only-if-absent', `password: ${RANDOM}`)}{{- end }}`,
};
const chartOf = (folder: string, templates: Record<string, string>, values = '') => ({
  ...chart(folder),
  [`${folder}/values.yaml`]: values,
  ...Object.fromEntries(
    Object.entries(templates).map(([name, text]) => [`${folder}/templates/${name}.yaml`, text]),
  ),
});
const vault = (secrets: Record<string, string>) =>
  chartOf('vault', { ...secrets, web: reader('vault', 'secretRef', ...Object.keys(secrets)) });
const SETTINGS =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: shop\ndata:\n  LEVEL: {{ .Values.level }}\n';
const shop = (templates = {}) =>
  chartOf(
    'shop',
    { settings: SETTINGS, web: reader('shop', 'configMapRef', 'shop'), ...templates },
    'level: info',
  );
const job = (events: string, pod = '') =>
  manifests(
    `{kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: ${events}}}, spec: {template: {spec: {${pod}}}}}`,
  );
const WAITING = {
  migrate: job('post-install'),
  web: manifests(
    '{kind: Deployment, spec: {template: {spec: {initContainers: [{name: wait, image: kubectl, args: [wait, job/migrate]}]}}}}',
  ),
};

async function warnedOf(root: string, rule: string) {
  const { findings, problems } = await checked(root);
  expect(problems).toEqual([]);
  return findings
    .filter((each) => each.rule === rule)
    .map(({ object }) => object.name)
    .toSorted();
}

describe('on an API server', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  }, 120_000);
  afterAll(() => cluster?.down(), 60_000);

  const get = async (...args: string[]) =>
    JSON.parse(await cluster.kubectl(['get', ...args, '-o', 'json']));
  const deploy = (root: string, name: string, ...flags: string[]) =>
    cluster.succeed(['helm', 'upgrade', '--install', name, join(root, name), ...flags]);

  it('an upgrade replaces or deletes just the Secrets that are warned of', async () => {
    const root = project(vault(SECRETS));
    const passwords = async () => {
      await deploy(root, 'vault');
      const { items } = await get('secrets');
      return new Map(items.map(({ metadata, data }) => [metadata.name, data.password]));
    };
    const [before, after] = [await passwords(), await passwords()];
    const lost = Object.keys(SECRETS).filter((name) => before.get(name) !== after.get(name));
    expect(lost).toEqual(['random', 'kept', 'misspelt', 'upgrade-hook', 'only-if-absent']);
    expect(await warnedOf(root, 'secret-regenerated')).toEqual(lost.toSorted());
  });

  it('a change of settings rolls the pods only after the fix', async () => {
    const root = project(shop());
    const generationWith = async (level: string) => {
      await deploy(root, 'shop', `--set=level=${level}`);
      return (await get('deployment', 'shop')).metadata.generation;
    };
    expect(await warnedOf(root, 'config-change-rolls-nothing')).toEqual(['shop']);
    expect([await generationWith('info'), await generationWith('debug')]).toEqual([1, 1]);
    await seatrial(root, ['fix', '--unsafe', '--rule', 'config-change-rolls-nothing']);
    expect(readFileSync(join(root, 'shop/templates/web.yaml'), 'utf8')).toContain('sha256sum');
    expect(await warnedOf(root, 'config-change-rolls-nothing')).toEqual([]);
    expect([await generationWith('debug'), await generationWith('info')]).toEqual([2, 3]);
  });

  // No pod runs here, so each install times out. What matters is what it had created by then.
  it.each([
    ['post', WAITING, 'web', ['deployment.apps/web']],
    [
      'pre',
      {
        migrate: job('pre-install', 'serviceAccountName: web'),
        account: manifests('kind: ServiceAccount'),
      },
      'migrate',
      ['job.batch/migrate'],
    ],
  ])(
    'helm holds back what is needed beside a %s hook',
    async (name, templates, waiter, created) => {
      const root = project(chartOf(name, templates));
      expect(await warnedOf(root, 'hook-deadlock')).toEqual([waiter]);
      await expect(
        deploy(root, name, '-n', name, '--create-namespace', '--wait', '--timeout=1s'),
      ).rejects.toThrow();
      const names = await cluster.kubectl(['get', 'deploy,job,sa', '-n', name, '-o', 'name']);
      expect(names.split('\n').filter((each) => /web|migrate/.test(each))).toEqual(created);
    },
  );
});

describe('under a deployer', () => {
  const application = (more = '') => ({
    'app.yaml': `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: vault}, spec: {${more} source: {repoURL: "https://git.example.com/acme/shop", path: vault}, destination: {server: "https://kubernetes.default.svc", namespace: default}}}`,
  });
  const kept = { 'looked-up': SECRETS['looked-up'], 'install-hook': SECRETS['install-hook'] };

  it('Argo CD defeats lookup and hooks, unless it ignores the field', async () => {
    const ignoring =
      'ignoreDifferences: [{kind: Secret, jsonPointers: [/data/password]}], syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]},';
    const warned = (more: string) =>
      warnedOf(project({ ...vault(kept), ...application(more) }), 'secret-regenerated');
    expect(await warned('')).toEqual(['install-hook', 'looked-up']);
    expect(await warned(ignoring)).toEqual([]);
  });

  it('helmfile waits only when it is told to', async () => {
    const warned = (wait: boolean) =>
      warnedOf(
        project({
          ...chartOf('web', WAITING),
          'helmfile.yaml': `releases: [{name: web, chart: ./web, wait: ${wait}}]`,
        }),
        'hook-deadlock',
      );
    expect([await warned(true), await warned(false)]).toEqual([['web'], []]);
  });
});

it('answers lookup in a packed sub-chart, and takes a salted hash for no change', async () => {
  const hashed = secret('hashed', 'auth: {{ htpasswd "a" "b" | b64enc }}');
  const root = project({
    ...chart('top'),
    'top/charts/.keep': '',
    ...vault({ random: SECRETS.random, 'looked-up': SECRETS['looked-up'], hashed }),
  });
  execFileSync('tar', ['-czf', 'top/charts/vault-1.0.0.tgz', 'vault'], { cwd: root });
  rmSync(join(root, 'vault'), { recursive: true });
  expect(await warnedOf(root, 'secret-regenerated')).toEqual(['random']);
});

it.each([
  [
    'a checksum of another template',
    'checksum/a: {{ include (print $.Template.BasePath "/other.yaml") . | sha256sum }}',
    ['shop'],
  ],
  ['a checksum of the values', 'checksum/a: {{ toJson .Values | sha256sum }}', []],
  [
    'one checksum of another template, and one from a helper',
    'checksum/a: {{ include (print $.Template.BasePath "/other.yaml") . | sha256sum }}\n        {{- include "sum" . | nindent 8 }}',
    [],
  ],
  ['the revision', 'revision: "{{ .Release.Revision }}"', []],
])('judges pods that are annotated with %s', async (_name, annotation, warned) => {
  const web = reader('shop', 'configMapRef', 'shop').replace(
    /^ {4}metadata:\n/m,
    (line) => `${line}      annotations:\n        ${annotation}\n`,
  );
  expect(
    await warnedOf(
      project(
        shop({
          web,
          other: '{{ define "sum" }}checksum/b: {{ toJson .Values | sha256sum }}{{ end }}',
        }),
      ),
      'config-change-rolls-nothing',
    ),
  ).toEqual(warned);
});
