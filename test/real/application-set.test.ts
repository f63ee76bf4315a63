import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { applicationSet, expanded } from '../support/application-sets.ts';
import { blocked, BLOCKED, chart, checked, project, usePath } from '../support/project.ts';

const TOOLS = process.env.SEATRIAL_TOOLS ?? '.tools';
const GO = { goTemplate: true };

describe.each(['bin', 'helm3/bin'])(
  "an ApplicationSet's Go templates, with helm in %s",
  (folder) => {
    it("have Sprig's functions and Argo CD's own", async () => {
      usePath(resolve(TOOLS, folder));
      const elements = [{ branch: 'Fix/the_Long.name', pods: 2, zones: ['a', 'b'] }];
      const cases = {
        '{{ .branch | normalize }}': 'fix-the-long.name',
        '{{ slugify .branch }}': 'fix-the-long-name',
        '{{ .branch | slugify 10 }}': 'fix-the',
        '{{ slugify 10 false .branch }}': 'fix-the-lo',
        '{{ range .zones -}} "{{ . }}" {{- end }}': '"a""b"',
        '{{ .pods }} {{ .absent }} {{ default "lookup }}" .env }}': '2 <no value> lookup }}',
      };
      const { names } = await expanded({ list: { elements } }, Object.keys(cases).join('\n'), GO);
      expect(names).toEqual([Object.values(cases).join('\n')]);
    });

    it('can feed a list from the first generator of a matrix', async () => {
      usePath(resolve(TOOLS, folder));
      const generators = [
        { list: { elements: [{ apps: [{ app: 'a' }] }, { apps: [{ app: 'b' }] }] } },
        { list: { elementsYaml: '{{ .apps | toJson }}' } },
      ];
      const templatePatch =
        'metadata:\n{{- if eq .app "b" }}\n  name: patched\n{{- else }} {}{{ end }}';
      const { names } = await expanded({ matrix: { generators } }, '{{ .app }}', {
        ...GO,
        templatePatch,
      });
      expect(names).toEqual(['a', 'patched']);
    });

    it.each(['{{ env "HOME" }}', '{{ tpl "a" . }}', '{{ fail "no" }}'])(
      'leave %s not seen',
      async (name) => {
        usePath(resolve(TOOLS, folder));
        const { names, gaps } = await expanded({ list: { elements: [{ a: 'x' }] } }, name, GO);
        expect([names, gaps.map(({ why }) => why.code)]).toEqual([[], ['not-understood']]);
      },
    );
  },
);

it("takes no cluster from another overlay, and renders a chart generator's chart", async () => {
  usePath(resolve(TOOLS, 'bin'));
  const clusters = { selector: { matchLabels: { role: 'member' } } };
  const root = project({
    'base/set.json': applicationSet({ clusters }, 'web-{{name}}'),
    'base/kustomization.yaml': 'resources: [set.json]',
    'overlays/prod/kustomization.yaml': 'namespace: prod\nresources: [../../base]',
    'overlays/dev/kustomization.yaml': 'namespace: dev\nresources: [../../base, lab.yaml]',
    'overlays/dev/lab.yaml': `apiVersion: v1
kind: Secret
metadata: { name: lab, labels: { argocd.argoproj.io/secret-type: cluster, role: member } }
stringData: { name: lab, server: https://lab.test }`,
    'web/kustomization.yaml': 'generators: [chart.yaml]',
    'web/chart.yaml':
      'apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: { name: web }\nname: web',
    ...chart('web/charts/web'),
    'web/charts/web/templates/all.yaml': blocked(),
  });
  const { result, problems, found } = await checked(root);
  expect(problems).toEqual([]);
  expect(found).toContain(BLOCKED);
  expect(result.workloads.map(({ environment }) => environment)).toEqual(
    expect.arrayContaining(['lab', 'prod/member']),
  );
});
