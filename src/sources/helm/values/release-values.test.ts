import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { chart, project } from '../../../../test/support/project.ts';
import { Field, type Key } from '../../../base/field.ts';
import { locationOf } from '../../../base/source-file.ts';
import { configOf } from '../../../workspace/options.ts';
import { NO_SETTINGS } from '../../../workspace/settings/settings.ts';
import { LoadContext } from '../../context.ts';
import { ChartTemplates } from '../chart-templates.ts';
import { fileOfSource, resolveTree } from '../chart-tree.ts';
import { readChart } from '../chart.ts';
import { mayDifferByRelease } from '../second-release.ts';
import { TemplateOrigin } from '../template-origin.ts';
import { ChartDefaults } from './chart-defaults.ts';
import { ReleaseValues } from './release-values.ts';

function chartOf(files: Record<string, string>) {
  const root = project({ ...chart('web'), ...files });
  const context = new LoadContext(configOf({ cwd: root }, NO_SETTINGS).load);
  const tree = resolveTree(readChart(join(root, 'web'), context), [], context);
  const [defaults, templates] = [
    new ChartDefaults(tree, context),
    new ChartTemplates(tree, context),
  ];
  return { root, context, tree, defaults, templates };
}

/** Returns the file and line of the value behind a field, which is `spec.min: 2` unless it is given. */
function traced(
  files: Record<string, string>,
  {
    source = 'web/templates/a.yaml',
    rendered = { spec: { min: 2 } },
    path = ['spec', 'min'],
    set = [],
  }: { source?: string; rendered?: object | undefined; path?: Key[]; set?: string[] } = {},
) {
  const { root, context, tree, ...parts } = chartOf(files);
  const values = ['shared.yaml', 'prod.yaml'].map((name) => join(root, name));
  const object = { kind: 'Thing', ...rendered };
  const origin = new TemplateOrigin(
    () => context.read(fileOfSource(tree, source)),
    object,
    source,
    {
      values: new ReleaseValues({ values, set }, parts),
      standInFor: () => undefined,
    },
  );
  const found = origin.valueBehind(new Field(object, origin).get(...path));
  const location = found?.at && locationOf(found.at.locate());
  return location ? `${location.file}:${location.line}` : found?.key;
}

const template = (spec: string, before = '') => ({
  'web/templates/a.yaml': `${before}\nkind: Thing\nspec:\n  ${spec}\n`,
});
const PROD = { 'prod.yaml': 'other: 2\npdb:\n  min: 2\n' };

describe('the value behind a rendered field', () => {
  it.each([
    ['min: {{ .Values.pdb.min }}'],
    ['min: {{ $.Values.pdb.min | default .Values.other | quote }}'],
    ['min: {{ default .Values.other .Values.pdb.min }}'],
    ['min: {{ .Values.absent | default .Values.pdb.min }}'],
    ['min: {{ index .Values "pdb" "min" }}'],
    ['min: {{ (.Values.pdb).min }}'],
    ['min: {{ dig "pdb" "min" 1 .Values.AsMap }}'],
    ['{{- with .Values.pdb }}\n  min: {{ .min }}\n  {{- end }}'],
    ['{{- with .Values.absent }}\n  {{- else }}\n  min: {{ .Values.pdb.min }}\n  {{- end }}'],
    ['{{- $pdb := .Values.pdb }}\n  min: {{ $pdb.min }}'],
    ['{{- toYaml .Values.pdb | nindent 2 }}'],
    ['{{- with .Values.pdb }}{{ toYaml . | nindent 2 }}{{ end }}'],
    ['{{- include "render" (dict "value" .Values.pdb "context" $) | nindent 2 }}'],
  ])('is found through %s', (spec) => {
    expect(traced({ ...template(spec), ...PROD })).toBe('prod.yaml:3');
  });

  it.each([
    ['a literal', 'min: 2'],
    ['a default of the template', 'min: {{ .Values.absent | default 2 }}'],
    ['arithmetic', 'min: {{ add .Values.one 1 }}'],
  ])('is none for %s', (_name, spec) => {
    expect(traced({ ...template(spec), 'prod.yaml': 'min: 2\none: 1' })).toBeUndefined();
  });

  it('is in the last layer that sets it', () => {
    const files = { ...template('min: {{ .Values.min }}'), 'web/values.yaml': 'min: 2' };
    expect(traced(files)).toBe('web/values.yaml:1');
    expect(traced({ ...files, 'shared.yaml': 'min: 2', 'prod.yaml': 'a: 2' })).toBe(
      'shared.yaml:1',
    );
    expect(traced({ ...files, 'shared.yaml': 'min: 2', 'prod.yaml': 'min: 2' })).toBe(
      'prod.yaml:1',
    );
    expect(traced({ ...files, 'prod.yaml': 'min: 2' }, { set: ['a=1,min=2'] })).toBe('min');
  });

  it('is under the alias of a sub-chart, or among the globals of its parent', () => {
    const inSubchart = (value: string, prod: string) =>
      traced(
        {
          ...chart('web', 'dependencies: [{ name: sub, alias: api, version: 1.0.0 }]'),
          ...chart('web/charts/sub'),
          'web/charts/sub/values.yaml': 'min: 2\nglobal: { min: 2 }',
          'web/charts/sub/templates/a.yaml': `kind: Thing\nspec:\n  min: {{ .Values.${value} }}`,
          'prod.yaml': prod,
        },
        { source: 'web/charts/api/templates/a.yaml' },
      );
    expect(inSubchart('min', 'min: 2\napi:\n  min: 2')).toBe('prod.yaml:3');
    expect(inSubchart('min', 'min: 2')).toBe('web/charts/sub/values.yaml:1');
    expect(inSubchart('global.min', 'global:\n  min: 2')).toBe('prod.yaml:2');
  });

  it('is that of the element of a range which names the object', () => {
    const files = {
      ...template('min: {{ $app.min }}\n{{- end }}', '{{- range $name, $app := .Values.apps }}'),
      'prod.yaml': 'apps:\n  api: { min: 2 }\n  shop: { min: 2 }',
    };
    const named = (name: string) => ({ rendered: { metadata: { name }, spec: { min: 2 } } });
    expect(traced(files, named('prod-shop'))).toBe('prod.yaml:3');
    expect(traced(files, named('other'))).toBeUndefined();
  });

  describe('of a library', () => {
    const library = (line: string, prod: string, rendered?: object) =>
      traced(
        {
          'web/templates/a.yaml': '{{ include "thing" . }}',
          'web/templates/_thing.tpl': `{{ define "thing" }}\nkind: Thing\nspec:\n  ${line}\n{{ end }}`,
          'prod.yaml': prod,
        },
        { rendered },
      );
    const COMPUTED = 'min: {{ $computed.min }}';

    it('is the one that its line prints', () => {
      expect(library('min: {{ .Values.least }}', 'min: 2\nleast: 2')).toBe('prod.yaml:2');
    });

    it('is else the only one with the same key and value', () => {
      expect(library(COMPUTED, 'a: { min: 1 }\nb: { min: 2 }')).toBe('prod.yaml:2');
      expect(library(COMPUTED, 'a: { min: 2 }\nb: { min: 2 }')).toBeUndefined();
      expect(library('min: 2', 'a: { min: 2 }')).toBeUndefined();
      expect(library(COMPUTED, 'b: { min: 2 }', { spec: { min: 2 }, b: {} })).toBeUndefined();
    });
  });
});

it.each([
  ['{{ .Values.name }}-{{ .Release.Namespace }}', false],
  ['{{ with .Values.a }}{{ toYaml . }}{{ end }}', false],
  ['{{ .Release.Name }}', true],
  ['{{ include "name" . }}', true],
  ['{{ index .Release "Name" }}', true],
  ['{{ tpl .Values.name . }}', true],
  ['{{ include (print "na" "me") . }}', true],
  ['job-{{ randAlpha 5 }}', true],
])('takes a second render for %s: %s', (name, isNeeded) => {
  const { templates } = chartOf({
    'web/templates/a.yaml': `name: ${name}`,
    'web/templates/_name.tpl': '{{ define "name" }}{{ .Release.Name }}{{ end }}',
    'web/templates/NOTES.txt': '{{ .Release.Name }}',
  });
  expect(mayDifferByRelease(templates)).toBe(isNeeded);
});
