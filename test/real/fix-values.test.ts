import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { application, REMOTE } from '../support/argocd.ts';
import { contentsOf, fixed } from '../support/fixing.ts';
import { helmRelease, OWN_SOURCE } from '../support/flux.ts';
import { manifests } from '../support/manifests.ts';
import { budget, chart, deployment, project, seatrial } from '../support/project.ts';

const OLD = 'beta.kubernetes.io/os';
const NEW = 'kubernetes.io/os';
const LABEL = ['--rule', 'deprecated-node-label'];
const BUDGET = ['--unsafe', '--rule', 'budget-allows-nothing'];
const NO_BUDGET = ['--unsafe', '--rule', 'no-budget'];
const SERVICE = manifests('kind: Service');

const inPod = (lines, name) =>
  deployment(name).replace('      containers:', `${lines}\n      containers:`);
const SELECTING = inPod(
  '      {{- with .Values.nodes }}\n      nodeSelector: {{- toYaml . | nindent 8 }}\n      {{- end }}',
);
const LIMITED = `${deployment()}---\n${budget('LIMIT').replace(
  '  minAvailable: LIMIT',
  `  {{- if .Values.pdb.minAvailable }}
  minAvailable: {{ .Values.pdb.minAvailable }}
  {{- else }}
  maxUnavailable: {{ .Values.pdb.maxUnavailable }}
  {{- end }}`,
)}`;
const web = (template, values, folder = 'web') => ({
  ...chart(folder),
  [`${folder}/values.yaml`]: values,
  [`${folder}/templates/web.yaml`]: template,
});

describe('a value', () => {
  it('is edited in the file of the environment that has the fault, and no other', async () => {
    const root = project({
      ...web(
        LIMITED.replace('replicas: 2', 'replicas: {{ .Values.count }}'),
        'count: 2\npdb:\n  minAvailable: 2\n',
      ),
      'web/values-dev.yaml': '{} # As the chart has it.\n',
      'web/values-prod.yaml': 'count: 5\n',
    });
    const { edits, left } = await fixed(root, BUDGET);
    expect(left).toEqual([]);
    expect(edits).toEqual([
      'web/values-dev.yaml - {} # As the chart has it.',
      'web/values-dev.yaml + # As the chart has it.',
      'web/values-dev.yaml + pdb:',
      'web/values-dev.yaml + minAvailable: null',
      'web/values-dev.yaml + maxUnavailable: 1',
    ]);
  });

  it('is followed through a helper that is handed a part of the values', async () => {
    const part = (name) => inPod(`      {{- include "place" .Values.${name} | nindent 6 }}`, name);
    const root = project({
      ...web(
        `${part('api')}---\n${part('jobs')}`,
        `api:\n  where: {${NEW}: linux}\njobs:\n  where: {${OLD}: linux}\n`,
      ),
      'web/templates/_h.tpl':
        '{{- define "place" }}nodeSelector: {{ toJson (.where | default dict) }}{{ end }}',
    });
    expect((await fixed(root, LABEL)).edits).toEqual([
      `web/values.yaml - where: {${OLD}: linux}`,
      `web/values.yaml + where: {${NEW}: linux}`,
    ]);
  });

  it('is edited within its text, where the chart passes it through tpl', async () => {
    const template = inPod('      nodeSelector: {{- tpl .Values.nodes . | nindent 8 }}');
    const values = `nodes: |\n  team: {{ .Release.Name }}\n  ${OLD}: linux\n`;
    const root = project({ ...web(template, values), 'web/values-prod.yaml': 'a: 1\n' });
    expect((await fixed(root, LABEL)).edits).toEqual([
      `web/values.yaml - ${OLD}: linux`,
      `web/values.yaml + ${NEW}: linux`,
    ]);
  });

  it('is left if it also changes something else, or is given by --set', async () => {
    const copy =
      '---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {{ toJson .Values.nodes }}';
    const shared = project(web(`${SELECTING}${copy}`, `nodes: {${OLD}: linux}\n`));
    const given = project(web(SELECTING, 'nodes: {}\n'));
    const set = ['--set', `nodes.${OLD.replaceAll('.', '\\.')}=linux`];
    for (const run of [await fixed(shared, LABEL), await fixed(given, [...LABEL, ...set])])
      expect(run).toMatchObject({ edits: [], left: ['refused deprecated-node-label'] });
  });

  it("of a vendor's chart is set in its parent, in spite of a random password", async () => {
    const secret =
      '---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: x{{ randAlpha 9 }} }';
    const root = project({
      ...chart('all'),
      'all/values.yaml': 'web:\n  a: 1\n',
      ...web(`${LIMITED}${secret}`, 'pdb:\n  minAvailable: 2\n', 'all/charts/web'),
    });
    const { edits, left } = await fixed(root, BUDGET);
    expect(left).toEqual([]);
    expect(edits).toContain('all/values.yaml + maxUnavailable: 1');
  });
});

describe('the values of a deployer', () => {
  const nodes = { [OLD]: 'linux' };
  const ofChart = { spec: { chart: './web', sourceRef: OWN_SOURCE } };

  it.each([
    ['valuesObject', application({ path: 'web', helm: { valuesObject: { nodes } } })],
    ['values', application({ path: 'web', helm: { values: `nodes:\n  ${OLD}: linux\n` } })],
    ['a HelmRelease', helmRelease('web', { chart: ofChart, values: { nodes } })],
  ])('are edited in %s', async (_title, deployer) => {
    const root = project({
      ...REMOTE,
      ...web(SELECTING, 'nodes: {}\n'),
      'apps/web.yaml': deployer,
    });
    expect((await fixed(root, LABEL)).left).toEqual([]);
    expect(contentsOf(root)['apps/web.yaml'].replaceAll(/\s/g, '')).toBe(
      deployer.replace(OLD, NEW).replaceAll(/\s/g, ''),
    );
  });

  it('are edited in a parameter, which overrules every file', async () => {
    const template = `${deployment()}---\n${budget('LIMIT').replace('minAvailable: LIMIT', 'maxUnavailable: {{ .Values.most }}')}`;
    const helm = { parameters: [{ name: 'most', value: '0' }] };
    const root = project({
      ...REMOTE,
      ...web(template, 'most: 0\n'),
      'apps/web.yaml': application({ path: 'web', helm }),
    });
    expect((await fixed(root, BUDGET)).edits).toEqual([
      'apps/web.yaml - "value": "0"',
      'apps/web.yaml + "value": "1"',
    ]);
  });
});

describe('a missing budget', () => {
  const switched = (name) => `{{- if .Values.${name}.pdb.create }}\n${budget(1, name)}{{- end }}`;

  it("is added by the chart's own switch for that workload", async () => {
    const off = 'pdb:\n    create: false';
    const root = project({
      ...web(`${deployment()}---\n${SERVICE}`, `other:\n  ${off}\nweb:\n  ${off}\n`),
      'web/templates/other-pdb.yaml': switched('other').replaceAll('app: web', 'app: other'),
      'web/templates/pdb.yaml': switched('web'),
    });
    expect((await fixed(root, NO_BUDGET)).left).toEqual([]);
    expect(contentsOf(root)['web/values.yaml']).toBe(
      `other:\n  ${off}\nweb:\n  pdb:\n    create: true\n`,
    );
  });

  it("gets a template with the chart's helpers, in a patch that git applies", async () => {
    const root = project({ 'prod.yaml': 'replicaCount: 3\n' });
    execFileSync('helm', ['create', 'web'], { cwd: root });
    const args = ['web', '-f', 'prod.yaml', ...NO_BUDGET];
    const { stdout } = await seatrial(root, ['fix', '--diff', ...args]);
    execFileSync('git', ['apply'], { cwd: root, input: stdout });
    expect(contentsOf(root)['web/templates/pdb.yaml']).toContain(
      'name: {{ include "web.fullname" . }}',
    );
    expect(await fixed(root, args)).toMatchObject({ edits: [], left: [] });
  });

  it("gets one that stands in its workload's loop and conditions", async () => {
    const each = `${deployment()}---\n${SERVICE}`.replaceAll(': web', ': {{ $name }}');
    const template = `{{- range $key, $part := .Values.parts }}\n{{- if $part.isOn }}\n{{- $unused := 1 }}\n{{- $name := printf "%s-x" $key }}\n---\n${each}{{- end }}\n{{- end }}`;
    const root = project(
      web(template, 'parts: {a: {isOn: true}, b: {isOn: true}, c: {isOn: false}}\n'),
    );
    const { left } = await fixed(root, NO_BUDGET, ['web/templates/web-pdb.yaml']);
    expect(left).toEqual([]);
    expect(contentsOf(root)['web/templates/web-pdb.yaml']).not.toContain('$unused');
    const output = execFileSync('helm', ['template', 'web'], { cwd: root, encoding: 'utf8' });
    expect(output.match(/kind: PodDisruptionBudget/g)).toHaveLength(2);
  });
});

it('keeps replicas for the releases that switch the autoscaler off', async () => {
  const root = project({
    ...web(
      deployment().replace('replicas: 2', 'replicas: {{ .Values.count }}'),
      'count: 2\nscales: true\n',
    ),
    'web/templates/hpa.yaml': `{{- if .Values.scales }}\n${manifests('kind: HorizontalPodAutoscaler')}{{- end }}`,
  });
  expect((await fixed(root, ['--unsafe', '--rule', 'replicas-with-autoscaler'])).edits).toEqual([
    'web/templates/web.yaml + {{- if not .Values.scales }}',
    'web/templates/web.yaml + {{- end }}',
  ]);
});

describe('a new startup probe', () => {
  const START = ['--unsafe', '--rule', 'slow-start-killed'];
  const probed = (lines) =>
    `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: example.com/web:1
${lines.replaceAll(/^/gm, '          ')}
`;

  it("is the chart's own, where that has a switch", async () => {
    const template = probed(`{{- if .Values.start.wanted }}
startupProbe:
  tcpSocket: {port: 81}
  periodSeconds: 5
  failureThreshold: {{ .Values.start.tries }}
{{- end }}
livenessProbe:
  tcpSocket: {port: 80}`);
    const root = project(web(template, 'start:\n  wanted: false\n  tries: 3\n'));
    expect((await fixed(root, START)).edits.filter((edit) => edit.includes('+'))).toEqual([
      'web/values.yaml + wanted: true',
      'web/values.yaml + tries: 120',
    ]);
  });

  const CUSTOM = `{{- with .Values.custom }}
startupProbe: {{- toYaml . | nindent 12 }}
{{- end }}
livenessProbe:
  exec: {command: [ping, {{ .Values.password | b64enc }}]}`;

  it("goes into the release whose check it copies, and not into the chart's defaults", async () => {
    const root = project({
      ...REMOTE,
      ...web(probed(CUSTOM.replace(' | b64enc', '')), 'custom: {}\npassword: none\n'),
      'apps/web.yaml': application({ path: 'web' }),
    });
    const { edits, left } = await fixed(root, START);
    expect(left).toEqual([]);
    expect(edits.filter((edit) => !edit.startsWith('apps/web.yaml'))).toEqual([]);
  });

  it('takes no password from the command line into a file', async () => {
    const root = project(web(probed(CUSTOM), 'custom: {}\npassword: none\n'));
    const { edits } = await fixed(root, [...START, '--set', 'password=hunter2']);
    expect(edits.join()).not.toContain(btoa('hunter2'));
  });
});
