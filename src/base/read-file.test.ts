import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeText, readSourceFile } from './read-file.ts';

it('decodes UTF-8, and both kinds of UTF-16 by their byte order mark', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (rest) => {
      const text = `a: ${rest}`;
      const utf16 = () => Buffer.from(`\uFEFF${text}`, 'utf16le');
      const encodings = [
        Buffer.from(text),
        Buffer.from(`\uFEFF${text}`),
        utf16(),
        utf16().swap16(),
      ];
      expect(encodings.map(decodeText)).toEqual([text, text, text, text]);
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
