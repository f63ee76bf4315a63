import { expect, it } from 'vitest';
import { parseSingleDocument } from '../yaml/split-documents.ts';
import { formatPath } from './field.ts';
import { isPlaceholder } from './placeholder.ts';
import { SourceFile } from './source-file.ts';

const read = (text: string) => parseSingleDocument(new SourceFile('a.yaml', text));

it.each([
  ['3', 3],
  ['0', 0],
  ['null', 7],
  ['-1', undefined],
  ['1.5', undefined],
  ['"3"', undefined],
])('counts %s as %s, with a default of 7', (written, count) => {
  expect(read(`a: ${written}`).get('a').count(7)).toBe(count);
});

it.each([[['constructor']], [['a', 'length']], [['a', '0']], [['b', 0]], [['c', 'd', 1]]])(
  'finds nothing at %j',
  (path) => {
    expect(read('{a: [1], b: text}').get(...path).isSet).toBe(false);
  },
);

it('remembers the way to a value', () => {
  const [item] = read('a: {b: [{c: 1}]}').get('a', 'b').items();
  expect(formatPath(item.get('c').path)).toBe('a.b[0].c');
});

it.each(['${A}', '$A', 'v$(A)', '{{ a }}', '#{A}#', '<your name>', '__TAG__', '%TAG%', '@a.b@'])(
  '%s is a placeholder',
  (text) => expect(isPlaceholder(text)).toBe(true),
);

it.each(['25%', 'web', 'web@sha256:abc', 'a__b', '5$', 5])('%s is no placeholder', (value) =>
  expect(isPlaceholder(value)).toBe(false),
);
