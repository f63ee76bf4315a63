import fc from 'fast-check';
import { expect, it } from 'vitest';
import { locationOf, SourceFile } from './source-file.ts';

it('counts lines and columns as splitting the text would', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\r\n', '\ra') });
  fc.assert(
    fc.property(texts, fc.nat(), (text, anywhere) => {
      const offset = anywhere % (text.length + 1);
      const file = new SourceFile('a', text);
      const above = text.slice(0, offset).split(/\n|\r(?=a)/);
      if (text.startsWith('\ra', offset - 1) && offset > 0) above.push('');
      const { start, end } = file.lineAt(offset);
      expect(locationOf(file.at(offset))).toEqual({
        file: 'a',
        line: above.length,
        column: above.at(-1).length + 1,
      });
      expect(text.slice(start, end)).toBe(text.split(/\r\n?|\n/)[above.length - 1]);
    }),
  );
});

it('gives no line where only the file is certain', () => {
  expect(locationOf({ file: new SourceFile('a', 'text') })).toEqual({ file: 'a' });
});
