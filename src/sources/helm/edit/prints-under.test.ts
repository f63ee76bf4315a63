import { expect, it } from 'vitest';
import { printsUnder } from './prints-under.ts';

const valuesUnder = (key, text) =>
  printsUnder(key, { text }).flatMap(({ references }) => references.map((path) => path.join('.')));
const more = (depth) => `{{- toYaml .Values.more | nindent ${depth} }}`;

it.each([
  ['after its items', '  mounts:\n  - name: a\n    path: /a\n'],
  ['as its only items', '  mounts:\n'],
])('takes a value that a list prints %s for no entries of the mapping around it', (_name, list) => {
  const text = `containers:\n- name: a\n${list}  ${more(2)}\n`;
  expect(valuesUnder('containers', text)).toEqual([]);
  expect(valuesUnder('mounts', text)).toEqual(['more']);
});

it.each([
  ["an item's further entries", `containers:\n- name: a\n  mounts:\n    - name: a\n  ${more(2)}\n`],
  ['further items', `containers:\n- name: a\n  mounts:\n  - name: a\n${more(0)}\n`],
])('finds the value that prints %s', (_name, text) => {
  expect(valuesUnder('containers', text)).toEqual(['more']);
});
