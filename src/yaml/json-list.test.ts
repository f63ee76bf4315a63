import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { project } from '../../test/support/project.ts';
import { readJsonList } from './json-list.ts';

function reader() {
  const path = join(project({}), 'list.json');
  return (content: string | Uint8Array, chunkBytes?: number, keep = (item: unknown) => item) => {
    writeFileSync(path, content);
    return readJsonList(path, keep, chunkBytes);
  };
}

/** What would mislead a scanner: syntax in strings, escapes, and characters of two to four bytes. */
const awkwardText = fc
  .array(fc.constantFrom('"', '\\', '\\"', ']', '}', '[', '{', ',"items":[', '\n', 'é', '語', '🚢'))
  .map((pieces) => pieces.join(''));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    awkwardText,
    fc.constantFrom(null, true, 12, -1.5e30),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.oneof(awkwardText, fc.constant('items')), tie('value'), { maxKeys: 3 }),
  ),
}));
const listText = fc
  .tuple(
    fc.record({ before: value, items: fc.array(value), 'more"items': value, after: value }),
    fc.constantFrom('', '    ', '\t'),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([list, indent, newline]) => JSON.stringify(list, null, indent).replaceAll('\n', newline));
const chunkSize = fc.integer({ min: 1, max: 64 });
const SMALL_CHUNKS = Array.from({ length: 40 }, (_, at) => at + 1);

describe('readJsonList', () => {
  it('agrees with JSON.parse wherever the chunks end', () => {
    const read = reader();
    fc.assert(
      fc.property(fc.array(listText, { maxLength: 3 }), chunkSize, (texts, size) => {
        expect(read(texts.join('\n'), size)).toEqual(texts.map((text) => JSON.parse(text)));
      }),
    );
  });

  it('refuses a file that is cut short, even after a whole list', () => {
    const read = reader();
    const before = fc.constantFrom('', '{"items":[{}]}\n');
    fc.assert(
      fc.property(before, listText, fc.nat(), chunkSize, (whole, text, cut, size) => {
        const bytes = Buffer.from(text);
        const part = bytes.subarray(0, 1 + (cut % (bytes.length - 1)));
        expect(() => read(Buffer.concat([Buffer.from(whole), part]), size)).toThrow(SyntaxError);
      }),
    );
  });

  it.each([
    '{"items":[{} {}]}',
    '{"items":[{},,{}]}',
    '{"items":[,{}]}',
    '{"items":[{},]}',
    '{"items":[{}1]}',
    '{"items":[{}}}',
    '{"items":[{}]}]',
    '{"items":[{}]},{"items":[]}',
    '{"items":[{}]}\nerror: the connection was lost',
  ])('refuses %j wherever the chunks end', (text) => {
    const read = reader();
    for (const size of SMALL_CHUNKS) expect(() => read(text, size)).toThrow(SyntaxError);
  });

  it('gives each item to keep, and nothing else', () => {
    const text = '\ufeff{"other":[1],"items":[{"items":[2]},3],"last":{"items":[4]}}\n';
    const read = reader();
    for (const size of SMALL_CHUNKS) {
      expect(read(text, size, JSON.stringify)).toEqual([
        { other: [1], items: ['{"items":[2]}', '3'], last: { items: [4] } },
      ]);
    }
  });

  it('refuses nesting past the limit', () => {
    const text = `{"items":${'['.repeat(300)}${']'.repeat(300)}}`;
    expect(() => reader()(text)).toThrow('nested more than 256 deep');
  });
});
