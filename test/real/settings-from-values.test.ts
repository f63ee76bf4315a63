import { expect, it } from 'vitest';
import { check } from '../../src/index.ts';
import { manifests } from '../support/manifests.ts';
import { chart, project } from '../support/project.ts';

const SETTINGS = {
  level: '{{ .Values.level }}',
  port: '{{ .Values.service.port | quote }}',
  image: '"shop:{{ .Values.image.tag }}"',
  report: '{{ .Values.report }}',
};

it('passes over settings that only a port or an image feeds', async () => {
  const templates = Object.entries(SETTINGS).map(([name, value]) => [
    `shop/templates/${name}.yaml`,
    `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  VALUE: ${value}\n---\n${manifests(
      `{kind: Deployment, metadata: {name: ${name}}, spec: {template: {spec: {containers: [{name: web, envFrom: [{configMapRef: {name: ${name}}}]}]}}}}`,
    )}`,
  ]);
  const cwd = project({
    ...chart('shop'),
    'shop/values.yaml': '{level: info, report: daily, service: {port: 80}, image: {tag: a}}',
    ...Object.fromEntries(templates),
  });
  const { findings } = await check({ cwd, confirmFixes: false });
  const stale = findings.filter(({ rule }) => rule === 'config-change-rolls-nothing');
  expect(stale.map(({ object }) => object.name)).toEqual(['level', 'report']);
});
