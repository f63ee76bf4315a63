import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { contentsOf, fixed, promised } from '../support/fixing.ts';
import { dedent, manifests } from '../support/manifests.ts';
import { chart, deployment, project, seatrial } from '../support/project.ts';
import { objectsInText } from '../support/rule-case.ts';

const OLD_JOB = manifests('{ apiVersion: batch/v1beta1, kind: CronJob }');
const AUTOSCALER = manifests('kind: HorizontalPodAutoscaler');
const SERVICE = manifests('kind: Service');

describe('in a chart', () => {
  const withTemplate = (template, values = '', more = {}) =>
    project({
      ...chart('c'),
      'c/values.yaml': values,
      'c/templates/t.yaml': dedent(template),
      ...more,
    });

  it('promises what it makes through values', async () => {
    const root = project({});
    execFileSync('helm', ['create', join(root, 'web')]);
    const { safe, unsafe } = await promised(root, ['--advice']);
    expect(safe + unsafe).toBeGreaterThan(0);
  });

  it('converts an Ingress inside its loops, and keeps its expressions', async () => {
    const root = withTemplate(
      `{{- if .Values.hosts }}
apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: {{ .Release.Name }}
spec:
  rules:
  {{- range .Values.hosts }}
    - host: {{ . | quote }}
      http:
        paths:
          - path: /
            backend:
              serviceName: {{ $.Release.Name }} # ours
              servicePort: http
  {{- end }}
{{- end }}`,
      'hosts: [a.example.com, b.example.com]',
      { 'c/templates/d.yaml': deployment() },
    );
    const { left } = await fixed(root);
    expect(left).toEqual([]);
    expect(contentsOf(root)['c/templates/t.yaml']).toContain(`
          - path: /
            pathType: ImplementationSpecific
            backend:
              service:
                name: {{ $.Release.Name }} # ours
                port:
                  name: http
  {{- end }}`);
  });

  const oldAutoscaler = `apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  maxReplicas: 5
  metrics:
    {{- if .Values.cpu }}
    - type: Resource
      resource:
        name: cpu
        targetAverageUtilization: {{ .Values.cpu }}
    {{- end }}
    {{- if .Values.memory }}
    - type: Resource
      resource:
        name: memory
        targetAverageUtilization: {{ .Values.memory }}
    {{- end }}`;

  it('converts the branches that these values leave out', async () => {
    const root = withTemplate(oldAutoscaler, 'cpu: 80');
    await fixed(root, ['--rule', 'removed-api']);
    const rendered = execFileSync('helm', ['template', 'c', '--set', 'memory=70'], {
      cwd: root,
      encoding: 'utf8',
    });
    expect(rendered).toMatch(/name: memory\s+target:\s+type: Utilization\s+averageUtilization: 70/);
  });

  it('converts nothing if it cannot convert a branch that is left out', async () => {
    const root = withTemplate(`apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: web
spec:
  rules:
    - host: example.com
  {{- if .Values.port }}
  backend:
    serviceName: web
    servicePort: {{ .Values.port }}
  {{- end }}`);
    expect(await fixed(root, ['--rule', 'removed-api'])).toMatchObject({
      edits: [],
      reasons: [expect.stringContaining('these values leave out')],
    });
  });

  it('sets no limits of a rolling update where values choose the strategy', async () => {
    const template = deployment()
      .replace('apps/v1', 'extensions/v1beta1')
      .replace('replicas: 2', 'strategy:\n    type: {{ .Values.type }}');
    const root = withTemplate(template, 'type: RollingUpdate');
    expect(await fixed(root, ['--rule', 'removed-api'])).toMatchObject({
      edits: [],
      reasons: ['In the template, spec.strategy.type depends on the value type.'],
    });
  });

  it('edits a template in which an action prints the first of some labels', async () => {
    const template = OLD_JOB.replace(
      'metadata:\n',
      '$&  labels: {{- toYaml .Values.labels | nindent 4 }}\n    tier: jobs\n',
    );
    expect((await fixed(withTemplate(template, 'labels: { a: b }'))).edits).toEqual([
      'c/templates/t.yaml - apiVersion: batch/v1beta1',
      'c/templates/t.yaml + apiVersion: batch/v1',
    ]);
  });

  it('copies expressions into a selector, and not what they came to', async () => {
    const template = manifests('{ kind: Deployment, spec: { selector: null } }').replace(
      'app: web',
      'app: {{ .Release.Name }}',
    );
    expect((await fixed(withTemplate(template))).edits).toContain(
      'c/templates/t.yaml + app: {{ .Release.Name }}',
    );
  });

  it('adds to what `helm create` makes, outside its conditions', async () => {
    const root = project({});
    execFileSync('helm', ['create', 'c'], { cwd: root });
    const { edits, left } = await fixed(root, ['--rule', 'no-drain-delay']);
    expect(left).toEqual([]);
    expect(edits).toHaveLength(5);
    const rendered = execFileSync(
      'helm',
      ['template', 'c', '--set', 'livenessProbe=null,readinessProbe=null'],
      { cwd: root, encoding: 'utf8' },
    );
    expect(rendered).toMatch(/preStop:\s+sleep:\s+seconds: 5/);
  });

  it('gives what `helm create` makes a startup probe that follows any liveness probe', async () => {
    const root = project({});
    execFileSync('helm', ['create', 'c'], { cwd: root });
    expect((await fixed(root, ['--unsafe', '--rule', 'slow-start-killed'])).left).toEqual([]);
    const startupProbeWith = (values: string) =>
      objectsInText(
        execFileSync('helm', ['template', 'c', '--set', values], { cwd: root, encoding: 'utf8' }),
      )
        .find(({ kind }) => kind === 'Deployment')
        ?.field.valueAt('spec', 'template', 'spec', 'containers', 0, 'startupProbe');
    expect(startupProbeWith('livenessProbe.httpGet=null,livenessProbe.grpc.port=9000')).toEqual({
      grpc: { port: 9000 },
      periodSeconds: 5,
      failureThreshold: 120,
    });
    expect(startupProbeWith('livenessProbe=null')).toBeUndefined();
  });

  it.each([
    ['livenessProbe: {{- toYaml .Values.probe | nindent 12 }}', true],
    ['livenessProbe:\n{{ .Values.probe | toYaml | indent 12 }}', true],
    ['livenessProbe:\n            {{- toYaml (omit .Values.probe "on") | nindent 12 }}', true],
    [
      'livenessProbe:\n            {{- toYaml .Values.probe | nindent 12 }}\n            timeoutSeconds: 9',
      false,
    ],
  ])('copies the probe of %j only if it can copy all of it', async (probe, isCopied) => {
    const template = deployment().replace(/^( +)image: .*/m, `$&\n$1${probe}`);
    const root = withTemplate(template, 'probe: {tcpSocket: {port: 80}}');
    const { left } = await fixed(root, ['--unsafe', '--rule', 'slow-start-killed']);
    expect(left).toEqual(isCopied ? [] : ['refused slow-start-killed']);
  });

  it('shows the change where a helper spells it out', async () => {
    const template = deployment().replace('replicas: 2', '{{- include "count" . | nindent 2 }}');
    const root = withTemplate(`${template}---\n${AUTOSCALER}`, '', {
      'c/templates/_h.tpl': '{{ define "count" }}replicas: 2{{ end }}',
    });
    const { edits, result } = await fixed(root, ['--unsafe', '--rule', 'replicas-with-autoscaler']);
    expect(edits).toEqual([]);
    expect(result.left).toMatchObject([{ change: expect.stringContaining('-   replicas: 2') }]);
  });

  it('leaves a vendored chart alone', async () => {
    const root = project({
      ...chart('c'),
      ...chart('c/charts/sub'),
      'c/charts/sub/templates/t.yaml': OLD_JOB,
    });
    expect(await fixed(root)).toMatchObject({
      edits: [],
      reasons: [expect.stringContaining('vendored')],
    });
  });
});

describe('under Kustomize', () => {
  it("adds an object to a shared base without any overlay's namespace or prefix", async () => {
    const root = project({
      'base/kustomization.yaml': 'resources: [a.yaml]\n',
      'base/a.yaml': manifests('{ kind: Deployment, spec: { replicas: 2 } }\n---\nkind: Service'),
      'dev/kustomization.yaml': 'resources: [../base]\nnamespace: dev\nnamePrefix: dev-\n',
      'prod/kustomization.yaml': 'resources: [../base]\nnamespace: prod\n',
    });
    const { edits, left } = await fixed(root, ['--unsafe', '--rule', 'no-budget']);
    expect(left).toEqual([]);
    expect(edits).toContain('base/a.yaml + kind: PodDisruptionBudget');
    expect(edits.filter((edit) => /dev|prod/.test(edit))).toEqual([]);
  });

  const withOverlays = (base, overlays) =>
    project({
      'base/kustomization.yaml': 'resources: [a.yaml]\n',
      'base/a.yaml': base,
      'dev/kustomization.yaml': 'resources: [../base]\nnamePrefix: dev-\n',
      ...overlays,
    });

  it('promises one fix for a base, unless an overlay stands in its way', async () => {
    const shared = withOverlays(OLD_JOB, { 'prod/kustomization.yaml': 'resources: [../base]\n' });
    expect(await promised(shared)).toEqual({ safe: 1, unsafe: 0 });
    const patched = withOverlays(OLD_JOB, {
      'test/kustomization.yaml': aimedAt(['kind: CronJob', 'version: v1beta.*']),
    });
    expect(await promised(patched)).toEqual({ safe: 0, unsafe: 0 });
  });

  it('edits a base once for all of its overlays', async () => {
    const { edits, result } = await fixed(
      withOverlays(OLD_JOB, { 'prod/kustomization.yaml': 'resources: [../base]\n' }),
    );
    expect(edits).toEqual([
      'base/a.yaml - apiVersion: batch/v1beta1',
      'base/a.yaml + apiVersion: batch/v1',
    ]);
    expect(result.fixed).toMatchObject([{ units: ['dev', 'prod'] }]);
  });

  const aimedAt = (target) =>
    `resources: [../base]\npatches:\n  - patch: '[{"op": "add", "path": "/spec/suspend", "value": true}]'\n    target:\n      ${target.join('\n      ')}\n`;

  it('converts the patches that find an object by its version', async () => {
    const root = withOverlays(OLD_JOB, {
      'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]\n',
      'prod/p.yaml':
        'apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: { name: web }\nspec: { suspend: false }\n',
      'test/kustomization.yaml': aimedAt(['kind: CronJob', 'version: v1beta1']),
    });
    const { edits, left } = await fixed(root);
    expect(left).toEqual([]);
    expect(edits.filter((edit) => edit.includes(' + ')).toSorted()).toEqual([
      'base/a.yaml + apiVersion: batch/v1',
      'prod/p.yaml + apiVersion: batch/v1',
      'test/kustomization.yaml + version: v1',
    ]);
  });

  it('converts nothing that a patch would no longer find', async () => {
    const root = withOverlays(OLD_JOB, {
      'test/kustomization.yaml': aimedAt(['kind: CronJob', 'version: v1beta.*']),
    });
    expect(await fixed(root)).toMatchObject({
      edits: [],
      reasons: [expect.stringContaining('CronJob web of test would change in other ways too')],
    });
  });

  it('pins no base to the architecture of one overlay', async () => {
    const root = withOverlays(deployment(), {
      'edge/kustomization.yaml':
        'resources: [../base]\nimages: [{ name: example.com/web, newTag: 1-arm64 }]\n',
    });
    expect(await fixed(root, ['--unsafe', '--rule', 'architecture-unpinned'])).toMatchObject({
      edits: [],
      reasons: [expect.stringContaining('Deployment dev-web of dev would change too')],
    });
  });

  it("turns no other overlay's minAvailable into its maxUnavailable", async () => {
    const budget = manifests('{ kind: PodDisruptionBudget, spec: { minAvailable: 50% } }');
    const root = withOverlays(`${deployment()}---\n${budget}`, {
      'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]\n',
      'prod/p.yaml': budget.replace('50%', '100%'),
    });
    expect(await fixed(root, ['--unsafe'])).toMatchObject({
      edits: [],
      reasons: [expect.stringContaining('PodDisruptionBudget dev-web of dev would change too')],
    });
  });

  it("adds to the list of a patch that replaces the base's", async () => {
    const tolerating = (key) =>
      deployment().replace(/( +)containers:/, `$1tolerations:\n$1  - key: ${key}\n$&`);
    const root = withOverlays(tolerating('spot'), {
      'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]\n',
      'prod/p.yaml': tolerating('node-role.kubernetes.io/master'),
    });
    expect((await fixed(root, ['--unsafe', '--rule', 'deprecated-node-label'])).edits).toEqual([
      'prod/p.yaml + - key: node-role.kubernetes.io/control-plane',
    ]);
  });

  it('gives no base a hook to which an overlay adds another', async () => {
    const root = withOverlays(`${deployment()}---\n${SERVICE}`, {
      'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]\n',
      'prod/p.yaml': dedent(`
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web }
        spec: { template: { spec: { containers: [{ name: web, lifecycle: { preStop: { exec: { command: [sleep, "9"] } } } }] } } }`),
    });
    expect(await fixed(root, ['--rule', 'no-drain-delay'])).toMatchObject({
      edits: [],
      reasons: [expect.stringContaining('invalid-value would fire in prod')],
    });
  });

  it('edits the inline patch that set the field', async () => {
    const base = `${deployment()}---\n${manifests('{ kind: PodDisruptionBudget, spec: { maxUnavailable: 1 } }')}`;
    const root = withOverlays(base, {
      'prod/kustomization.yaml': dedent(`
        resources: [../base]
        patches:
          - target: { kind: PodDisruptionBudget }
            patch: |-
              - op: replace
                path: /spec/maxUnavailable
                value: 0 # never`),
    });
    expect((await fixed(root, ['--unsafe'])).edits).toEqual([
      'prod/kustomization.yaml - value: 0 # never',
      'prod/kustomization.yaml + value: 1 # never',
    ]);
  });

  it('writes a new budget as the base would have it', async () => {
    const root = withOverlays(`${deployment()}---\n${SERVICE}`, {
      'dev/kustomization.yaml':
        'resources: [../base]\nnamePrefix: dev-\ncommonLabels: { tier: dev }\n',
    });
    const { edits, left } = await fixed(root, ['--unsafe', '--rule', 'no-budget']);
    expect(left).toEqual([]);
    expect(edits.join()).not.toContain('dev');
  });

  it('keeps the replicas that another overlay needs', async () => {
    const root = withOverlays(deployment(), {
      'prod/kustomization.yaml': 'resources: [../base, h.yaml]\n',
      'prod/h.yaml': AUTOSCALER,
    });
    expect(await fixed(root, ['--unsafe'])).toMatchObject({
      edits: [],
      reasons: [expect.stringContaining('would go from 2 replicas to 1')],
    });
  });

  it('edits the file that a ConfigMap is generated from', async () => {
    const root = project({
      'kustomization.yaml':
        'resources: [a.yaml]\nconfigMapGenerator: [{ name: fpm, files: [zz.conf] }]\n',
      'zz.conf': '[www]\npm.max_children = 4\n',
      'a.yaml': manifests(`
        kind: Deployment
        spec:
          template:
            spec:
              containers: [{ name: web, image: "php:8.3-fpm", volumeMounts: [{ name: v, mountPath: /usr/local/etc/php-fpm.d/zz.conf, subPath: zz.conf }] }]
              volumes: [{ name: v, configMap: { name: fpm } }]`),
    });
    expect((await fixed(root, ['--unsafe'])).edits).toEqual([
      'zz.conf + [global]',
      'zz.conf + process_control_timeout = 20s',
    ]);
  });
});

it.each(['.', 'k8s'])('prints a patch that git applies in %s', async (folder) => {
  const named = (name) => OLD_JOB.replace('name: web', `name: ${name}`);
  const files = {
    'k8s/a b.yaml': named('a').replaceAll('\n', '\r\n'),
    'k8s/"é".yaml': `\ufeff${named('b')}`,
    'k8s/end.yaml': `${named('c').replace(/^apiVersion.*\n/, '')}apiVersion: batch/v1beta1`,
    'k8s/wide.yaml': Buffer.from(`\ufeff${named('d')}`, 'utf16le'),
  };
  const [patched, written] = [project(files), project(files)];
  execFileSync('git', ['init', '--quiet'], { cwd: patched });
  const { stdout } = await seatrial(join(patched, folder), ['fix', '--diff']);
  execFileSync('git', ['apply'], { cwd: join(patched, folder), input: stdout, stdio: 'pipe' });
  expect((await fixed(written)).result.files).toHaveLength(4);
  expect(contentsOf(patched)).toEqual(contentsOf(written));
});
