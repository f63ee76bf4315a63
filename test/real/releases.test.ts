import { join } from 'node:path';
import { expect, it } from 'vitest';
import { deployedChartJob } from '../../src/sources/helm/deployed.ts';
import { project } from '../support/project.ts';
import { loadWith } from '../support/sources.ts';

it("renders a chart with values from a file and from an object's field, in place of its defaults", async () => {
  const cwd = project({
    'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'web/values.yaml': 'a: default\nb: default\nc: default\n',
    'web/templates/map.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata: {{ toJson .Values }}\n',
    'shared.txt': 'a: file\nb: file\n',
    'release.yaml':
      'apiVersion: example.com/v1\nkind: Release\nmetadata: {name: shop}\nspec:\n  values: {b: field}\n',
  });
  const source = {
    follow({ name, field }, _unit, context) {
      const deployment = {
        id: name,
        name,
        environment: 'prod',
        namespace: undefined,
        declaredAt: field,
      };
      const values = [join(cwd, 'shared.txt'), field.get('spec', 'values')];
      return [
        deployedChartJob(
          join(cwd, 'web'),
          { releaseName: name, values, set: [] },
          deployment,
          context,
        ),
      ];
    },
  };
  const { units, problems } = await loadWith(source, cwd);
  expect([units.map(({ name }) => name), problems]).toEqual([['.', 'web (shop in prod)'], []]);
  expect(units[1].objects[0].field.value).toMatchObject({
    metadata: { name: 'shop' },
    data: { a: 'file', b: 'field', c: 'default' },
  });
});
