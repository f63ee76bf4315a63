import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { EmbeddedFile } from '../base/embedded.ts';
import type { Key } from '../base/field.ts';
import { locationOf, type Place, SourceFile } from '../base/source-file.ts';
import { DocumentError } from './document.ts';
import { parseSingleDocument, splitDocuments } from './split-documents.ts';

const parseLast = (text: string) =>
  splitDocuments(new SourceFile('a.yaml', text))
    .map((each) => each.parse())
    .at(-1);

/** "line:column text" */
function show(place: Place) {
  const { line, column } = locationOf(place);
  return `${line}:${column} ${place.file.text.slice(place.range?.start, place.range?.end)}`;
}

function faultIn(text: string) {
  try {
    parseLast(text);
  } catch (error) {
    if (error instanceof DocumentError) return error;
    throw error;
  }
  return expect.unreachable('it was read');
}

describe('positions', () => {
  it.each<[string, string, Key[], string]>([
    ['a key with its value', 'a:\n  b: 1 # c\n', ['a', 'b'], '2:3 b: 1'],
    ['the key alone of a collection', 'a:\n  b: 1\n', ['a'], '1:1 a:'],
    ['quotes', 'a:\n- x\n- "y"\n', ['a', 1], '3:3 "y"'],
    ['the nearest ancestor of what is absent', 'a:\n  b: 1\n', ['a', 'c', 0], '1:1 a:'],
    ['a later document', 'a: 1\n--- # c\n\na: 2\n', ['a'], '4:1 a: 2'],
    ['CRLF', 'a: 1\r\n---\r\nb:\r\n  c: 2\r\n', ['b', 'c'], '4:3 c: 2'],
    ['the duplicate that wins', 'a: 1\na: 2\n', ['a'], '2:1 a: 2'],
    ['a key that was resolved', 'a: 1\non: 2\n', ['true'], '2:1 on: 2'],
    ['the anchor behind an alias', 'a: &x\n  b: 1\nc: *x\n', ['c', 'b'], '2:3 b: 1'],
    ['a merge that overwrites', 'a: &x {b: 1}\nc: {b: 2, <<: *x}\n', ['c', 'b'], '1:8 b: 1'],
    ['the first of two merges', 'c: {<<: [{b: 1}, {b: 2}]}\n', ['c', 'b'], '1:11 b: 1'],
    ['the second JSON object', '{"a": 1}\n{"a":\n  {"b": 2}}', ['a', 'b'], '3:4 "b": 2'],
    ['a line that is not indented', 'a: [\nx,\ny]\n', ['a', 1], '3:1 y'],
    ['a lone dash', 'a: [cat, -]\n', ['a', 1], '1:10 -'],
    ['what follows repairs', 'a: [-,\n"\\\'"]#c\nb: 1\n', ['b'], '3:1 b: 1'],
  ])('finds %s', (_name, text, path, expected) => {
    expect(
      show(
        parseLast(text)
          .get(...path)
          .locate(),
      ),
    ).toBe(expected);
  });

  it('finds every key of any document, in block style, flow style and JSON', () => {
    const key = fc.stringMatching(/^k[a-z]{1,4}$/);
    const { mapping } = fc.letrec((tie) => ({
      mapping: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.string(),
        fc.nat(),
        tie('mapping'),
        fc.array(tie('value'), { maxLength: 3 }),
      ),
    }));
    fc.assert(
      fc.property(mapping, (value) => {
        const json = JSON.stringify(value, null, 1);
        for (const text of [dump(value), dump(value, { flowLevel: 1 }), json, `a: ${json}`]) {
          for (const field of parseLast(`# é😀\n---\n${text}`).descendants()) {
            if (typeof field.key !== 'string') continue;
            expect(show(field.locate())).toMatch(new RegExp(`^\\S+ "?${field.key}"?:`));
          }
        }
      }),
      { numRuns: 60 },
    );
  });

  it.each([
    ['a block, where it stands', 'data:\n  inner: |\n    a:\n      b: 1\n', '4:7 b: 1'],
    ['a block with CRLF', 'data:\r\n  inner: |\r\n    a:\r\n      b: 1\r\n', '4:7 b: 1'],
    [
      'an escaped string, at its key',
      'data:\n  inner: "a:\\n  b: 1"\n',
      '2:3 inner: "a:\\n  b: 1"',
    ],
  ])('finds a value of a file inside %s', (_name, text, expected) => {
    const file = new EmbeddedFile('inner', parseLast(text).get('data', 'inner'));
    expect(show(file.outerPlace(parseSingleDocument(file).get('a', 'b').locate()))).toBe(expected);
  });
});

describe('faults', () => {
  it.each([
    ['a: 1\n---\nb: 1\nc: .inf\n', 4, 'infinity'],
    ['a: 1\nb: *x\n', 2, 'alias has no finished anchor'],
    ['a: 1\nb: [x, y\nc: 1\nd: 2\n', 2, 'not closed'],
    ['a: "x\nb:\n  c: 1\n  d: "y"\n', 1, 'not closed'],
    ['a: [\nx]\nb: 1\nc: d: e\n', 4, 'bad indentation'],
    ['a: 1\n--- b: 1\n', 2, 'only a comment'],
    ['a: 1\n...\nb: 1\n', 2, 'kubectl ignores'],
  ])('of %j is on line %i: %s', (text, line, reason) => {
    expect(faultIn(text)).toMatchObject({
      location: { file: 'a.yaml', line },
      message: expect.stringContaining(reason),
      isPastLimit: false,
    });
  });
});

const nested = (depth: number, inner = '1') => `${'['.repeat(depth)}${inner}${']'.repeat(depth)}`;
const times = (count: number, text: string) => Array(count).fill(text).join(', ');
/** Each level is made from an alias of the level above. */
const levels = (count: number, first: string, next: (alias: string) => string) =>
  Array.from(
    { length: count },
    (_, at) => `k${at}: &k${at} ${at === 0 ? first : next(`*k${at - 1}`)}\n`,
  ).join('');

describe('limits', () => {
  it.each([
    ['an alias bomb', levels(10, 'x', (alias) => `[${times(9, alias)}]`), 'aliases expand'],
    [
      'a merge bomb',
      levels(30, '{a: 1}', (alias) => `{<<: [${times(2, alias)}]}`),
      'aliases expand',
    ],
    [
      'a bomb of long text',
      levels(6, 'x'.repeat(100_000), (alias) => `[${times(9, alias)}]`),
      'aliases expand',
    ],
    ['deep brackets', `a: ${nested(100_000)}`, 'nested deeper'],
    ['deep blocks', '- '.repeat(100_000), 'nested deeper'],
    ['deep JSON', `{"a":${nested(100_000)}}`, 'nested deeper'],
    ['deep JSON that never closes', `{"a":${'['.repeat(100_000)}`, 'nested deeper'],
    ['deep JSON after a separator', `---\n{"a":${nested(100_000)}}`, 'nested deeper'],
    ['depth made of aliases', levels(60, '1', (alias) => nested(200, alias)), 'nested deeper'],
    ['endless repairs', `a: [\n${'x,\n'.repeat(1100)}]`, 'more than 1000 places'],
  ])('refuses %s', (_name, text, reason) => {
    expect(faultIn(text)).toMatchObject({
      isPastLimit: true,
      reason: expect.stringContaining(reason),
    });
  });

  it.each([
    ['100 levels', `a: ${nested(100)}`, 102],
    ['an anchor used 1000 times', `a: &a [${times(9, 'x')}]\nb: [${times(1000, '*a')}]`, 10_012],
  ])('reads %s', (_name, text, values) => {
    expect([...parseLast(text).descendants()]).toHaveLength(values);
  });
});
