import { expect, it } from 'vitest';
import { checked, project } from '../support/project.ts';

const CHART = { 'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0' };
const template = (text: string) => ({ ...CHART, 'templates/a.yaml': text });
const schema = (password: object) => ({
  ...template(''),
  'values.schema.json': JSON.stringify({ properties: { password } }),
});

it.each([
  [schema({ pattern: '^[a-z]+$' }), /password.*does not match pattern '\^\[a-z\]\+\$'/],
  [schema({ type: 'integer' }), /password.*integer/i],
  [template('{{ fail (printf "Too weak: %s" .Values.password) }}'), /a.yaml:1.*Too weak: /],
  [template('{{ fail (b64enc .Values.password) }}'), /execution error/],
  [template('{{ fail (toJson .Values) }}'), /execution error/],
  [template('{{ required "Give a host, please!" .Values.host }}'), /Give a host, please!/],
  [template('{{ range .Values.password }}{{ end }}'), /range can't iterate over/],
  [template('{{ .Values.a.b }}'), /<.Values.a.b>:? nil pointer evaluating interface \{\}.b/],
  [template('a: *{{ .Values.password }}'), /unknown anchor/],
  [template('a: *Canary3'), /unknown anchor/],
])("keeps the cause of helm's error, and no value: %j", async (files, cause) => {
  const root = project({ ...files, 'values.yaml': 'token: Canary2' });
  const { problems, stdout, stderr } = await checked(root, ['--set', 'password=Canary1']);
  expect(problems[0]).toMatch(cause);
  expect(`${stdout}${stderr}`).not.toMatch(/Canary|Q2FuYXJ5/);
});

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {a: Canary1}';

it.each([
  ['secretGenerator: [{name: s, literals: [A=Canary1, Canary2]}]', /invalid literal source/],
  ['secretGenerator: [{name: s, literals: [A=Canary1, A=Canary2]}]', /illegally repeats the key/],
  [`patches: [{patch: ${JSON.stringify(`${SECRET}\n b: c`)}}]`, /unable to parse SM or JSON patch/],
  [`patches: [{patch: ${JSON.stringify(SECRET)}}]`, /no .*Secret.v1.\[noGrp\]\/s/],
  [`patchesStrategicMerge: [${JSON.stringify(`${SECRET}\n b: c`)}]`, /does not render/],
  ['resources: [nameless.yaml]', /missing metadata.name/],
  ['resource: [a.yaml]', /unknown field "resource"/],
])("keeps the cause of kustomize's error, and no value: %s", async (kustomization, cause) => {
  const root = project({
    'kustomization.yaml': kustomization,
    'nameless.yaml': SECRET.replace('name: s', ''),
  });
  const { problems, stdout, stderr } = await checked(root);
  expect(problems.join('\n')).toMatch(cause);
  expect(`${stdout}${stderr}`).not.toMatch(/Canary/);
});
