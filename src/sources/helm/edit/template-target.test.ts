import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { set } from '../../../base/change.ts';
import { Field } from '../../../base/field.ts';
import { unlessRefused } from '../../../base/refusal.ts';
import { SourceFile } from '../../../base/source-file.ts';
import { editDocument } from '../../../yaml/edit/edit.ts';
import { TemplateOrigin } from '../template-origin.ts';
import { pickedCopy } from './picked-copy.ts';
import { templateTarget } from './template-target.ts';

function pod(lines, renderedLines) {
  const rendered = load(`kind: Pod\n${renderedLines}`);
  const file = new SourceFile('a.yaml', `kind: Pod\n${lines}\n`);
  return new Field(rendered, new TemplateOrigin(() => file, rendered));
}

/** Returns the template after a change, unless that is refused. */
function after(change) {
  return unlessRefused(() => {
    const { editable, edit } = templateTarget(change);
    return editDocument(editable, edit).text;
  });
}

const withKey = (lines, renderedLines, ...path) =>
  after(set(pod(lines, renderedLines).get(...path, 'added'), 1));

describe('a new key in a template', () => {
  it('goes into an item that holds an address with an action for its port', () => {
    const template = 'list:\n- name: a\n  args:\n  - localhost:{{ .Values.port }}';
    expect(withKey(template, 'list: [{name: a, args: ["localhost:80"]}]', 'list', 0)).toContain(
      '  added: 1',
    );
  });

  it('goes into the item that is always printed, and not into a like one that was left out', () => {
    const template = 'list:\n{{- if .Values.on }}\n- name: {{ .A }}\n{{- end }}\n- name: {{ .B }}';
    expect(withKey(template, 'list: [{name: b}]', 'list', 0)).toMatch(/\.B \}\}\n {2}added: 1/);
  });

  it("goes beside a list whose further items an action prints at its key's indentation", () => {
    const template = 'spec:\n  name: a\n  args:\n  - a\n  {{- toYaml .Values.args | nindent 2 }}';
    expect(withKey(template, 'spec: {name: a, args: [a, b]}', 'spec')).toContain(
      'name: a\n  added: 1',
    );
  });

  it('does not go into a mapping that values add to', () => {
    const template = 'spec:\n  name: a\n  {{- toYaml .Values.more | nindent 2 }}';
    expect(withKey(template, 'spec: {name: a, b: c}', 'spec')).toBeUndefined();
  });

  it('goes among annotations from the values, unless those may be printed as {}', () => {
    const printing = '  {{- toYaml .Values.notes | nindent 2 }}';
    const guarded = `annotations:\n  a: b\n  {{- if .Values.notes }}\n${printing}\n  {{- end }}`;
    expect(withKey(guarded, 'annotations: {a: b}', 'annotations')).toContain('a: b\n  added: 1');
    expect(
      withKey(`annotations:\n${printing}`, 'annotations: {a: b}', 'annotations'),
    ).toBeUndefined();
  });
});

describe('a copy', () => {
  it('takes literal text from another template, but no expression', () => {
    const other = pod('a: web\nb: {{ .name }}', 'a: web\nb: web');
    const copyOf = (key) => after(set(pod('c: 1', 'c: 1').get('d'), other.get(key)));
    expect([copyOf('a'), copyOf('b')]).toEqual(['kind: Pod\nc: 1\nd: web\n', undefined]);
  });

  it('picks from a value that is trimmed as it is printed', () => {
    const own = pod('a:\n  {{- toYaml .Values.a | trim | nindent 2 }}', 'a: {b: 1}');
    expect(pickedCopy(set(own.get('c'), { b: own.get('a', 'b') }))?.text).toContain('pick . "b"');
  });
});
