import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeText, readSourceFile } from './read-file.ts';

it('decodes UTF-8 and both kinds of UTF-16, with a byte order mark or without', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.constantFrom('', '\uFEFF'), (rest, mark) => {
      const text = `a: ${rest}`;
      const utf16 = () => Buffer.from(mark + text, 'utf16le');
      expect([Buffer.from(mark + text), utf16(), utf16().swap16()].map(decodeText)).toEqual([
        text,
        text,
        text,
      ]);
    }),
  );
});

it.each([
  ['no-such-file.yaml', 'it does not exist'],
  ['.', 'it is a folder'],
])('says why it cannot read %s', (path, reason) => {
  expect(() => readSourceFile(path, 'shown')).toThrow(
    expect.objectContaining({
      message: `Cannot read this file: ${reason}.`,
      location: { file: 'shown' },
    }),
  );
});
